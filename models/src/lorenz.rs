//! A model of convection with a strange attractor.

leastaction::model! {
    /// Lorenz's three equations of convection, on their strange attractor.
    pub struct Lorenz {
        /// The Prandtl number.
        #[slider(1, 20)]
        param sigma = 10;
        /// The Rayleigh number, over that at which convection begins.
        #[slider(0, 100)]
        param rho = 28;
        /// The shape factor of a convection roll.
        #[slider(0.5, 5)]
        param beta = 8/3;
        require sigma > 0;
        require beta > 0;

        /// The speed of the roll.
        state x = 1;
        /// The difference in temperature between the rising and the sinking fluid.
        state y = 1;
        /// The departure of the vertical temperature profile from a straight line.
        state z = 20;

        der(x) = sigma * (y - x);
        der(y) = x * (rho - z) - y;
        der(z) = x * y - beta * z;

        draw circle([x, y, z], 0.6);
    }
}
