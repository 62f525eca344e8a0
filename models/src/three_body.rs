//! Three masses under their own gravity.

leastaction::model! {
    /// Three gravitating masses in a plane, started on the figure-eight orbit of period 6.3259.
    ///
    /// The orbit is Moore's (1993), with the starting values that Simó computed for Chenciner and
    /// Montgomery (2000).
    pub struct ThreeBody {
        /// The masses.
        #[slider(0.1, 3)]
        param m[3] = 1;
        /// The constant of gravitation.
        #[slider(0.1, 3)]
        param G = 1;

        /// The positions along the figure eight.
        coord x[3] = 0.97000436 * [1, -1, 0];
        /// The positions across it.
        coord y[3] = -0.24308753 * [1, -1, 0];
        init der(x) = 0.93240737 * [1/2, 1/2, -1];
        init der(y) = 0.86473146 * [1/2, 1/2, -1];

        for i in 0..3 {
            require m[i] > 0;
            let p[i] = [x[i], y[i]];
            potential -G * m[i] * sum(j in 0..i, m[j] / norm(p[i] - p[j]));
        }
        mass m[0] at p[0], color "crimson";
        mass m[1] at p[1], color "royalblue";
        mass m[2] at p[2], color "goldenrod";

        /// The angular momentum about the origin, which is constant.
        output angular_momentum = sum(i in 0..3, m[i] * cross(p[i], der(p[i])));
    }
}
