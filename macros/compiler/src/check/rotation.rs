//! Rotations: their matrices, their angular velocities, torques, and coordinates that are rotations.

use leastaction_symbolic::{Expr, Function, Graph, Level, Simplification};

use super::Checker;
use super::physics::rows;
use super::quantity::{Needs, Quantity};
use super::value::{Value, member_names};
use crate::diagnostics::Site;
use crate::mechanism::{FreeRotation, Torque};
use crate::parse::syntax::Expression;
use crate::vector::{Matrix, Vector, apply, transpose};

/// The effort spent on simplifying an angular velocity.
const EFFORT: usize = 6_000;

/// What `angular_velocity(R)` stands for where it is assigned, in the world's axes.
pub(super) struct Spin {
    pub symbols: Vector,
    start: Vector,
}

/// Rodrigues' formula, for a unit axis a: a aᵀ + (1 − a aᵀ) cos θ + skew(a) sin θ.
pub(super) fn turn(graph: &mut Graph, axis: Vector, angle: Expr) -> Matrix {
    let [sine, cosine] = [Function::Sin, Function::Cos].map(|f| graph.call(f, angle));
    let entry = |place: usize| {
        let (i, j) = (place / 3, place % 3);
        let along = graph.mul(axis[i], axis[j]);
        let across = graph.sub(if i == j { Expr::ONE } else { Expr::ZERO }, along);
        let skew = [Expr::ZERO, -axis[(j + 1) % 3], axis[(i + 1) % 3]][(3 + j - i) % 3];
        graph.dot(&[along, across, skew], &[Expr::ONE, cosine, sine])
    };
    rows(&std::array::from_fn::<_, 9, _>(entry))
}

/// The vector simplified, if that makes it shorter.
fn shortened(graph: &mut Graph, vector: Vector) -> Vector {
    let simplified = graph.simplify(&vector, Simplification::Nested, EFFORT);
    let is_shorter = graph.order(&simplified).steps.len() < graph.order(&vector).steps.len();
    if is_shorter { [0, 1, 2].map(|i| simplified[i]) } else { vector }
}

/// Rᵀ w: a vector in a rotation's own axes.
fn in_own_axes(graph: &mut Graph, matrix: Matrix, vector: Vector) -> Vector {
    let own = apply(graph, transpose(matrix), vector);
    shortened(graph, own)
}

impl<'a> Checker<'a> {
    /// `rot_x(angle)` and its like.
    pub(super) fn rotation_about(&mut self, axis: usize, angle: Expr) -> Matrix {
        turn(self.graph(), crate::mechanism::IDENTITY[axis], angle)
    }

    /// `rot(axis, angle)`
    pub(super) fn rot(&mut self, axis: &'a Expression, angle: &'a Expression) -> Option<Value> {
        let (direction, angle) = (self.vector_in_space(axis), self.scalar(angle));
        let (direction, graph) = (direction?, &mut self.mechanism.graph);
        let length = graph.norm(&direction);
        if graph.constant_value(length) == Some(0.0) {
            return self.fail(axis.site, "this axis has no direction");
        }
        let unit = direction.map(|x| graph.div(x, length));
        Some(Value::new(&[3, 3], turn(graph, unit, angle?).concat()))
    }

    pub(super) fn vector_in_space(&mut self, source: &'a Expression) -> Option<Vector> {
        match self.numbers(source)? {
            Value::Zero => Some([Expr::ZERO; 3]),
            value if value.shape() == [3] => value.entries().try_into().ok(),
            value => self.mismatch(source.site, "a vector of 3 components", &value),
        }
    }

    pub(super) fn matrix_of(&mut self, value: &Value, site: Site) -> Option<Matrix> {
        if value.shape() != [3, 3] {
            return self.mismatch(site, "a 3×3 matrix, such as `rot_z(phi) * rot_x(theta)`", value);
        }
        Some(rows(value.entries()))
    }

    /// Has a matrix tested, once the whole model is known, for being a rotation.
    pub(super) fn expect_rotation(&mut self, matrix: Matrix, site: Site) {
        if self.attitudes.iter().all(|known| known.0 != matrix) {
            self.attitudes.push((matrix, (self.kept(site), self.text(site))));
        }
    }

    /// The same for each rotation among the `values` that are given to these `symbols`.
    pub(super) fn expect_rotations(&mut self, symbols: &[Expr], values: &[Expr], site: Site) {
        for (place, symbol) in symbols.iter().enumerate() {
            if matches!(self.quantities.get(symbol), Some(Quantity::Entry(_, 0))) {
                self.expect_rotation(rows(&values[place..]), site);
            }
        }
    }

    /// Ȧ Aᵀ is the matrix of the cross product with ω.
    fn spin_of(&mut self, attitude: &Value, site: Site) -> Option<Vector> {
        let (matrix, graph) = (self.matrix_of(attitude, site)?, &mut self.mechanism.graph);
        let rate = matrix.map(|row| row.map(|x| graph.time_derivative(x)));
        let spin = [(1, 2), (2, 0), (0, 1)].map(|(j, k)| graph.dot(&rate[k], &matrix[j]));
        let spin = shortened(graph, spin);
        self.expect_rotation(matrix, site);
        Some(spin)
    }

