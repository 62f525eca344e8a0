//! Small motions about an equilibrium.

mod equilibrium;
mod spectrum;

use std::fmt;
use std::marker::PhantomData;

use nalgebra::{Complex, DMatrix};

use super::setup::{Setup, settings};
use crate::model::constraint::contact;
use crate::model::{EventRule, Trigger};
use crate::model::{Point, Role, start};
use crate::{Error, Model};
use spectrum::{Oscillator, Vibrations};

const WHAT: &str = "modes";

/// The equilibrium near the start, and the small motions about it.
///
/// ```
/// use leastaction::analysis::{Modes, Stability};
///
/// leastaction::model! {
///     struct Pendulum {
///         coord x = 0.6, y = -0.8;
///         mass 1 at [x, y];
///         gravity [0, -9];
///         constraint x^2 + y^2 = 1;
///     }
/// }
///
/// let small = Modes::new(&Pendulum::default()).find()?;
/// assert!((small.equilibrium().state()[1] + 1.0).abs() < 1e-12);
/// assert!((small.frequencies()[0] - 3.0).abs() < 1e-12);
/// assert_eq!(small.stability(), Stability::Neutral);
/// # Ok::<(), leastaction::Error>(())
/// ```
#[must_use]
pub struct Modes<M> {
    setup: Setup,
    model: PhantomData<fn() -> M>,
}

impl<M: Model> Modes<M> {
    /// A search from the model's own start.
    pub fn new(model: &M) -> Self {
        Self { setup: Setup::new(model), model: PhantomData }
    }

    settings!(start, from, project);

    /// Finds the equilibrium, stable or not, and linearises about it.
    pub fn find(self) -> Result<Linearization, Error> {
        linearize(&self.setup)
    }
}

fn linearize(setup: &Setup) -> Result<Linearization, Error> {
    setup.check(setup.run.from)?;
    let definition = &setup.model.definition;
    let ticks = |rule: &&EventRule| rule.trigger == Trigger::Every && !rule.writes.is_empty();
    let sampled = definition.events.iter().find(ticks).map(|rule| &rule.label);
    if let Some(text) = definition.delays.first().or(sampled) {
        let reason = format!("with `{text}` its small motions are not those of its Jacobian");
        return Err(Error::unsupported(WHAT, reason));
    }
    if definition.layout.nq != definition.layout.nv {
        return Err(Error::unsupported(
            WHAT,
            "its velocities are not the rates of its coordinates",
        ));
    }
    let mut point = Point::new(definition);
    start::begin(&mut point, &setup.model, setup.run.from, setup.run.project)?;
    start::check_motion(&point, &mut vec![0.0; point.state.len()])?;
    let found = equilibrium::find(&point);
    check_steady(found.as_ref().unwrap_or(&point))?;
    let rest = found?;
    start::check_motion(&rest, &mut vec![0.0; rest.state.len()]).map_err(|error| match error {
        Error::Failed(why) => Error::inconclusive(WHAT, format!("at rest, {}", why.cause())),
        error => error,
    })?;
    let jacobian = equilibrium::jacobian(&rest);
    check_smooth(&rest, &jacobian)?;
    Linearization::new(rest, jacobian)
}

/// Whether the equations at `other` are those at `point`, to first order.
fn agrees(point: &Point, jacobian: &DMatrix<f64>, mut other: Point) -> bool {
    contact::support(&mut other);
    let size = point.state.iter().fold(1e-3, |most, x| x.abs().max(most));
    let within = |difference: &[f64], limit: f64| difference.iter().all(|x| x.abs() <= limit);
    let (rates, limit) = (other.derivative() - point.derivative(), 1e-9 * jacobian.amax());
    within(rates.as_slice(), limit * size)
        && within((equilibrium::jacobian(&other) - jacobian).as_slice(), limit)
}

/// Refuses equations that change with time. Those that name t may not, as when a drive is off.
fn check_steady(point: &Point) -> Result<(), Error> {
    if point.definition.autonomous {
        return Ok(());
    }
    let jacobian = equilibrium::jacobian(point);
    let later = |power| Point { time: point.time + 0.731 * 3.3_f64.powi(power), ..point.clone() };
    if (-10..12).all(|power| agrees(point, &jacobian, later(power))) {
        return Ok(());
    }
    let reason = "its equations change with time; set the drive to zero, or use lyapunov";
    Err(Error::unsupported(WHAT, reason))
}

/// Refuses an equilibrium that lies on a kink or a jump of the equations.
fn check_smooth(rest: &Point, jacobian: &DMatrix<f64>) -> Result<(), Error> {
    let refuse = |place: String| {
        Err(Error::inconclusive(WHAT, format!("the equations have no derivative {place}")))
    };
    if jacobian.iter().any(|entry| !entry.is_finite()) {
        return refuse("at the equilibrium".into());
    }
    let (definition, gaps) = (&rest.definition, rest.compute(Role::Gaps, &[]));
    let flags = definition.layout.switches.clone().zip(definition.switches.iter());
    for ((flag, text), gap) in flags.zip(gaps.iter().skip(definition.events.len())) {
        let is_smooth = |side: f64| {
            let mut other = rest.clone();
            other.held[flag] = side;
            agrees(rest, jacobian, other)
        };
        if gap.abs() <= 1e-12 && !(is_smooth(1.0) && is_smooth(-1.0)) {
            return refuse(format!("at the equilibrium, where `{text}` turns"));
        }
    }
    Ok(())
}

