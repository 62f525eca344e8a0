//! The damped pendulum, balanced on its end.

leastaction::model! {
    /// A damped pendulum that falls from near upright: m l² θ̈ + c θ̇ − m g l sin θ = 0.
    ///
    /// It ends at +180° or at −180°, which are one position.
    pub struct InvertedPendulum {
        /// The mass of the bob, in kg.
        #[slider(0.1, 5)]
        param m = 1;
        /// The length of the rod, in m.
        #[slider(0.1, 2)]
        param l = 0.5;
        /// Gravity, in m/s².
        #[slider(0, 25)]
        param g = 9.81;
        /// The damping at the pivot, in N m s. It is critical at 2 m l² √(g/l).
        #[slider(0, 2.5)]
        param c = 0.15;
        require m > 0;
        require l > 0;
        require c >= 0;

        /// The angle from upright.
        coord theta: angle = 10 * deg;

        let bob = l * [sin(theta), cos(theta)];
        mass m at bob;
        gravity [0, -g];
        dissipation c * der(theta)^2 / 2;
        draw rod([0, 0], bob);
    }
}
