//! The linear equations about an equilibrium, in coordinates that the constraints leave free.

use nalgebra::{Complex, DMatrix};

use super::descent::Rest;
use super::freedom::{Freedom, slopes};
use super::spectrum::{self, Estimate};
use super::vibration::{NormalModes, Oscillator, Vibrations};
use super::{Linearization, perturbation};
use crate::Error;
use crate::model::{Point, Role, rank};

/// Coordinates ξ for the changes δx = B ξ of one part of the state.
#[derive(Clone)]
struct Chart {
    /// Where that part begins in a small change.
    first: usize,
    basis: DMatrix<f64>,
    /// The free components of δx, each with its unit.
    free: Vec<(usize, f64)>,
    /// What takes those components to ξ, unless they are ξ.
    mixing: Option<DMatrix<f64>>,
}

impl Chart {
    fn new(first: usize, Freedom { free, mut basis, .. }: Freedom, units: &[f64]) -> Self {
        basis.column_iter_mut().zip(&free).for_each(|(mut column, &j)| column *= units[j]);
        Self { first, basis, free: free.iter().map(|&j| (j, units[j])).collect(), mixing: None }
    }

    /// The columns of B, as changes of a whole state of this `size`.
    fn directions(&self, size: usize) -> DMatrix<f64> {
        let mut directions = DMatrix::zeros(size, self.free.len());
        directions.rows_mut(self.first, self.basis.nrows()).copy_from(&self.basis);
        directions
    }

    /// The ξ of each column of `changes`.
    fn read(&self, changes: &DMatrix<f64>) -> DMatrix<f64> {
        let free = DMatrix::from_fn(self.free.len(), changes.ncols(), |i, column| {
            changes[(self.first + self.free[i].0, column)] / self.free[i].1
        });
        self.mixing.as_ref().map_or_else(|| free.clone(), |mixing| mixing * &free)
    }
}

/// The equilibrium, and the same with other last digits for each trial.
struct Trials(Vec<Point>);

impl Trials {
    fn new(rest: &Rest) -> Self {
        let others =
            (0..perturbation::TRIALS).map(|k| perturbation::point(&rest.point, &rest.sizes, k));
        Self([rest.point.clone()].into_iter().chain(others).collect())
    }

    /// At each point, how the rates in the charts `rows` change with the coordinates of `columns`.
    fn blocks(&self, rows: &[&Chart], columns: &[&Chart]) -> impl Iterator<Item = DMatrix<f64>> {
        let size = self.0[0].change_length();
        let directions = columns.iter().map(|chart| chart.directions(size));
        let directions = side_by_side(size, directions.collect());
        self.0.iter().zip(0_u64..).map(move |(point, number)| {
            let along = |directions: &DMatrix<f64>| slopes(point, Role::Derivative, directions);
            let changes = match number.checked_sub(1) {
                None => along(&directions),
                Some(trial) => perturbation::along(&directions, trial, along),
            };
            let parts = rows.iter().map(|chart| chart.read(&changes).transpose());
            side_by_side(changes.ncols(), parts.collect()).transpose()
        })
    }
}

fn side_by_side(rows: usize, parts: Vec<DMatrix<f64>>) -> DMatrix<f64> {
    let entries = Vec::from_iter(parts.iter().flatten().copied());
    DMatrix::from_vec(rows, parts.iter().map(DMatrix::ncols).sum(), entries)
}

/// The normal modes in the chart of the `velocities`, whose `mass` matrix is given.
///
/// Where some are soft, the chart changes to that of the modes. Slopes along a soft mode then do not
/// meet the stiff springs, and keep their digits.
fn normal_modes(
    trials: &Trials,
    velocities: &mut Chart,
    mass: &mut DMatrix<f64>,
) -> Option<NormalModes> {
    let by_position = |velocities: &Chart| {
        trials.blocks(&[velocities], &[&Chart { first: 0, ..velocities.clone() }]).next()
    };
    let modes = NormalModes::new(mass, &(-&*mass * by_position(velocities)?))?;
    if !modes.has_soft_modes() {
        return Some(modes);
    }
    velocities.basis *= &modes.shapes;
    velocities.mixing = Some(modes.shapes.transpose() * &*mass);
    mass.fill_with_identity();
    Some(NormalModes::by_rotations(&-by_position(velocities)?))
}

