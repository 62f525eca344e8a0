//! A pendulum that is free to leave its plane.

leastaction::model! {
    /// A bob on a rod that swings in every direction, so that its orbit precesses.
    ///
    /// Its coordinates fail on the vertical axis, where the mass matrix is singular.
    pub struct SphericalPendulum {
        /// The mass of the bob, in kg.
        #[slider(0.1, 5)]
        param m = 1;
        /// The length of the rod, in m.
        #[slider(0.1, 2)]
        param l = 1;
        /// Gravity, in m/s².
        #[slider(0, 25)]
        param g = 9.81;
        /// The starting rate of turn about the vertical, in rad/s.
        #[slider(0.2, 6)]
        param swirl = 1.5;
        require m > 0;
        require l > 0;

        /// The angle from the downward vertical.
        coord theta = 1;
        /// The angle about the vertical.
        coord phi: angle = 0;
        init der(phi) = swirl;

        let bob = l * [sin(theta) * cos(phi), sin(theta) * sin(phi), -cos(theta)];
        mass m at bob;
        gravity [0, 0, -g];

        /// The angular momentum about the vertical, which is constant.
        output angular_momentum = m * cross(bob, der(bob))[2];
        draw rod([0, 0, 0], bob);
    }
}
