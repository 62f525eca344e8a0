//! The coefficients of Radau IIA (Hairer and Wanner II, §IV.5 and §IV.8), computed with mpmath.

use std::array::from_fn;

use nalgebra::DMatrix;

/// Where within a step the polynomial is checked: in the widest gap between the nodes.
pub(super) const PROBE: f64 = 0.42;

/// A method with `S` stages.
#[derive(Clone, Copy)]
pub(super) struct Tableau<const S: usize> {
    /// The zeros of Pₛ(2c − 1) − Pₛ₋₁(2c − 1).
    pub nodes: [f64; S],
    /// A.
    pub matrix: [[f64; S]; S],
    /// Those of A⁻¹: the real one γ, then α and β of each pair α ± iβ.
    pub eigenvalues: [f64; S],
    /// T, with T⁻¹ A⁻¹ T = Λ made of γ and the blocks [[α, −β], [β, α]].
    pub eigenvectors: [[f64; S]; S],
}

/// What follows from a [`Tableau`]. Each row weighs the stages' changes from the start of the step.
pub(super) struct Weights<const S: usize> {
    /// T⁻¹ A⁻¹, which splits Newton's equations into one system for each eigenvalue.
    pub split: [[f64; S]; S],
    /// The collocation polynomial's coefficients of θ, θ², …
    pub powers: [[f64; S]; S],
    /// Its coefficients of θ − 1, (θ − 1)², …
    pub ahead: [[f64; S]; S],
    /// Its change and its slope at [`PROBE`].
    pub probe: [[f64; S]; 2],
    /// The coefficients of θ, θ², … in the polynomial with slope γ at 0 and slope 0 at each node.
    pub bubble: Vec<f64>,
}

/// In powers of θ − `origin`, the polynomial with these zeros that is 1 at `unit`.
fn with_zeros(zeros: impl Iterator<Item = f64>, unit: f64, origin: f64) -> Vec<f64> {
    zeros.fold(vec![1.0], |factor, zero| {
        let term = |k: usize| factor.get(k).copied().unwrap_or(0.0);
        let product = |k: usize| k.checked_sub(1).map_or(0.0, term) + (origin - zero) * term(k);
        (0..=factor.len()).map(|k| product(k) / (unit - zero)).collect()
    })
}

impl<const S: usize> Tableau<S> {
    pub fn weights(&self) -> Weights<S> {
        let about = |origin| -> [Vec<f64>; S] {
            from_fn(|j| {
                let others = self.nodes.into_iter().filter(|&node| node != self.nodes[j]);
                with_zeros(others.chain([0.0]), self.nodes[j], origin)
            })
        };
        let (start, probe, end) = (about(0.0), about(PROBE), about(1.0));
        let [a, t] =
            [self.matrix, self.eigenvectors].map(|m| DMatrix::from_fn(S, S, |i, j| m[i][j]));
        let split = (a * t).try_inverse().expect("A and T are regular");
        let slope = with_zeros(self.nodes.into_iter(), 0.0, 0.0);
        Weights {
            split: from_fn(|i| from_fn(|j| split[(i, j)])),
            powers: from_fn(|k| from_fn(|j| start[j][k + 1])),
            ahead: from_fn(|k| from_fn(|j| end[j][k + 1])),
            probe: from_fn(|k| from_fn(|j| probe[j][k])),
            bubble: (0..=S).map(|k| self.eigenvalues[0] * slope[k] / (k + 1) as f64).collect(),
        }
    }
}

/// Order 5.
pub(super) const THREE_STAGES: Tableau<3> = Tableau {
    nodes: [0.1550510257216822, 0.6449489742783178, 1.0],
    matrix: [
        [0.1968154772236604, -0.06553542585019839, 0.02377097434822015],
        [0.3944243147390873, 0.2920734116652285, -0.04154875212599793],
        [0.37640306270046725, 0.5124858261884216, 0.1111111111111111],
    ],
    eigenvalues: [3.637834252744496, 2.6810828736277523, 3.0504301992474105],
    eigenvectors: [
        [0.09443876248897524, -0.1412552950209542, -0.030029194105147424],
        [0.2502131229653333, 0.20412935229379994, 0.3829421127572619],
        [1.0, 1.0, 0.0],
    ],
};

/// Order 9.
pub(super) const FIVE_STAGES: Tableau<5> = Tableau {
    nodes: [0.05710419611451768, 0.2768430136381238, 0.5835904323689168, 0.8602401356562195, 1.0],
    matrix: [
        [
            0.07299886431790333,
            -0.02673533110794557,
            0.018676929763984353,
            -0.01287910609330644,
            0.005042839233882015,
        ],
        [
            0.15377523147918246,
            0.14621486784749352,
            -0.03644456890512809,
            0.02123306311930472,
            -0.007935579902728777,
        ],
        [
            0.14006304568480987,
            0.29896712949128346,
            0.16758507013524895,
            -0.03396910168661774,
            0.010944288744192253,
        ],
        [
            0.14489430810953477,
            0.2765000687601592,
            0.32579792291042103,
            0.12875675325490976,
            -0.015708917378805327,
        ],
        [0.14371356079122594, 0.28135601514946207, 0.31182652297574126, 0.22310390108357075, 0.04],
    ],
    eigenvalues: [
        6.2867047517292765,
        5.70095329867179,
        3.2102656003085497,
        3.655694325463572,
        6.543736899360077,
    ],
    eigenvectors: [
        [
            0.013576867344947943,
            -0.011478515255229515,
            -0.01401985889287541,
            -0.010242047817908826,
            0.04767387729029572,
        ],
        [
            0.0016179004017190875,
            -0.007668830749180163,
            0.024708578426518527,
            0.05017286451737106,
            -0.09433181918161143,
        ],
        [
            0.07915785334744721,
            0.01939846399882895,
            0.08180035370375117,
            -0.23053953404341795,
            0.1027030453801259,
        ],
        [
            0.41225608268046143,
            0.40760117128019907,
            0.19968242788680252,
            0.37789390224886127,
            0.46674413033249434,
        ],
        [1.0, 1.0, 0.0, 1.0, 0.0],
    ],
};
