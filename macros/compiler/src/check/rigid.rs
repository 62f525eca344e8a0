//! The rules for a rigid body: its rotation is one, and its inertia is one that a body can have.
//!
//! Each is tested on numbers, at the default parameters. What could turn false with other values
//! becomes a requirement, which is tested before every run.

use leastaction_symbolic::{Expr, Function, Graph, Level, Relation};

use super::Checker;
use super::physics::rows;
use super::probe::Probe;
use super::quantity::{Needs, Quantity};
use crate::diagnostics::{Mistake, Site};
use crate::mechanism::{Body, Spin};

type Matrix<T = f64> = [[T; 3]; 3];

/// How far an entry of RᵀR may be from the identity's. Cosines that are rounded to two digits pass.
const SKEW: f64 = 0.02;

/// The fraction of the sum of the moments by which measured numbers may break a rule for inertias.
const SLACK: f64 = 1e-3;

/// The places above the diagonal.
const PAIRS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];

/// Where the parts of a `body` are written.
pub(super) struct BodySites {
    /// Its place among the bodies.
    body: usize,
    /// Absent where the compiler has made the rotation.
    attitude: Option<(Site, String)>,
    /// With the words that name it in a message.
    inertia: (Site, String),
}

impl Checker<'_> {
    /// Has the next body tested, once the whole model is known.
    pub(super) fn note_rigid(&mut self, attitude: Option<(Site, String)>, inertia: (Site, String)) {
        self.rigid.push(BodySites { body: self.mechanism.bodies.len(), attitude, inertia });
    }

    pub(super) fn bodies_are_rigid(&mut self) {
        if self.rigid.is_empty() && self.attitudes.is_empty() || !self.complete {
            return;
        }
        let probe = Probe::new(&mut self.mechanism);
        for BodySites { body, attitude, inertia: written } in std::mem::take(&mut self.rigid) {
            let Body { mass, spin, .. } = self.mechanism.bodies[body];
            let (inertia, tumbles) = match spin {
                Spin::None => continue,
                Spin::Planar { inertia, .. } => {
                    let mut tensor = [[Expr::ZERO; 3]; 3];
                    tensor[2][2] = inertia;
                    (tensor, false)
                }
                Spin::Spatial { rotation, inertia } => {
                    let attitudes = match attitude {
                        Some(attitude) => self.rotation_is_one(&probe, rotation, attitude),
                        None => attitudes(&probe, self.graph(), rotation, false),
                    };
                    self.inertia_is_symmetric(&probe, inertia, &written);
                    (inertia, tumbles(&attitudes))
                }
            };
            let values = probe.at_start(self.graph(), &[inertia.as_flattened(), &[mass]].concat());
            // A hole has a negative mass, and the opposite of a body's inertia.
            let sign = if values[9] < 0.0 { -1.0 } else { 1.0 };
            let tensor = rows(&values).map(|row| row.map(|entry| sign * entry));
            if let Some(reason) = impossibility(tensor, tumbles) {
                let message = format!("no body has the inertia {}: {reason}", written.1);
                if self
                    .interface
                    .warnings
                    .iter()
                    .all(|warning| warning.site.first != written.0.first)
                {
                    self.interface.warnings.push(Mistake { site: written.0, message });
                }
            }
        }
        for (rotation, written) in std::mem::take(&mut self.attitudes) {
            let is_a_bodys = |body: &Body| matches!(body.spin, Spin::Spatial { rotation: own, .. } if own == rotation);
            if !self.mechanism.bodies.iter().any(is_a_bodys) {
                self.rotation_is_one(&probe, rotation, written);
            }
        }
    }

    /// Gives some of the attitudes that the body can take.
    fn rotation_is_one(
        &mut self,
        probe: &Probe,
        rotation: Matrix<Expr>,
        (site, text): (Site, String),
    ) -> Vec<Matrix> {
        let entries = rotation.as_flattened();
        let sample = |graph: &mut Graph, varied| attitudes(probe, graph, rotation, varied);
        let flaw = |attitudes: &[Matrix]| attitudes.iter().find_map(rotation_flaw);
        let mut attitudes = sample(self.graph(), false);
        let symbols = self.graph().variables_in(entries);
        let is_free = |checker: &Self, x: &Expr| {
            let kind = checker.quantities.get(x);
            matches!(kind, Some(Quantity::Position(_) | Quantity::Time)) && !probe.is_tied(*x)
        };
        let (free, bound): (Vec<Expr>, Vec<Expr>) = (symbols.iter())
            .filter(|x| self.level(**x) > Level::Parameter)
            .partition(|x| is_free(self, x));
        // A quaternion may be kept a unit one by a constraint, or by its own equations.
        let is_required = match flaw(&attitudes) {
            None => flaw(&sample(self.graph(), true)).is_some(),
            Some(_) if bound.iter().any(|&x| !probe.is_placed(x)) => true,
            Some(_) => {
                if !bound.is_empty() {
                    let samples = probe.constrained_samples(self.graph(), entries);
                    attitudes = samples.iter().map(|values| rows(values)).collect();
                }
                if let Some(flaw) = flaw(&attitudes) {
                    self.report(site, format!("this matrix is not a rotation: {flaw}"));
                }
                false
            }
        };
        if is_required {
            // The start may be a special attitude, so the free coordinates are given general values.
            let graph = self.graph();
            let values: Vec<Expr> = free.iter().map(|&x| graph.float(probe.general(x))).collect();
            let entries = graph.substitute(entries, |x| Some(values[free.binary_search(&x).ok()?]));
            let margin = rotation_margin(graph, rows(&entries));
            self.require_margin(margin, format!("`{text}` to be a rotation"));
        }
        attitudes
    }

    fn inertia_is_symmetric(
        &mut self,
        probe: &Probe,
        inertia: Matrix<Expr>,
        (site, text): &(Site, String),
    ) {
        let mut flaw = |varied: bool| {
            let samples = probe.samples(self.graph(), inertia.as_flattened(), varied);
            samples.iter().find_map(|values| asymmetry(rows(values)))
        };
        if let Some((i, j)) = flaw(false) {
            let message = format!(
                "an inertia matrix must be symmetric, and its entries [{i}][{j}] and [{j}][{i}] differ"
            );
            self.report(*site, message);
        } else if flaw(true).is_some() {
            let margin = symmetry_margin(self.graph(), inertia);
            self.require_margin(margin, format!("the inertia {text} to be symmetric"));
        }
    }

    /// Requires `margin` not to be negative at the start.
    fn require_margin(&mut self, margin: Expr, text: String) {
        if !self.needs(&[margin]).any(Needs::RESULTS | Needs::DELAY | Needs::CONTACT) {
            let condition = self.graph().compare(margin, Relation::GreaterOrEqual, Expr::ZERO);
            self.add_requirement(condition, margin, text);
        }
    }
}

