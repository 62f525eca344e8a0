//! Finds a state of rest near a start, and the equations linearised about it.

use nalgebra::{DMatrix, DVector};

use super::WHAT;
use crate::model::constraint::contact;
use crate::model::constraint::project;
use crate::model::least_squares::{Iterate, LONGEST_TURN, Schedule, minimise};
use crate::model::{Point, Role, assembly, rank};
use crate::{Error, Remedy};

/// Newton's step is tried first in every iteration, and ever more damping only where that fails.
const SCHEDULE: Schedule<'_> = Schedule {
    ladder: &[0.0, 1e-10, 1e-7, 1e-5, 1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e3, 1e6],
    first: 0,
    descent: usize::MAX,
    most_iterations: 400,
};

/// ∂ẋ/∂x, with the forces of resting contacts following the state.
pub(super) fn jacobian(point: &Point) -> DMatrix<f64> {
    let size = point.state.len();
    if contact::resting(point).is_empty() {
        return point.jacobian();
    }
    let columns = (0..size).flat_map(|j| {
        let mut dual = point.to_duals();
        dual.state[j].slope = 1.0;
        contact::support(&mut dual);
        dual.compute(Role::Derivative, &[]).into_iter().map(|rate| rate.slope)
    });
    DMatrix::from_vec(size, size, columns.collect())
}

/// An orthonormal basis of the displacements that the constraints on positions allow, or of the
/// velocities that all of them allow. Nothing, if they are all allowed.
pub(super) fn allowed(point: &Point, velocities: bool) -> Option<DMatrix<f64>> {
    let (n, rows) = (point.definition.layout.nv, &point.definition.constraints);
    let mut normals = point.compute(Role::ConstraintMatrix, &[]);
    normals.truncate(n * rows.iter().filter(|row| velocities || row.positional).count());
    contact::resting(point)
        .iter()
        .for_each(|contact| normals.extend(contact.rows.iter().flat_map(|row| &row.gradient)));
    if normals.is_empty() {
        return None;
    }
    let flags = rank::independent_rows(point, &normals);
    let rank = flags.iter().filter(|&&flag| flag).count();
    let independent = normals.chunks_exact(n).zip(flags).filter(|(_, flag)| *flag);
    let independent = independent.flat_map(|(row, _)| row.iter().copied()).collect();
    let mut basis = DMatrix::identity(n, n);
    DMatrix::from_vec(n, rank, independent).qr().q_tr_mul(&mut basis);
    Some(basis.rows(rank, n - rank).transpose())
}

/// Stops the point, and puts it on its constraints and resting contacts.
fn settle(point: &mut Point) {
    let velocities = point.definition.layout.velocities();
    for _ in 0..if point.definition.layout.touching.is_empty() { 1 } else { 8 } {
        project(point);
        contact::close(point);
    }
    point.state[velocities].fill(0.0);
    contact::support(point);
}

/// The equations of rest at a point, in the coordinates and the first-order variables.
struct Residual {
    point: Point,
    residual: DVector<f64>,
    /// The size of the state at which the descent began.
    first_size: f64,
}

impl Residual {
    /// Forces, where nothing constrains them, vanish at the nearest equilibrium more directly than
    /// accelerations do, which the mass matrix mixes.
    fn uses_forces(point: &Point) -> bool {
        let definition = &point.definition;
        definition.constraints.is_empty()
            && definition.layout.touching.is_empty()
            && definition.kernel(Role::Forcing).is_some()
    }

    fn new(mut point: Point) -> Self {
        settle(&mut point);
        let n = point.definition.layout.nv;
        let mut residual = point.derivative().remove_rows(0, n);
        if Self::uses_forces(&point) {
            residual.rows_mut(0, n).copy_from(&point.forcing());
        }
        Self { point, residual, first_size: 0.0 }
    }

    /// The directions in which the unknowns may move, and the residual's derivatives along them.
    fn slopes(&self) -> (Option<DMatrix<f64>>, DMatrix<f64>) {
        let (point, n) = (&self.point, self.point.definition.layout.nv);
        let mut slopes = jacobian(point).remove_rows(0, n).remove_columns(n, n);
        for j in (0..slopes.ncols()).filter(|_| n > 0 && Self::uses_forces(point)) {
            let mut dual = point.to_duals();
            dual.state[if j < n { j } else { j + n }].slope = 1.0;
            let forces = dual.compute(Role::Forcing, &[]);
            (0..n).for_each(|i| slopes[(i, j)] = forces[i].slope);
        }
        let others = DMatrix::identity(slopes.nrows() - n, slopes.nrows() - n);
        match allowed(point, false).map(|basis| super::diagonal(&[&basis, &others])) {
            Some(basis) => (Some(basis.clone()), slopes * basis),
            None => (None, slopes),
        }
    }

