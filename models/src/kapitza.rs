//! A pendulum that shaking holds upright.

leastaction::model! {
    /// Kapitza's pendulum: its pivot is shaken up and down, and it stands if a² w² > 2 g l.
    pub struct Kapitza {
        /// The mass of the bob, in kg.
        #[slider(0.1, 5)]
        param m = 1;
        /// The length of the rod, in m.
        #[slider(0.05, 0.5)]
        param l = 0.2;
        /// The amplitude of the shaking, in m.
        #[slider(0, 0.05)]
        param a = 0.02;
        /// The frequency of the shaking, in rad/s.
        #[slider(0, 300)]
        param w = 150;
        /// Gravity, in m/s².
        #[slider(0, 25)]
        param g = 9.81;
        /// The damping at the pivot, in N m s.
        #[slider(0, 0.1)]
        param c = 0;
        require m > 0;
        require l > 0;
        require c >= 0;

        /// The angle from upright.
        coord theta: angle = 0.3;

        let pivot = [0, a * cos(w * t)];
        let bob = pivot + l * [sin(theta), cos(theta)];
        mass m at bob;
        gravity [0, -g];
        dissipation c * der(theta)^2 / 2;

        draw line([0, -a], [0, a]), color "gray";
        draw rod(pivot, bob);
    }
}
