//! The natural units of the orbits on a shell, which make the indicators pure numbers.

use crate::analysis::shell::{Shell, coordinate_of};
use crate::model::signature::Tangent;
use crate::model::{Point, Role, rank};
use crate::{AnyModel, Error, Kind};

use super::WHAT;

pub(super) struct Scales {
    /// A typical angular frequency.
    pub frequency: f64,
    /// A typical kinetic energy.
    pub kinetic: f64,
    /// A typical size of each of the state vector and the discrete variables.
    pub units: Vec<f64>,
    /// A typical size of each axis's variable.
    pub axes: [f64; 2],
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// The size of the Jacobian's largest eigenvalue, by the power method in these units.
fn fastest_rate(point: &Point, units: &[f64]) -> f64 {
    const ROUNDS: usize = 24;
    let size = point.state.len();
    let (mut vector, mut logarithm): (Vec<f64>, f64) =
        ((1..=size).zip(units).map(|(i, unit)| unit * libm::sin(i as f64)).collect(), 0.0);
    for round in 0..2 * ROUNDS {
        let outputs = point.compute(Role::Tangent, &vector);
        let product = Tangent::split(&outputs[..], size).product;
        let length =
            product.iter().zip(units).map(|(x, unit)| (x / unit).powi(2)).sum::<f64>().sqrt();
        vector = product.iter().map(|x| x / length).collect();
        logarithm += if round < ROUNDS { 0.0 } else { libm::log(length) };
    }
    libm::exp(logarithm / ROUNDS as f64)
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
        let inertial: Vec<_> = starts.iter().map(rank::inertial_scales).collect();
        let inertial: Vec<_> =
            (0..n).map(|i| median(inertial.iter().map(|each| each[i]))).collect();
        let twice_kinetic = |(start, mass): (&Point, &nalgebra::DMatrix<f64>)| {
            let velocities =
                nalgebra::DVector::from_column_slice(&start.state[layout.velocities()]);
            velocities.dot(&(mass * &velocities)).abs()
        };
        let speed = median(starts.iter().zip(&masses).map(twice_kinetic)).sqrt();
        let coordinate = |axis: usize| coordinate_of(&shell.axes[axis].0, model).unwrap_or(0);
        let motions: Vec<_> = starts.iter().map(|x| (x.variables(), x.derivative())).collect();
        let units = |frequency: f64| -> Vec<f64> {
            let unit = |i: usize| match i {
                _ if i < layout.nq => {
                    model.definition.velocity_of(i).map_or(1.0, |j| speed * inertial[j] / frequency)
                }
                _ if i < layout.nq + n => speed * inertial[i - layout.nq],
                _ => median(motions.iter().map(|(values, rates)| {
                    values[i].abs() + rates.get(i).map_or(0.0, |rate| rate.abs() / frequency)
                })),
            };
            (0..layout.variables()).map(unit).map(|x| if x > 0.0 { x } else { 1.0 }).collect()
        };
        // The units need the frequency, and the power method needs only rough units.
        let mut frequency = 0.0_f64;
        for _ in 0..2 {
            let units = units(frequency.max(span.recip()));
            frequency = median(starts.iter().map(|start| fastest_rate(start, &units)));
        }
        if frequency * span < 1.0 {
            // Free flight between impacts has no frequency but that of crossing the box.
            let axis = usize::from(shell.axes[0].0.kind() != Kind::Coordinate);
            let width = shell.axes[axis].1.high - shell.axes[axis].1.low;
            frequency = frequency.max(speed * inertial[coordinate(axis)] / width);
        }
        for start in starts {
            for later in [0.0, 0.77, 5.3].map(|turn| turn / frequency) {
                let time =
                    start.time + if model.definition.constraints.is_empty() { later } else { 0.0 };
                check_conserved(&Point { time, ..start.clone() }, speed * speed * frequency)?;
            }
        }
        let size = |axis: usize| match (shell.axes[axis].0.kind(), inertial[coordinate(axis)]) {
            (Kind::Coordinate, unit) => speed * unit / frequency,
            (Kind::Velocity, unit) => speed * unit,
            (_, unit) => speed / unit,
        };
        let (kinetic, units) = (speed * speed / 2.0, units(frequency));
        Ok(Self { frequency, kinetic, units, axes: [0, 1].map(size) })
    }
}
