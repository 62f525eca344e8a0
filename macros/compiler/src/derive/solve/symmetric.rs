//! A sparse symmetric matrix of expressions.

use leastaction_symbolic::{Expr, Graph, SparseRow};
use std::collections::BTreeMap;

/// Both triangles of a symmetric matrix, without its zeros.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symmetric {
    rows: Vec<BTreeMap<usize, Expr>>,
}

impl Symmetric {
    pub fn zero(size: usize) -> Self {
        Self { rows: vec![BTreeMap::new(); size] }
    }

    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// Keeps the first `size` variables, or adds more. Those that go must have been taken.
    pub fn resize(&mut self, size: usize) {
        self.rows.resize(size, BTreeMap::new());
    }

    pub fn get(&self, i: usize, j: usize) -> Expr {
        self.rows[i].get(&j).copied().unwrap_or(Expr::ZERO)
    }

    /// How many other variables this one is coupled to.
    pub fn degree(&self, i: usize) -> usize {
        self.rows[i].len() - usize::from(self.rows[i].contains_key(&i))
    }

    pub fn is_diagonal(&self) -> bool {
        (0..self.size()).all(|i| self.degree(i) == 0)
    }

    pub fn set(&mut self, i: usize, j: usize, value: Expr) {
        for (i, j) in [(i, j), (j, i)] {
            if value.is_zero() {
                self.rows[i].remove(&j)
            } else {
                self.rows[i].insert(j, value)
            };
        }
    }

    /// Adds a b to an entry and to its mirror image.
    pub fn add_product(&mut self, graph: &mut Graph, (i, j): (usize, usize), a: Expr, b: Expr) {
        let value = graph.mul_add(a, b, self.get(i, j));
        graph.spend(4);
        self.set(i, j, value);
    }

    pub fn row(&self, i: usize) -> SparseRow {
        self.rows[i].iter().map(|(&j, &entry)| (j, entry)).collect()
    }

    /// Clears a variable's row and column.
    pub fn clear(&mut self, i: usize) {
        for j in std::mem::take(&mut self.rows[i]).into_keys() {
            self.rows[j].remove(&i);
        }
    }

    /// The places and values of the entries on and above the diagonal.
    pub fn upper(&self) -> (Vec<(usize, usize)>, Vec<Expr>) {
        let rows = self.rows.iter().enumerate();
        rows.flat_map(|(i, row)| row.range(i..).map(move |(&j, &entry)| ((i, j), entry))).unzip()
    }

    /// The matrix with these entries on and above its diagonal.
    pub fn from_upper(size: usize, places: &[(usize, usize)], values: &[Expr]) -> Self {
        let mut matrix = Self::zero(size);
        places.iter().zip(values).for_each(|(&(i, j), &value)| matrix.set(i, j, value));
        matrix
    }

    /// Every entry, by rows.
    pub fn dense(&self) -> Vec<Expr> {
        (0..self.size()).flat_map(|i| (0..self.size()).map(move |j| self.get(i, j))).collect()
    }
}
