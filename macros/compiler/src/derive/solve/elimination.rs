//! Sparse symmetric elimination (LDLᵀ), written out as straight-line expressions.

use super::Symmetric;
use leastaction_symbolic::{Expr, Graph, Level, SparseRow, Test};
use std::collections::BTreeMap;

/// A matrix part way through elimination, and the steps so far.
#[derive(Clone, Debug)]
pub(crate) struct Elimination {
    matrix: Symmetric,
    steps: Vec<Step>,
}

#[derive(Clone, Debug)]
enum Step {
    /// The variable is this combination of others.
    Substitute(usize, SparseRow),
    /// The variable is its right-hand side over the pivot, less this combination of others.
    Pivot(usize, Divisor, SparseRow),
}

/// Division by a pivot.
#[derive(Clone, Copy, Debug)]
pub(super) enum Divisor {
    Value(Expr),
    Reciprocal(Expr),
}

impl Divisor {
    /// Divides by `pivot` where `margin` is positive, and elsewhere gives zero.
    pub fn unless_vanishing(graph: &mut Graph, pivot: Expr, margin: Expr) -> Self {
        let reciprocal = graph.reciprocal(pivot);
        Self::Reciprocal(graph.branch(Test::Positive, margin, reciprocal, Expr::ZERO))
    }

    pub fn divide(self, graph: &mut Graph, x: Expr) -> Expr {
        match self {
            Self::Value(pivot) => graph.div(x, pivot),
            Self::Reciprocal(reciprocal) => graph.mul(x, reciprocal),
        }
    }
}

impl Elimination {
    pub fn new(matrix: Symmetric) -> Self {
        Self { matrix, steps: Vec::new() }
    }

    pub fn into_matrix(self) -> Symmetric {
        self.matrix
    }

    pub fn diagonal(&self, variable: usize) -> Expr {
        self.matrix.get(variable, variable)
    }

    /// Takes the candidate that couples fewest others, and of those one whose pivot can be hoisted.
    pub fn take_cheapest(&self, graph: &Graph, candidates: &mut Vec<usize>) -> Option<usize> {
        let cost = |&at: &usize| {
            let variable = candidates[at];
            (self.matrix.degree(variable), graph.level(self.diagonal(variable)) > Level::Parameter)
        };
        let best = (0..candidates.len()).rev().min_by_key(cost)?;
        Some(candidates.remove(best))
    }

    /// Replaces some variables by combinations of the others: Q becomes Tᵀ Q T.
    pub fn substitute(&mut self, graph: &mut Graph, forms: Vec<(usize, SparseRow)>) {
        let rows: Vec<SparseRow> = forms.iter().map(|form| self.matrix.row(form.0)).collect();
        forms.iter().for_each(|form| self.matrix.clear(form.0));
        let form_of = |variable| forms.iter().find(|form| form.0 == variable).map(|form| &form.1);
        for ((_, form), row) in forms.iter().zip(rows) {
            if graph.is_exhausted() {
                break;
            }
            let (replaced, kept): (SparseRow, SparseRow) =
                row.iter().partition(|entry| form_of(entry.0).is_some());
            // This variable's row of Q T.
            let mut product: BTreeMap<usize, Expr> = kept.iter().copied().collect();
            for (other, entry) in replaced {
                for &(j, coefficient) in form_of(other).into_iter().flatten() {
                    let sum = product.entry(j).or_insert(Expr::ZERO);
                    *sum = graph.mul_add(entry, coefficient, *sum);
                }
            }
            for &(k, coefficient) in form {
                for (&j, &entry) in product.range(k..) {
                    self.matrix.add_product(graph, (k, j), coefficient, entry);
                }
                for &(i, entry) in kept.iter().take_while(|entry| entry.0 <= k) {
                    self.matrix.add_product(graph, (i, k), coefficient, entry);
                }
            }
        }
        self.steps
            .extend(forms.into_iter().map(|(variable, form)| Step::Substitute(variable, form)));
    }

    /// Eliminates a variable by its diagonal entry.
    pub fn pivot(&mut self, graph: &mut Graph, variable: usize) {
        self.pivot_by(graph, variable, Divisor::Value(self.diagonal(variable)));
    }

    pub(super) fn pivot_by(&mut self, graph: &mut Graph, variable: usize, divisor: Divisor) {
        let mut column = self.matrix.row(variable);
        column.retain(|entry| entry.0 != variable);
        self.matrix.clear(variable);
        let ratios: SparseRow =
            column.iter().map(|&(j, entry)| (j, divisor.divide(graph, entry))).collect();
        for (at, &(i, ratio)) in ratios.iter().enumerate() {
            if graph.is_exhausted() {
                break;
            }
            for &(j, entry) in &column[at..] {
                self.matrix.add_product(graph, (i, j), -ratio, entry);
            }
        }
        self.steps.push(Step::Pivot(variable, divisor, ratios));
    }

    /// Every variable, once all have been eliminated.
    pub fn solve(&self, graph: &mut Graph, mut values: Vec<Expr>) -> Vec<Expr> {
        for step in &self.steps {
            let (source, row) = match step {
                Step::Substitute(variable, form) => (values[*variable], form),
                Step::Pivot(variable, _, ratios) => (-values[*variable], ratios),
            };
            row.iter().for_each(|&(j, entry)| values[j] = graph.mul_add(entry, source, values[j]));
        }
        let mut found = vec![0; values.len()];
        for (count, step) in self.steps.iter().rev().enumerate() {
            let (variable, start, row, negate) = match step {
                Step::Substitute(variable, form) => (*variable, Expr::ZERO, form, false),
                Step::Pivot(variable, divisor, ratios) => {
                    (*variable, divisor.divide(graph, values[*variable]), ratios, true)
                }
            };
            // What was found last is added last, since the sum has to wait for it.
            let mut row = row.clone();
            row.sort_by_key(|entry| found[entry.0]);
            let add = |sum, (j, entry): (usize, Expr)| {
                graph.mul_add(entry.negated_if(negate), values[j], sum)
            };
            values[variable] = row.into_iter().fold(start, add);
            found[variable] = count;
        }
        values
    }
}
