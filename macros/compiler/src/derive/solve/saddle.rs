//! The equations M a = F + Aᵀλ and A a = r.
//!
//! Adding ρ Aᵀ(A a − r) to the first changes no solution, and makes its matrix positive definite
//! wherever M is so on the allowed motions. Elimination then needs no exchanges, provided that
//! each multiplier comes after its coordinates; and its pivot vanishes only if earlier rows imply
//! its own.
//!
//! The weight of a row is ρ = 1 / Σ Aⱼ²/dⱼ, where dⱼ is the [inertia](super::inertias) that coordinate j
//! has under the constraints. With a far smaller ρ, the acceleration of a light coordinate would be
//! a small difference of large forces. With a far larger one, rounding would lose its inertia.

use super::elimination::{Divisor, Elimination};
use super::{Network, Symmetric, pivoting};
use leastaction_symbolic::{Expr, Function, Graph, Level, SparseRow};

/// The fraction of its natural size below which a multiplier's pivot counts as zero.
const VANISHING: f64 = 1e-12;

/// One row of A.
#[derive(Clone, Debug)]
struct AugmentedRow {
    /// By coordinate.
    entries: SparseRow,
    /// By the variables of the network.
    form: SparseRow,
    flag: Expr,
    /// About its diagonal entry of the Delassus matrix A M⁻¹ Aᵀ, which is the natural size of its pivot.
    delassus: Expr,
    rho: Expr,
}

/// The system, ready to be solved for any right-hand side.
#[derive(Clone, Debug)]
pub(crate) struct Saddle {
    coordinates: usize,
    /// The coordinates and joints, which the multipliers follow.
    variables: usize,
    rows: Vec<AugmentedRow>,
    factorisation: Factorisation,
}

#[derive(Clone, Debug)]
enum Factorisation {
    Definite(Elimination),
    /// The matrix, and the inertia of each coordinate.
    Pivoting(Symmetric, Vec<Expr>),
}

impl Saddle {
    /// `mass` and `gradients` are the network's M and A. Unless it is `definite`, it has no joints.
    pub fn new(
        graph: &mut Graph,
        network: &Network,
        (mass, inertias): (&Symmetric, &[Expr]),
        gradients: &[SparseRow],
        flags: &[Expr],
        definite: bool,
    ) -> Self {
        let (coordinates, variables) = (mass.size(), network.inertia.size());
        let row = |((entries, form), flag): ((&SparseRow, &SparseRow), &Expr)| {
            let delassus = delassus(graph, entries, inertias);
            let is_heavy = |&(j, _): &(usize, Expr)| {
                let diagonal = mass.get(j, j);
                mass.degree(j) == 0
                    && graph.level(diagonal) == Level::Constant
                    && inertias[j] == diagonal.unsigned()
            };
            let rho = if !definite || entries.iter().all(is_heavy) {
                Expr::ZERO
            } else {
                graph.div(*flag, delassus)
            };
            AugmentedRow {
                entries: entries.clone(),
                form: form.clone(),
                flag: *flag,
                delassus,
                rho: graph.call(Function::Frozen, rho),
            }
        };
        let rows: Vec<AugmentedRow> =
            gradients.iter().zip(&network.constraints).zip(flags).map(row).collect();

        let mut matrix = network.inertia.clone();
        matrix.resize(variables + rows.len());
        for (multiplier, row) in (variables..).zip(&rows) {
            for (at, &(i, entry)) in row.form.iter().enumerate() {
                let weighted = graph.mul(row.rho, entry);
                if !weighted.is_zero() && !graph.is_exhausted() {
                    row.form[at..]
                        .iter()
                        .for_each(|&(j, other)| matrix.add_product(graph, (i, j), weighted, other));
                }
                matrix.set(i, multiplier, entry);
            }
        }
        let factorisation = if definite {
            Factorisation::Definite(eliminate(graph, network, matrix, &rows, coordinates))
        } else {
            Factorisation::Pivoting(matrix, inertias.to_vec())
        };
        Self { coordinates, variables, rows, factorisation }
    }

