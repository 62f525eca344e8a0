//! The spectrum of Lyapunov exponents, by the method of Benettin, Galgani, Giorgilli and Strelcyn.

use std::marker::PhantomData;

use super::setup::{Setup, settings};
use super::tangent::{Frame, VariationalSystem, natural_units};
use crate::error::Short;
use crate::model::{Point, Role, rank};
use crate::run::{Ending, Engine, Observer};
use crate::{Error, Model, Remedy};

const WHAT: &str = "lyapunov";
/// How many estimates show the convergence.
const ESTIMATES: usize = 200;
/// The run is cut into this many parts, whose scatter gives the standard errors.
const PARTS: usize = 10;

/// The rates at which neighbouring motions draw apart.
///
/// ```
/// use leastaction::analysis::Lyapunov;
///
/// leastaction::model! {
///     struct Overdamped {
///         coord x = 1;
///         lagrangian der(x)^2 / 2 - x^2;
///         dissipation 3 * der(x)^2 / 2;
///     }
/// }
///
/// let spectrum = Lyapunov::new(&Overdamped::default()).until(200.0)?;
/// assert!((spectrum.exponents()[0] + 1.0).abs() < 1e-6);
/// assert!((spectrum.exponents()[1] + 2.0).abs() < 1e-6);
/// # Ok::<(), leastaction::Error>(())
/// ```
#[must_use]
pub struct Lyapunov<M> {
    setup: Setup,
    count: Option<usize>,
    transient: Option<f64>,
    model: PhantomData<fn() -> M>,
}

impl<M: Model> Lyapunov<M> {
    /// The whole spectrum of the motion from the model's own start.
    pub fn new(model: &M) -> Self {
        Self { setup: Setup::new(model), count: None, transient: None, model: PhantomData }
    }

    settings!(start, method, from, project, on_progress);

    /// Finds only this many exponents, the largest.
    pub fn count(mut self, count: usize) -> Self {
        self.count = Some(count);
        self
    }

    /// Leaves this much time at the start out of the averages; by default, a tenth of the run.
    pub fn transient(mut self, length: f64) -> Self {
        self.transient = Some(length);
        self
    }

    /// Follows the motion to `time`.
    pub fn until(mut self, time: f64) -> Result<Spectrum, Error> {
        self.setup = self.setup.suited_to(time)?;
        spectrum(&self.setup, self.count, self.transient, time)
    }
}

/// The dimension of the states that the constraints allow; for a model that only jumps, the number
/// of its discrete variables.
fn freedom(point: &Point) -> usize {
    let (layout, rows) = (&point.definition.layout, &point.definition.constraints);
    let matrix = point.compute(Role::ConstraintMatrix, &[]);
    let rank = |count: usize| {
        let n = layout.nv;
        rank::independent_rows(point, &matrix[..count * n]).into_iter().filter(|&flag| flag).count()
    };
    match layout.dimension {
        0 => layout.variables(),
        all => {
            all - (layout.nq - layout.nv)
                - rank(rows.len())
                - rank(rows.iter().filter(|row| row.positional).count())
        }
    }
}

/// The times at which the growth is read: the end of the transient first.
fn checkpoints(from: f64, transient: Option<f64>, until: f64) -> Result<Vec<f64>, Error> {
    let transient = transient.unwrap_or((until - from).abs() / 10.0);
    if !(0.0..(until - from).abs()).contains(&transient) {
        let reason = format!("{} must be at least 0, and less than the run", Short(transient));
        return Err(Error::invalid("transient", reason));
    }
    let first = from + transient.copysign(until - from);
    let at = |k: usize| first + (until - first) * k as f64 / ESTIMATES as f64;
    let times: Vec<f64> = (0..ESTIMATES).map(at).chain([until]).collect();
    if times.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(Error::invalid("until", "the run is too short for the clock to resolve"));
    }
    Ok(times)
}

