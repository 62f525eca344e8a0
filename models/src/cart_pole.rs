//! A pole balanced by feedback.

leastaction::model! {
    /// A uniform pole on a cart, kept upright by linear feedback through a motor that lags.
    pub struct CartPole {
        /// The mass of the cart, in kg.
        #[slider(0.2, 5)]
        param cart = 1;
        /// The mass of the pole, in kg.
        #[slider(0.05, 2)]
        param pole = 0.3;
        /// Half the length of the pole, in m.
        #[slider(0.1, 1.5)]
        param l = 0.6;
        /// Gravity, in m/s².
        #[slider(0, 25)]
        param g = 9.81;
        /// Whether the controller is on.
        #[toggle]
        param control = 1;
        /// The force asked for each unit of `x`, `phi`, `x_dot` and `phi_dot`.
        #[slider(0, 80)]
        param gain[4] = [2, 40, 4, 11];
        /// The greatest force that the motor gives, in N.
        #[slider(1, 100)]
        param strength = 30;
        /// The motor's time constant, in s.
        #[slider(0.005, 0.2)]
        param lag = 0.02;
        require cart > 0;
        require pole > 0;
        require l > 0;
        require strength > 0;
        require lag > 0;

        /// The position of the cart.
        coord x = 0;
        /// The pole's angle, clockwise from upright.
        coord phi: angle = 0.2;
        /// The motor's force on the cart.
        state push = 0;

        let demand = control * dot(gain, [x, sin(phi), der(x), der(phi)]);
        der(push) = (strength * tanh(demand / strength) - push) / lag;

        let hinge = [x, 0];
        let half = l * [sin(phi), cos(phi)];
        let centre = hinge + half;
        mass cart at hinge;
        body pole at centre, angle -phi, inertia pole * l^2 / 3;
        gravity [0, -g];
        force push on x;

        draw line([-1.5, -0.2], [1.5, -0.2]), color "gray";
        fn corner(k) = hinge + [0.32 * cos((k + 1/2) * pi / 2), 0.13 * sin((k + 1/2) * pi / 2)];
        for k in 0..4 {
            draw line(corner(k), corner((k + 1) % 4)), color "royalblue";
        }
        draw circle(hinge + [-0.14, -0.14], 0.06), color "gray";
        draw circle(hinge + [0.14, -0.14], 0.06), color "gray";
        draw rod(hinge, hinge + 2 * half);
    }
}