    fn displaced(&self, change: &DVector<f64>) -> Self {
        let (mut point, n) = (self.point.clone(), self.point.definition.layout.nv);
        let turns = (0..n).filter(|&i| point.definition.series[i].is_angle()).map(|i| change[i]);
        let part = (LONGEST_TURN / turns.fold(0.0, |most, turn| turn.abs().max(most))).min(1.0);
        for (j, change) in change.iter().enumerate() {
            point.state[if j < n { j } else { j + n }] += part * change;
        }
        Self { first_size: self.first_size, ..Self::new(point) }
    }

    fn scale(&self) -> f64 {
        self.size().max(self.first_size).max(1e-3)
    }

    fn size(&self) -> f64 {
        self.point.state.iter().fold(0.0, |most, x| x.abs().max(most))
    }
}

impl Iterate for Residual {
    type Basis = Option<DMatrix<f64>>;

    fn residual(&self) -> &DVector<f64> {
        &self.residual
    }

    fn linearise(&self) -> Option<(DMatrix<f64>, Self::Basis)> {
        let ((basis, slopes), largest) = (self.slopes(), self.residual.amax());
        // Slopes that are all rounding would point anywhere.
        (slopes.ncols() > 0 && largest > 0.0 && largest <= 1e12 * slopes.amax() * self.scale())
            .then_some((slopes, basis))
    }

    fn moved(&self, basis: &Self::Basis, change: &DVector<f64>) -> Option<Self> {
        Some(self.displaced(&basis.as_ref().map_or_else(|| change.clone(), |basis| basis * change)))
    }

    fn negligible(&self) -> f64 {
        1e-15 * self.scale()
    }
}

/// Descends until the residual vanishes, or gives the point at which that stalls.
fn descend(start: Residual) -> Result<Point, Box<Residual>> {
    let end = minimise(Residual { first_size: start.size(), ..start }, &SCHEDULE);
    let (_, slopes) = end.slopes();
    // What is left must be what rounding the state could explain.
    let is_root = slopes.ncols() == 0 || end.residual.amax() <= 1e-11 * slopes.amax() * end.scale();
    if is_root { Ok(end.point) } else { Err(Box::new(end)) }
}

/// The equilibrium with the present contacts at rest.
fn balance(point: &Point) -> Result<Point, Box<Residual>> {
    let mut found = descend(Residual::new(point.clone()));
    // Where the residual is stationary, as for a level pendulum, the forces show the way on.
    for _ in 0..3 {
        let Err(stalled) = &found else { break };
        let push = 0.1 * stalled.size().clamp(1e-3, 1e3) / stalled.residual.amax();
        let pushed = stalled.displaced(&(&stalled.residual * push));
        if !pushed.residual.iter().all(|x| x.is_finite()) {
            break;
        }
        found = descend(pushed);
    }
    found
}

/// The equilibrium near `start`, with the contacts that bear a load there at rest.
pub(super) fn find(start: &Point) -> Result<Point, Error> {
    let (mut point, contacts) =
        (start.clone(), Vec::from_iter(contact::contacts(&start.definition)));
    let mut reason = "no set of resting contacts holds it up".to_owned();
    for _ in 0..=3 * contacts.len() {
        let found = balance(&point);
        let gaps = found.as_ref().unwrap_or(&point).compute(Role::Gaps, &[]);
        let open = contacts.iter().filter(|&&(_, flag)| point.held[flag] == 0.0);
        let nearest = open.min_by(|a, b| gaps[a.0].total_cmp(&gaps[b.0])).copied();
        match (found, nearest) {
            (Ok(_), Some((event, flag))) if gaps[event] < -1e-9 => point.held[flag] = 1.0,
            (Ok(mut rest), _) => match contact::support(&mut rest).iter().position(|&p| p < 0.0) {
                Some(pulling) => point.held[contact::resting(&rest)[pulling].flag] = 0.0,
                None => return admit(rest),
            },
            (Err(_), Some((_, flag))) => point.held[flag] = 1.0,
            (Err(stalled), None) => {
                let worst = point.definition.layout.nq + stalled.residual.iamax();
                reason = format!("der({}) does not vanish", point.definition.series[worst].name());
                break;
            }
        }
    }
    let reason = format!("no equilibrium was found near the start: {reason}");
    Err(Error::inconclusive(WHAT, reason).offering(&[Remedy::StartNearer]))
}

/// Checks that the constraints let the point stand still, and clears rounding from its zeros.
fn admit(mut rest: Point) -> Result<Point, Error> {
    let size = rest.state.iter().fold(1e-3, |most, x| x.abs().max(most));
    rest.state.iter_mut().filter(|x| x.abs() < 1e-15 * size.min(1.0)).for_each(|x| *x = 0.0);
    let mut moved = rest.clone();
    if assembly::regain(&mut moved).is_err() || moved.state != rest.state {
        return Err(Error::unsupported(WHAT, "its constraints do not let it rest"));
    }
    Ok(rest)
}