    /// a, then λ. There may be forces on the joints too.
    pub fn solve(&self, graph: &mut Graph, forces: &[Expr], demands: &[Expr]) -> Vec<Expr> {
        let mut right =
            [forces, &vec![Expr::ZERO; self.variables - forces.len()], demands].concat();
        for (row, &demand) in self.rows.iter().zip(demands) {
            let weighted = graph.mul(row.rho, demand);
            row.form
                .iter()
                .for_each(|&(j, entry)| right[j] = graph.mul_add(weighted, entry, right[j]));
        }
        let mut values = match &self.factorisation {
            Factorisation::Definite(elimination) => elimination.solve(graph, right),
            Factorisation::Pivoting(matrix, inertias) => {
                self.solve_with_exchanges(graph, matrix, inertias, &right)
            }
        };
        values.drain(self.coordinates..self.variables);
        values[self.coordinates..].iter_mut().for_each(|multiplier| *multiplier = -*multiplier);
        values
    }

    fn solve_with_exchanges(
        &self,
        graph: &mut Graph,
        matrix: &Symmetric,
        inertias: &[Expr],
        right: &[Expr],
    ) -> Vec<Expr> {
        let mut system = pivoting::augmented(matrix, right);
        // Where its flag is 0, a row becomes the equation λ = 0.
        for (multiplier, row) in (self.coordinates..).zip(&self.rows) {
            system[multiplier].iter_mut().for_each(|entry| *entry = graph.mul(row.flag, *entry));
            let dropped = graph.sub(Expr::ONE, row.flag);
            system[multiplier][multiplier] = graph.mul(dropped, row.delassus);
        }
        // Each equation is divided by the root of its natural size, so that all have one unit and
        // their entries can be compared. A multiplier's pivot then has the size of that root.
        let sizes = inertias.iter().copied().chain(self.rows.iter().map(|row| row.delassus));
        let root = |size| {
            let root = graph.call(Function::Sqrt, size);
            graph.call(Function::Frozen, root)
        };
        let roots: Vec<Expr> = sizes.map(root).collect();
        for (equation, &root) in system.iter_mut().zip(&roots) {
            equation.iter_mut().for_each(|entry| *entry = graph.div(*entry, root));
        }
        pivoting::solve(graph, system, |graph, column, pivot| {
            if column < self.coordinates {
                return Divisor::Value(pivot);
            }
            let size = graph.call(Function::Abs, pivot);
            let margin = margin(graph, size, roots[column]);
            Divisor::unless_vanishing(graph, pivot, margin)
        })
    }
}

fn margin(graph: &mut Graph, size: Expr, scale: Expr) -> Expr {
    let vanishing = graph.float(VANISHING);
    graph.mul_add(-vanishing, scale, size)
}

/// Σ Aⱼ²/dⱼ
fn delassus(graph: &mut Graph, row: &SparseRow, inertias: &[Expr]) -> Expr {
    let mut sum = Expr::ZERO;
    for &(j, entry) in row {
        let square = graph.mul(entry, entry);
        let term = graph.div(square, inertias[j]);
        sum = graph.add(sum, term);
    }
    graph.call(Function::Nonzero, sum)
}

fn eliminate(
    graph: &mut Graph,
    network: &Network,
    matrix: Symmetric,
    rows: &[AugmentedRow],
    coordinates: usize,
) -> Elimination {
    let first = matrix.size() - rows.len();
    let mut waiting: Vec<usize> = rows.iter().map(|row| row.entries.len()).collect();
    let mut rows_of = vec![Vec::new(); coordinates];
    for (index, row) in rows.iter().enumerate() {
        row.entries.iter().for_each(|entry| rows_of[entry.0].push(index));
    }
    network.factorise(graph, matrix, |graph, elimination, coordinate| {
        for &index in &rows_of[coordinate] {
            waiting[index] -= 1;
            if waiting[index] == 0 {
                let (row, pivot) = (&rows[index], elimination.diagonal(first + index));
                let size = graph.mul(-row.flag, pivot);
                let margin = margin(graph, size, row.delassus);
                let divisor = Divisor::unless_vanishing(graph, pivot, margin);
                elimination.pivot_by(graph, first + index, divisor);
            }
        }
    })
}