fn spectrum(
    setup: &Setup,
    count: Option<usize>,
    transient: Option<f64>,
    until: f64,
) -> Result<Spectrum, Error> {
    setup.check_span(until)?;
    let (model, times) = (&setup.model, checkpoints(setup.run.from, transient, until)?);
    let start = if setup.run.project {
        model.projected_at(setup.run.from)
    } else {
        model.at(setup.run.from)
    }?;
    let all = freedom(&start);
    if all == 0 {
        return Err(Error::unsupported(WHAT, "its constraints leave it no freedom"));
    }
    let count = count.unwrap_or(all);
    if !(1..=all).contains(&count) {
        return Err(Error::invalid("count", format!("it must be from 1 to {all}, not {count}")));
    }
    VariationalSystem::check(
        WHAT,
        &model.definition,
        count,
        setup.run.method,
        Some(Remedy::FewerExponents),
    )?;
    let system = VariationalSystem::new(WHAT, &model.definition, vec![Vec::new(); count]);
    let units = natural_units(model, setup.run, setup.run.from + (until - setup.run.from) / 10.0)?;
    let mut frame = Frame::new(&system, &units);
    let mut engine = Engine::<f64>::new(&system.definition(), setup.run, until)?;
    frame.begin(&mut engine, 0, 0, model)?;
    let mut growth = Vec::new();
    for &time in &times {
        engine.advance_to(time, &mut frame);
        let ending = engine.ending(0).cloned().unwrap_or(Ending::Done);
        growth.push(frame.finish(&engine, 0, ending)?.logarithms);
        (setup.progress)((time - setup.run.from) / (until - setup.run.from));
    }
    Ok(Spectrum::new(&times, &growth, count == all))
}

/// Lyapunov exponents, with how they converged.
#[derive(Clone, Debug)]
pub struct Spectrum {
    exponents: Vec<f64>,
    errors: Vec<f64>,
    times: Vec<f64>,
    histories: Vec<Vec<f64>>,
    is_whole: bool,
}

impl Spectrum {
    fn new(times: &[f64], growth: &[Vec<f64>], is_whole: bool) -> Self {
        let rate = |i: usize, from: usize, to: usize| match growth[to][i] {
            f64::NEG_INFINITY => f64::NEG_INFINITY,
            end => (end - growth[from][i]) / (times[to] - times[from]).abs(),
        };
        let error = |i: usize| {
            let (length, mean) = (ESTIMATES / PARTS, rate(i, 0, ESTIMATES));
            let deviation = |part: usize| rate(i, part * length, (part + 1) * length) - mean;
            let scatter = (0..PARTS).map(deviation).fold(0.0, libm::hypot);
            if mean.is_finite() { scatter / ((PARTS * (PARTS - 1)) as f64).sqrt() } else { 0.0 }
        };
        let mut order: Vec<usize> = (0..growth[0].len()).collect();
        order.sort_by(|&a, &b| rate(b, 0, ESTIMATES).total_cmp(&rate(a, 0, ESTIMATES)));
        let history = |&i: &usize| (1..=ESTIMATES).map(|k| rate(i, 0, k)).collect();
        Self {
            exponents: order.iter().map(|&i| rate(i, 0, ESTIMATES)).collect(),
            errors: order.iter().map(|&i| error(i)).collect(),
            times: times[1..].to_vec(),
            histories: order.iter().map(history).collect(),
            is_whole,
        }
    }

    /// The exponents in descending order, per unit of time. One is −∞ where events annihilate a
    /// perturbation, as an impact without restitution does.
    pub fn exponents(&self) -> &[f64] {
        &self.exponents
    }

    /// The standard error of each, from its scatter over ten parts of the run.
    pub fn errors(&self) -> &[f64] {
        &self.errors
    }

    /// The times of the running estimates.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// For each exponent, its estimate at each of the [`times`](Self::times).
    pub fn histories(&self) -> &[Vec<f64>] {
        &self.histories
    }

    /// The smallest exponent that this run can tell from zero: 10 divided by its length. A regular motion can
    /// show that much through shear alone.
    pub fn resolution(&self) -> f64 {
        10.0 / (self.times[ESTIMATES - 1] - self.times[0]).abs()
    }

    /// Whether the largest exponent is clearly positive: by three standard errors, and by more than
    /// the [resolution](Self::resolution).
    pub fn is_chaotic(&self) -> bool {
        self.exponents[0] > (3.0 * self.errors[0]).max(self.resolution())
    }

    /// Whether each exponent is known to a tenth of its size, or else is below the
    /// [resolution](Self::resolution), and so zero as far as this run can tell.
    pub fn has_converged(&self) -> bool {
        let is_known = |(exponent, error): (&f64, &f64)| {
            *error <= 0.1 * exponent.abs() || exponent.abs() < self.resolution()
        };
        self.exponents.iter().zip(&self.errors).all(is_known)
    }

    /// The Kaplan–Yorke dimension of the attractor, if enough exponents are known.
    pub fn dimension(&self) -> Option<f64> {
        let mut sum = 0.0;
        for (count, (&exponent, &error)) in self.exponents.iter().zip(&self.errors).enumerate() {
            // The exponent along the flow is zero, and its sign is noise.
            let exponent = if exponent.abs() <= 3.0 * error { 0.0 } else { exponent };
            if sum + exponent < 0.0 {
                return Some(count as f64 - sum / exponent);
            }
            sum += exponent;
        }
        self.is_whole.then_some(self.exponents.len() as f64)
    }
}
