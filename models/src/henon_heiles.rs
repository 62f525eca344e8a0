//! The motion of a star in the plane through a galaxy's axis.

leastaction::model! {
    /// The Hénon–Heiles potential: orderly at an energy of 1/12, and mostly chaotic near 1/6.
    ///
    /// It starts at an energy of 1/8, on a chaotic orbit. Above 1/6 the star can escape.
    pub struct HenonHeiles {
        /// The strength of the cubic coupling.
        #[slider(0, 1.1)]
        param lambda = 1;
        require lambda >= 0;

        /// The first coordinate.
        coord x = 0;
        /// The second coordinate.
        coord y = -0.15;
        init der(x) = sqrt(0.22525);

        let star = [x, y];
        mass 1 at star;
        potential (x^2 + y^2) / 2 + lambda * (x^2 * y - y^3 / 3);

        // With the coupling at 1, the contour of the escape energy is this triangle.
        fn corner(k) = [sin(k * 120 * deg), cos(k * 120 * deg)];
        for k in 0..3 {
            draw line(corner(k), corner(k + 1)), color "gray";
        }
    }
}