/// The matrix with these blocks along its diagonal.
fn diagonal(blocks: &[&DMatrix<f64>]) -> DMatrix<f64> {
    let grow = |whole: DMatrix<f64>, block: &&DMatrix<f64>| {
        let (rows, columns) = whole.shape();
        let mut whole = whole.resize(rows + block.nrows(), columns + block.ncols(), 0.0);
        whole.view_mut((rows, columns), block.shape()).copy_from(*block);
        whole
    };
    blocks.iter().fold(DMatrix::zeros(0, 0), grow)
}

/// What the linearised equations say of an equilibrium.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stability {
    /// Every small motion dies out.
    Stable,
    /// None grows exponentially, and some do not die out.
    Neutral,
    /// Some small motion grows exponentially.
    Unstable,
}

impl fmt::Display for Stability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Stable => "stable",
            Self::Neutral => "neutral",
            Self::Unstable => "unstable",
        })
    }
}

/// An equilibrium, and the small motions about it that the constraints allow.
#[derive(Clone, Debug)]
pub struct Linearization {
    equilibrium: Point,
    eigenvalues: Vec<Complex<f64>>,
    frequencies: Vec<f64>,
    shapes: Vec<Vec<f64>>,
}

impl Linearization {
    fn new(rest: Point, jacobian: DMatrix<f64>) -> Result<Self, Error> {
        let (n, size) = (rest.definition.layout.nv, rest.state.len());
        let [positions, velocities] = [false, true].map(|each| equilibrium::allowed(&rest, each));
        let reduce = |block: DMatrix<f64>| match &velocities {
            Some(basis) => basis.transpose() * block * basis,
            None => block,
        };
        let is_zero = |start, shape| jacobian.view(start, shape).iter().all(|&entry| entry == 0.0);
        let others = size - 2 * n;
        // A first-order variable that both feels the motion and acts on it is part of every mode.
        let is_apart = is_zero((n, 2 * n), (n, others)) || is_zero((2 * n, 0), (others, 2 * n));
        let (mass, free) = (rest.mass_matrix(), velocities.as_ref().map_or(n, DMatrix::ncols));
        let Vibrations { squares, shapes } = if free > 0 && mass.nrows() == n && is_apart {
            let [by_position, by_velocity] =
                [0, n].map(|first| reduce(jacobian.view((n, first), (n, n)).into()));
            Oscillator { mass: reduce(mass), by_velocity, by_position }.vibrations()?
        } else {
            Vibrations::default()
        };
        let is_holonomic = positions.as_ref().map_or(n, DMatrix::ncols) == free;
        let eigenvalues =
            if shapes.is_some() && others == 0 && is_holonomic && is_zero((n, n), (n, n)) {
                let root =
                    |square: f64| Complex::new((-square).max(0.0).sqrt(), square.max(0.0).sqrt());
                spectrum::sorted(
                    squares.iter().flat_map(|&each| [root(each), -root(each)]).collect(),
                )
            } else if let Some(velocities) = &velocities {
                let positions = positions.unwrap_or_else(|| DMatrix::identity(n, n));
                let basis = diagonal(&[&positions, velocities, &DMatrix::identity(others, others)]);
                spectrum::eigenvalues(basis.transpose() * &jacobian * basis)?
            } else {
                spectrum::eigenvalues(jacobian)?
            };
        let growing = squares.partition_point(|&square| square < 0.0);
        let shapes = shapes.map_or_else(Vec::new, |shapes| {
            let shapes = velocities.map_or_else(|| shapes.clone(), |basis| basis * &shapes);
            shapes.column_iter().skip(growing).map(|shape| signed(shape.as_slice())).collect()
        });
        let frequencies = squares[growing..].iter().map(|square| square.sqrt()).collect();
        Ok(Self { equilibrium: rest, eigenvalues, frequencies, shapes })
    }

    /// The model at rest.
    pub fn equilibrium(&self) -> &Point {
        &self.equilibrium
    }

    /// The eigenvalues of the linearised equations, by real part and then by imaginary part.
    pub fn eigenvalues(&self) -> &[Complex<f64>] {
        &self.eigenvalues
    }

    /// The undamped frequencies in radians per unit of time, ascending. A mode that grows has none.
    pub fn frequencies(&self) -> &[f64] {
        &self.frequencies
    }

    /// For each frequency, the amplitudes φ of the coordinates, with φᵀ M φ = 1 and the first that
    /// moves positive. Empty where gyroscopic or circulatory forces put them out of phase.
    pub fn shapes(&self) -> &[Vec<f64>] {
        &self.shapes
    }

    /// Whether small motions die out, last or grow.
    pub fn stability(&self) -> Stability {
        let largest = spectrum::largest(&self.eigenvalues);
        let Some(last) = self.eigenvalues.last() else { return Stability::Neutral };
        // Rounding splits a double eigenvalue on the axis into two that mirror each other.
        let is_split = self.eigenvalues.iter().any(|other| {
            (other.re + last.re).abs() <= 0.1 * last.re.abs()
                && (other.im - last.im).abs() <= 1e-7 * largest
        });
        match last.re {
            0.0 => Stability::Neutral,
            ..0.0 => Stability::Stable,
            growth if is_split && growth <= 1e-7 * largest => Stability::Neutral,
            _ => Stability::Unstable,
        }
    }
}

/// The shape with its first moving coordinate positive.
fn signed(shape: &[f64]) -> Vec<f64> {
    let largest = shape.iter().fold(0.0, |most, x| x.abs().max(most));
    let sign = shape.iter().find(|x| x.abs() > 1e-8 * largest).map_or(1.0, |x| x.signum());
    shape.iter().map(|x| if x.abs() > 1e-14 * largest { sign * x } else { 0.0 }).collect()
}