    /// `angular_velocity(attitude)`
    pub(super) fn angular_velocity(
        &mut self,
        attitude: &'a Expression,
        site: Site,
    ) -> Option<Value> {
        let value = self.numbers(attitude)?;
        let spin = self.spin_of(&value, attitude.site)?;
        self.note_rates(&spin, site);
        Some(Value::vector(spin.into()))
    }

    /// `torque … on …`. In a plane it is a number, and acts on an angle.
    pub(super) fn torque(
        &mut self,
        torque: &'a Expression,
        attitude: &'a Expression,
    ) -> Option<()> {
        let value = self.numbers(attitude);
        if value.as_ref().is_none_or(|value| value.shape().is_empty()) {
            return self.force(torque, "on", attitude);
        }
        let (strength, value) = (self.vector_in_space(torque), value?);
        let banned = Needs::RESULTS | Needs::VELOCITY;
        self.forbid(value.entries(), banned, attitude.site, "what a torque acts on")?;
        let spin = self.spin_of(&value, attitude.site)?;
        self.check_driving(&strength?, torque.site, "a torque")?;
        let pairs = strength?.into_iter().zip(spin);
        self.mechanism.torques.extend(pairs.map(|(strength, spin)| Torque { strength, spin }));
        Some(())
    }

    /// Declares the rotations of a family of this shape, and gives their matrices.
    pub(super) fn free_rotations(&mut self, family: &str, shape: &[usize], site: Site) -> Value {
        let mut entries = Vec::new();
        for subscripts in member_names("", shape) {
            let (place, rotation) =
                (self.mechanism.rotations.len(), self.mechanism.add_rotation(family, &subscripts));
            (rotation.first..rotation.first + 3).for_each(|turn| self.note_coordinate(turn, site));
            let matrix = rotation.symbols.matrix.concat();
            self.quantities
                .extend(matrix.iter().zip(0..).map(|(&x, k)| (x, Quantity::Entry(place, k))));
            self.sites.extend(matrix.iter().chain(&rotation.quaternion).map(|&x| (x, site)));
            let symbols = [0, 1, 2].map(|axis| {
                let symbol = self
                    .graph()
                    .symbol(format!("{family}_omega{subscripts}[{axis}]"), Level::Varying);
                self.quantities.insert(symbol, Quantity::Spin(place, axis));
                symbol
            });
            self.spins.push(Spin { symbols, start: [Expr::ZERO; 3] });
            entries.extend(matrix);
        }
        Value::new(&[shape, &[3, 3]].concat(), entries)
    }

    /// For variables that are whole rotations, what their `angular_velocity` stands for.
    pub(super) fn assignable_spins(&mut self, variables: &Value, site: Site) -> Option<Value> {
        let spins = variables.entries().chunks(9).map(|matrix| match self.quantities[&matrix[0]] {
            Quantity::Entry(place, 0)
                if self.mechanism.rotations[place].symbols.matrix.concat() == matrix =>
            {
                Some(self.spins[place].symbols)
            }
            _ => None,
        });
        match (spins.collect::<Option<Vec<_>>>(), variables.shape()) {
            (Some(spins), [outer @ .., 3, 3]) => {
                Some(Value::new(&[outer, &[3]].concat(), spins.concat()))
            }
            _ => self.fail(site, "this must be a whole `coord` that is marked `: rotation`"),
        }
    }

    /// Sets one component of a starting angular velocity, which is in the world's axes.
    pub(super) fn set_spin_start(&mut self, place: usize, axis: usize, start: Expr) {
        self.spins[place].start[axis] = start;
        let FreeRotation { symbols, first, .. } = self.mechanism.rotations[place];
        let own = in_own_axes(&mut self.mechanism.graph, symbols.matrix, self.spins[place].start);
        let turns = self.mechanism.coordinates[first..].iter_mut();
        turns.zip(own).for_each(|(turn, rate)| turn.start_velocity = rate);
    }

    /// Turns an event's writes to `angular_velocity(R)` into writes to the velocities, which are in the axes of
    /// the new R. An event that writes R alone leaves `angular_velocity(R)` as it is.
    pub(super) fn resolve_spins(&mut self, writes: &mut std::collections::BTreeMap<Expr, Expr>) {
        let graph = &mut self.mechanism.graph;
        for (FreeRotation { symbols: old, .. }, Spin { symbols, .. }) in
            self.mechanism.rotations.iter().zip(&self.spins)
        {
            if !symbols.iter().chain(&old.matrix[0]).any(|x| writes.contains_key(x)) {
                continue;
            }
            let before = apply(graph, old.matrix, old.spin);
            let written = symbols.map(|x| writes.remove(&x).unwrap_or(x));
            let spin =
                graph.substitute(&written, |x| Some(before[symbols.binary_search(&x).ok()?]));
            let new = old.matrix.map(|row| row.map(|x| writes.get(&x).copied().unwrap_or(x)));
            writes.extend(old.spin.into_iter().zip(in_own_axes(
                graph,
                new,
                [0, 1, 2].map(|i| spin[i]),
            )));
        }
    }
}
