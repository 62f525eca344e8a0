//! The natural units of the orbits on a shell, which make the indicators pure numbers.

use crate::analysis::shell::{Shell, coordinate_of};
use crate::model::signature::Tangent;
use crate::model::{Point, Role};
use crate::{AnyModel, Error, Kind};

use super::WHAT;

pub(super) struct Scales {
    /// A typical angular frequency.
    pub frequency: f64,
    /// A typical kinetic energy.
    pub kinetic: f64,
    /// The weight of each squared component in the length of a perturbation.
    pub metric: Vec<f64>,
    /// A typical size of each axis's variable.
    pub axes: [f64; 2],
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// The size of the Jacobian's largest eigenvalue, by the power method.
fn fastest_rate(point: &Point) -> f64 {
    const ROUNDS: usize = 24;
    let size = point.state.len();
    let (mut vector, mut logarithm): (Vec<f64>, f64) =
        ((1..=size).map(|i| (i as f64).sin()).collect(), 0.0);
    for round in 0..2 * ROUNDS {
        let outputs = point.compute(Role::Tangent, &vector);
        let product = Tangent::split(&outputs[..], size).product;
        let length = product.iter().map(|x| x * x).sum::<f64>().sqrt();
        vector = product.iter().map(|x| x / length).collect();
        logarithm += if round < ROUNDS { 0.0 } else { length.ln() };
    }
    (logarithm / ROUNDS as f64).exp()
}

/// Refuses a model whose energy changes, since its orbits do not stay on the shell.
fn check_conserved(point: &Point, pace: f64) -> Result<(), Error> {
    let mut moving = point.to_duals();
    moving.time.slope = 1.0;
    moving.state.iter_mut().zip(&point.derivative()).for_each(|(x, rate)| x.slope = *rate);
    if moving.compute(Role::Energy, &[])[0].slope.abs() > 1e-7 * pace {
        let reason =
            "it does not conserve its energy; set damping and drives to zero, or use lyapunov";
        return Err(Error::unsupported(WHAT, reason));
    }
    Ok(())
}

impl Scales {
    /// From some starts on the shell, for runs of this length.
    pub fn new(
        shell: &Shell,
        model: &AnyModel,
        starts: &[Point],
        span: f64,
    ) -> Result<Self, Error> {
        let (layout, n) = (&model.definition.layout, model.definition.layout.nv);
        let masses: Vec<_> = starts.iter().map(Point::mass_matrix).collect();
        let inertia: Vec<f64> =
            (0..n).map(|i| median(masses.iter().map(|mass| mass[(i, i)].abs()))).collect();
        let heaviest = inertia.iter().fold(f64::MIN_POSITIVE, |most, &each| each.max(most));
        let inertia = |i: usize| if inertia[i] > 0.0 { inertia[i] } else { heaviest };
        let twice_kinetic = |(start, mass): (&Point, &nalgebra::DMatrix<f64>)| {
            let velocities = nalgebra::DVector::from_column_slice(&start.state[n..2 * n]);
            velocities.dot(&(mass * &velocities)).abs()
        };
        let speed = median(starts.iter().zip(&masses).map(twice_kinetic)).sqrt();
        let coordinate = |axis: usize| coordinate_of(&shell.axes[axis].0, model).unwrap_or(0);
        let mut frequency = median(starts.iter().map(fastest_rate));
        if frequency * span < 1.0 {
            // Free flight between impacts has no frequency but that of crossing the box.
            let axis = usize::from(shell.axes[0].0.kind() != Kind::Coordinate);
            let width = shell.axes[axis].1.high - shell.axes[axis].1.low;
            frequency = frequency.max(speed / inertia(coordinate(axis)).sqrt() / width);
        }
        for start in starts {
            for later in [0.0, 0.77, 5.3].map(|turn| turn / frequency) {
                let time =
                    start.time + if model.definition.constraints.is_empty() { later } else { 0.0 };
                check_conserved(&Point { time, ..start.clone() }, speed * speed * frequency)?;
            }
        }
        let weight = |i: usize| match i {
            _ if i < n => inertia(i) * (frequency / speed).powi(2),
            _ if i < 2 * n => inertia(i - n) / (speed * speed),
            _ => 1.0,
        };
        let size = |axis: usize| match (shell.axes[axis].0.kind(), inertia(coordinate(axis)).sqrt())
        {
            (Kind::Coordinate, root) => speed / root / frequency,
            (Kind::Velocity, root) => speed / root,
            (_, root) => speed * root,
        };
        let metric = (0..layout.variables()).map(weight).collect();
        Ok(Self { frequency, kinetic: speed * speed / 2.0, metric, axes: [0, 1].map(size) })
    }
}