/// The small motions about an equilibrium.
pub(super) fn small_motions(rest: Rest) -> Result<Linearization, Error> {
    let (point, trials) = (&rest.point, Trials::new(&rest));
    let (n, inertial) = (point.definition.layout.nv, rank::inertial_scales(point));
    let count = point.change_length() - 2 * n;
    let others = Chart::new(2 * n, Freedom::whole(count), &vec![1.0; count]);
    let [mut positions, mut velocities] = [(0, false), (n, true)]
        .map(|(first, each)| Chart::new(first, Freedom::new(point, each), &inertial));

    let (mut mass, mut modes) = (point.mass_matrix(), None);
    let has_inertia = !velocities.free.is_empty() && mass.nrows() == n;
    if has_inertia {
        mass = velocities.basis.transpose() * mass * &velocities.basis;
        modes = normal_modes(&trials, &mut velocities, &mut mass);
    }
    let displacements = Chart { first: 0, ..velocities.clone() };
    let is_holonomic = positions.free.len() == velocities.free.len();
    if is_holonomic {
        positions = displacements.clone();
    }
    let is_zero = |rows: &[&Chart], columns: &[&Chart]| {
        trials.blocks(rows, columns).next().is_none_or(|block| block.iter().all(|&x| x == 0.0))
    };
    // A first-order variable that both feels the motion and acts on it is part of every mode.
    let is_apart =
        is_zero(&[&velocities], &[&others]) || is_zero(&[&others], &[&positions, &velocities]);
    let Vibrations { squares, shapes } = if has_inertia && is_apart {
        let [by_position, by_velocity] = [&displacements, &velocities]
            .map(|chart| trials.blocks(&[&velocities], &[chart]).collect());
        Oscillator { mass, by_velocity, by_position }.vibrations(modes)?
    } else {
        Vibrations::default()
    };

    let is_undamped = count == 0 && is_holonomic && is_zero(&[&velocities], &[&velocities]);
    let eigenvalues = if shapes.is_some() && is_undamped {
        let root = |square: f64| Complex::new((-square).max(0.0).sqrt(), square.max(0.0).sqrt());
        let roots = squares.iter().flat_map(|&each| [root(each), -root(each)]);
        spectrum::sorted(roots.map(|value| Estimate { value, noise: 0.0 }).collect())
    } else {
        let charts = [&positions, &velocities, &others];
        let mut matrices: Vec<_> = trials.blocks(&charts, &charts).collect();
        let free = velocities.free.len();
        // In one chart q̇ = v exactly, and rounding there would tie soft modes to stiff ones.
        for matrix in matrices.iter_mut().filter(|_| is_holonomic) {
            matrix.view_mut((0, free), (free, free)).fill_with_identity();
        }
        spectrum::eigenvalues(&matrices[0], &matrices[1..])?
    };
    let growing = squares.partition_point(|&square| square < 0.0);
    let shapes = shapes.map_or_else(Vec::new, |shapes| {
        let shapes = &velocities.basis * shapes;
        shapes
            .column_iter()
            .skip(growing)
            .map(|shape| signed(shape.as_slice(), &inertial))
            .collect()
    });
    let frequencies = squares[growing..].iter().map(|square| square.sqrt()).collect();
    Ok(Linearization { equilibrium: rest.point, eigenvalues, frequencies, shapes })
}

/// The shape with its first moving coordinate positive. The coordinates have these `units`.
fn signed(shape: &[f64], units: &[f64]) -> Vec<f64> {
    let parts = || shape.iter().zip(units).map(|(x, unit)| x / unit);
    let largest = parts().fold(0.0, |most, x| x.abs().max(most));
    let sign = parts().find(|x| x.abs() > 1e-10 * largest).map_or(1.0, |x| x.signum());
    let entry = |(x, part): (&f64, f64)| if part.abs() > 1e-14 * largest { sign * x } else { 0.0 };
    shape.iter().zip(parts()).map(entry).collect()
}