/// The values of a matrix at the points of a probe.
fn attitudes(
    probe: &Probe,
    graph: &mut Graph,
    rotation: Matrix<Expr>,
    varied: bool,
) -> Vec<Matrix> {
    probe
        .samples(graph, rotation.as_flattened(), varied)
        .iter()
        .map(|values| rows(values))
        .collect()
}

/// AᵀB
fn relative(a: &Matrix, b: &Matrix) -> Matrix {
    [0, 1, 2].map(|i| [0, 1, 2].map(|j| (0..3).map(|k| a[k][i] * b[k][j]).sum()))
}

fn determinant(m: &Matrix) -> f64 {
    let term = |i: usize, j: usize, k: usize| m[0][i] * (m[1][j] * m[2][k] - m[1][k] * m[2][j]);
    term(0, 1, 2) + term(1, 2, 0) + term(2, 0, 1)
}

/// A rotation has RᵀR = 1 and det R > 0.
fn rotation_flaw(rotation: &Matrix) -> Option<String> {
    let gram = relative(rotation, rotation);
    if let Some(i) = (0..3).find(|&i| (gram[i][i] - 1.0).abs() > SKEW) {
        return Some(format!("its column {i} is not of length 1"));
    }
    if let Some((i, j)) = PAIRS.into_iter().find(|&(i, j)| gram[i][j].abs() > SKEW) {
        return Some(format!("its columns {i} and {j} are not perpendicular"));
    }
    (determinant(rotation) < 0.0).then(|| "it is a reflection, with determinant -1".into())
}

