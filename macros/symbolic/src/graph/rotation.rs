//! A rotation matrix whose entries are symbols.
//!
//! It has no three coordinates that serve everywhere. In their place stand three *quasi-coordinates* θ,
//! which are small turns about its own axes: δR = R [δθ]×. No expression holds them, yet any can be
//! differentiated by them, and their rates are the angular velocity ω.

use super::{Expr, Graph, Level};
use crate::Number;

/// The symbols of a rotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rotation {
    /// R, by rows.
    pub matrix: [[Expr; 3]; 3],
    /// θ.
    pub turns: [Expr; 3],
    /// ω, in its own axes.
    pub spin: [Expr; 3],
}

impl Rotation {
    /// The row and the column of an entry.
    pub fn place_of(&self, symbol: Expr) -> Option<(usize, usize)> {
        let place = symbol.index().checked_sub(self.matrix[0][0].index())?;
        (place < 9).then_some((place / 3, place % 3))
    }

    /// ∂Rᵢⱼ/∂θ for the two turns that move that entry, from δRᵢⱼ = Rᵢₖ δθₗ − Rᵢₗ δθₖ.
    pub(crate) fn slopes(&self, (i, j): (usize, usize)) -> [(Expr, Expr); 2] {
        let (k, l) = ((j + 1) % 3, (j + 2) % 3);
        [(self.turns[l], self.matrix[i][k]), (self.turns[k], -self.matrix[i][l])]
    }

    /// The value of an entry where the turns have these values, which are read as the quaternion (1, θ/2).
    pub(crate) fn value((i, j): (usize, usize), turns: [f64; 3]) -> f64 {
        let v = turns.map(|turn| turn / 2.0);
        let square = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
        let rest = match (3 + j - i) % 3 {
            0 => 1.0 - square,
            1 => -2.0 * v[(j + 1) % 3],
            _ => 2.0 * v[(i + 1) % 3],
        };
        (2.0 * v[i] * v[j] + rest) / (1.0 + square)
    }
}

impl Graph {
    /// A new rotation. `name` gives each symbol its name, from a suffix and its subscripts.
    pub fn rotation(&mut self, name: impl Fn(&str, &[usize]) -> String) -> Rotation {
        let mut symbol = |suffix, at: &[usize]| self.symbol(name(suffix, at), Level::Varying);
        let matrix = [0, 1, 2].map(|i| [0, 1, 2].map(|j| symbol("", &[i, j])));
        let [turns, spin] = ["_turn", "_omega"].map(|end| [0, 1, 2].map(|i| symbol(end, &[i])));
        let rotation = Rotation { matrix, turns, spin };
        self.rotations.push(rotation);
        turns.into_iter().zip(spin).for_each(|(turn, rate)| self.set_rate(turn, rate));
        for &entry in matrix.as_flattened() {
            let rate = self.directional(&[entry], |x| Some(spin[turns.binary_search(&x).ok()?]))[0];
            self.set_rate(entry, rate);
        }
        rotation
    }

    /// The rotation of which this symbol is an entry, a turn or a component of ω.
    pub fn rotation_of(&self, symbol: Expr) -> Option<&Rotation> {
        let after = self.rotations.partition_point(|each| each.matrix[0][0].0 <= symbol.0);
        self.rotations[..after].last().filter(|rotation| symbol.0 <= rotation.spin[2].0)
    }

    /// The rotation of which this symbol is an entry, with its row and column.
    pub fn entry(&self, symbol: Expr) -> Option<(Rotation, (usize, usize))> {
        let rotation = self.rotation_of(symbol)?;
        Some((*rotation, rotation.place_of(symbol)?))
    }

    /// The symbols that `roots` read, with the turns of each rotation in place of its entries.
    pub fn variables_in(&mut self, roots: &[Expr]) -> Vec<Expr> {
        let turns = |graph: &Self, x| graph.entry(x).map_or(vec![x], |of| of.0.turns.into());
        let mut symbols =
            Vec::from_iter(self.symbols_in(roots).iter().flat_map(|&x| turns(self, x)));
        symbols.sort_unstable();
        symbols.dedup();
        symbols
    }

    /// R = 1 + 2 (w skew(v) + skew(v)²) / |q|², for the quaternion q = (w, v). It is a rotation whatever |q| is.
    pub fn matrix_of_quaternion(&mut self, quaternion: [Expr; 4]) -> [[Expr; 3]; 3] {
        let [w, v @ ..] = quaternion;
        let (square, two) = (self.dot(&quaternion, &quaternion), self.integer(2));
        let factor = self.div(two, square);
        let scaled = v.map(|x| self.mul(x, factor));
        let mut matrix = [[Expr::ZERO; 3]; 3];
        for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            let across = self.dot(&[v[j], v[k]], &[scaled[j], scaled[k]]);
            matrix[i][i] = self.sub(Expr::ONE, across);
            matrix[j][k] = self.dot(&[v[j], -w], &[scaled[k], scaled[i]]);
            matrix[k][j] = self.dot(&[v[j], w], &[scaled[k], scaled[i]]);
        }
        matrix
    }

    /// A multiple of the quaternion of a rotation, by Shepperd's method (*Journal of Guidance and
    /// Control* 1, 1978): the entries give 4 q qᵀ, and the row with the largest diagonal is taken.
    pub fn quaternion_of_matrix(&mut self, r: [[Expr; 3]; 3]) -> [Expr; 4] {
        let mut outer = [[Expr::ZERO; 4]; 4];
        outer[0][0] = self.sum([Expr::ONE, r[0][0], r[1][1], r[2][2]]);
        for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            outer[i + 1][i + 1] = self.sum([Expr::ONE, r[i][i], -r[j][j], -r[k][k]]);
            let (skew, symmetric) = (self.sub(r[k][j], r[j][k]), self.add(r[k][j], r[j][k]));
            [outer[0][i + 1], outer[i + 1][0]] = [skew; 2];
            [outer[j + 1][k + 1], outer[k + 1][j + 1]] = [symmetric; 2];
        }
        // The diagonal adds up to 4, so the first entry that is 1 or more is large enough.
        (0..3).rev().fold(outer[3], |later, i| {
            let excess = self.sub(outer[i][i], Expr::ONE);
            [0, 1, 2, 3]
                .map(|j| self.branch(super::Test::NonNegative, excess, outer[i][j], later[j]))
        })
    }

    /// q̇ = ½ q ⊗ (0, ω), for ω in the rotation's own axes.
    pub fn quaternion_rate(&mut self, [w, x, y, z]: [Expr; 4], spin: [Expr; 3]) -> [Expr; 4] {
        [[-x, -y, -z], [w, -z, y], [z, w, -x], [-y, x, w]].map(|row| {
            let twice = self.dot(&row, &spin);
            self.scale(Number::ratio(1, 2), twice)
        })
    }
}
