//! A pendulum whose rod is a spring.

leastaction::model! {
    /// A bob on a spring, which trades its energy between bouncing and swinging.
    ///
    /// With the defaults it bounces at twice the frequency of its swing, where the trade is fullest.
    pub struct SpringPendulum {
        /// The mass of the bob, in kg.
        #[slider(0.1, 2)]
        param m = 0.5;
        /// The stiffness, in N/m.
        #[slider(1, 100)]
        param k = 19.62;
        /// The length of the slack spring, in m.
        #[slider(0.2, 2)]
        param rest = 0.75;
        /// The damping along the spring, in N s/m.
        #[slider(0, 2)]
        param c = 0;
        /// Gravity, in m/s².
        #[slider(0, 25)]
        param g = 9.81;
        require m > 0;
        require k > 0;
        require rest >= 0;
        require c >= 0;

        /// The distance to the right of the pivot.
        coord x = 0.05;
        /// The height above the pivot.
        coord y = -1.25;

        let bob = [x, y];
        mass m at bob;
        gravity [0, -g];
        potential k * (norm(bob) - rest)^2 / 2;
        dissipation c * der(norm(bob))^2 / 2;

        /// The length of the spring.
        output length = norm(bob);
        draw spring([0, 0], bob);
    }
}
