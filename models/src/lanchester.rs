//! Two armies that wear each other down.

leastaction::model! {
    /// Lanchester's square law: each army loses in proportion to the other's size, until one is gone.
    pub struct Lanchester {
        /// The losses that one soldier of the first army inflicts in unit time.
        #[slider(0, 0.02)]
        param k1 = 0.01;
        /// The losses that one soldier of the second army inflicts in unit time.
        #[slider(0, 0.02)]
        param k2 = 0.01;
        /// The starting size of the first army.
        #[slider(0, 500)]
        param size1 = 100;
        /// The starting size of the second army.
        #[slider(0, 500)]
        param size2 = 60;
        require k1 >= 0;
        require k2 >= 0;
        require size1 >= 0;
        require size2 >= 0;

        /// The size of the first army.
        state e1 = size1;
        /// The size of the second army.
        state e2 = size2;

        der(e1) = -k2 * e2;
        der(e2) = -k1 * e1;
        when defeat: e1 <= 0 || e2 <= 0 { stop; }

        /// A constant of the battle, which is positive if the first army wins.
        output advantage = k1 * e1^2 - k2 * e2^2;

        // Two discs that face each other, each with an area in proportion to its army.
        fn radius(army) = sqrt(max(army, 0));
        draw circle([-1 - radius(e1), 0], radius(e1)), color "royalblue";
        draw circle([1 + radius(e2), 0], radius(e2)), color "crimson";
    }
}
