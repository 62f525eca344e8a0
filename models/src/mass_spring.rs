//! The damped oscillator, beside its exact solution.

leastaction::model! {
    /// A mass on a damped spring: m ü = −c (u − rest) − μ u̇.
    ///
    /// It also reports the exact solution, so that a method's error can be seen.
    pub struct MassSpring {
        /// The mass.
        #[slider(1, 10)]
        param m = 5;
        /// The stiffness.
        #[slider(1, 20)]
        param c = 5;
        /// The damping. It is critical at √(4 m c).
        #[slider(0, 25)]
        param mu = 0;
        /// The position at which the spring is slack.
        #[slider(-1, 1)]
        param rest = 0;
        require m > 0;
        require c > 0;
        require mu >= 0;

        /// The position of the mass.
        coord u = 1;

        let block = [u, 0];
        mass m at block;
        potential c * (u - rest)^2 / 2;
        dissipation mu * der(u)^2 / 2;

        let elapsed = t - start(t);
        let decay = mu / (2 * m);
        let excess = c / m - decay^2;
        let w = sqrt(abs(excess));
        let offset = start(u) - rest;
        let drift = start(der(u)) + decay * offset;
        let ringing = offset * cos(w * elapsed) + drift * sin(w * elapsed) / w;
        // The exponentials are multiplied out, since cosh alone would overflow in a long run.
        let creep = (exp((w - decay) * elapsed) + exp(-(w + decay) * elapsed)) / 2;

        /// The exact solution.
        output exact = rest + if excess > 0 {
            exp(-decay * elapsed) * ringing
        } else if excess < 0 {
            creep * (offset + drift * tanh(w * elapsed) / w)
        } else {
            exp(-decay * elapsed) * (offset + drift * elapsed)
        };
        /// The computed position less the exact one.
        output error = u - exact;

        draw line([-2.5, 0.6], [-2.5, -0.25]), color "gray";
        draw line([-2.5, -0.25], [1.5, -0.25]), color "gray";
        fn corner(k) = block + sqrt(1/8) * [cos((k + 1/2) * pi / 2), sin((k + 1/2) * pi / 2)];
        for k in 0..4 {
            draw line(corner(k), corner((k + 1) % 4)), color "royalblue";
        }
        draw spring([-2.5, 0], block - [0.25, 0]);
    }
}
