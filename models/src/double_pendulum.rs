//! One pendulum hung from another.

leastaction::model! {
    /// Two point masses on massless rods: the simplest mechanism that is chaotic.
    pub struct DoublePendulum {
        /// The upper mass, in kg.
        #[slider(0.1, 5)]
        param m1 = 1;
        /// The lower mass, in kg.
        #[slider(0.1, 5)]
        param m2 = 1;
        /// The length of the upper rod, in m.
        #[slider(0.1, 2)]
        param l1 = 1;
        /// The length of the lower rod, in m.
        #[slider(0.1, 2)]
        param l2 = 1;
        /// Gravity, in m/s².
        #[slider(0, 25)]
        param g = 9.81;
        require m1 > 0;
        require m2 > 0;
        require l1 > 0;
        require l2 > 0;

        /// The upper rod's angle from the downward vertical.
        coord a: angle = 120 * deg;
        /// The lower rod's angle from the downward vertical.
        coord b: angle = 0;

        let p1 = l1 * [sin(a), -cos(a)];
        let p2 = p1 + l2 * [sin(b), -cos(b)];
        mass m1 at p1;
        mass m2 at p2;
        gravity [0, -g];
        draw rod([0, 0], p1);
        draw rod(p1, p2);
    }
}