/// The same as an expression that is negative where there is a flaw.
fn rotation_margin(graph: &mut Graph, rotation: Matrix<Expr>) -> Expr {
    let [a, b, c] = [0, 1, 2].map(|j| rotation.map(|row| row[j]));
    let normal = [(1, 2), (2, 0), (0, 1)].map(|(j, k)| graph.dot(&[a[j], -a[k]], &[b[k], b[j]]));
    let (determinant, allowed) = (graph.dot(&normal, &c), graph.float(SKEW));
    let errors = [(a, a, 1), (b, b, 1), (c, c, 1), (a, b, 0), (a, c, 0), (b, c, 0)];
    let errors = errors.map(|(u, v, expected)| (graph.dot(&u, &v), graph.integer(expected)));
    least_margin(graph, determinant, allowed, &errors)
}

fn asymmetry(inertia: Matrix) -> Option<(usize, usize)> {
    let allowed = SLACK * (0..3).map(|i| inertia[i][i].abs()).sum::<f64>();
    PAIRS.into_iter().find(|&(i, j)| (inertia[i][j] - inertia[j][i]).abs() > allowed)
}

/// The same as an expression that is negative where there is an asymmetry.
fn symmetry_margin(graph: &mut Graph, inertia: Matrix<Expr>) -> Expr {
    let moments = [0, 1, 2].map(|i| graph.call(Function::Abs, inertia[i][i]));
    let (sum, slack) = (graph.sum(moments), graph.float(SLACK));
    let allowed = graph.mul(slack, sum);
    least_margin(graph, allowed, allowed, &PAIRS.map(|(i, j)| (inertia[i][j], inertia[j][i])))
}

/// The least of `first`, and of `allowed` − |a − b| for each pair.
fn least_margin(graph: &mut Graph, first: Expr, allowed: Expr, pairs: &[(Expr, Expr)]) -> Expr {
    pairs.iter().fold(first, |least, &(a, b)| {
        let difference = graph.sub(a, b);
        let distance = graph.call(Function::Abs, difference);
        let margin = graph.sub(allowed, distance);
        graph.min(least, margin)
    })
}

/// Whether a body turns about more than one axis. Turns about one axis commute.
fn tumbles(attitudes: &[Matrix]) -> bool {
    attitudes.windows(3).any(|three| {
        let [a, b] = [1, 2].map(|i| relative(&three[0], &three[i]));
        let [a_inverse, b_inverse] = [1, 2].map(|i| relative(&three[i], &three[0]));
        let (ab, ba) = (relative(&a_inverse, &b), relative(&b_inverse, &a));
        ab.as_flattened().iter().zip(ba.as_flattened()).any(|(x, y)| (x - y).abs() > 4.0 * SKEW)
    })
}

/// Why no body has this inertia I. A body's I is positive semidefinite, and so is its second moment
/// of mass, ½ tr I − I. The latter is the triangle inequality, A + B ≥ C, which does not concern a
/// body that turns about one axis, since its other moments have no effect.
fn impossibility(inertia: Matrix, tumbles: bool) -> Option<&'static str> {
    let size: f64 = (0..3).map(|i| inertia[i][i].abs()).sum();
    if !(size > 0.0 && inertia.as_flattened().iter().all(|entry| entry.is_finite())) {
        return None;
    }
    // Sylvester's criterion, for (sign I + offset) / size + SLACK.
    let is_positive = |sign: f64, offset: f64| {
        let mut m = inertia.map(|row| row.map(|entry| sign * entry / size));
        (0..3).for_each(|i| m[i][i] += offset / size + SLACK);
        m[0][0] > 0.0 && m[0][0] * m[1][1] > m[0][1] * m[1][0] && determinant(&m) > 0.0
    };
    let half_trace = (0..3).map(|i| inertia[i][i]).sum::<f64>() / 2.0;
    if !is_positive(1.0, 0.0) {
        Some("a principal moment is negative, or of the opposite sign to the mass")
    } else if tumbles && !is_positive(-1.0, half_trace) {
        Some(
            "one principal moment exceeds the sum of the other two, against the triangle inequality",
        )
    } else {
        None
    }
}
