//! The tennis-racket effect.

leastaction::model! {
    /// A brick that is spun about its middle axis, and flips over again and again.
    pub struct Tumbler {
        /// The length of each side, in m.
        #[slider(0.02, 0.5)]
        param sides[3] = [0.3, 0.18, 0.06];
        /// The starting rate of spin about the second axis, in rad/s.
        #[slider(1, 20)]
        param spin = 6;
        /// The starting rate of spin about the first axis, in rad/s.
        #[slider(0, 2)]
        param wobble = 0.05;
        require sides > 0;

        /// The attitude.
        coord R: rotation;
        init angular_velocity(R) = [wobble, spin, 0];

        fn moment(j, k) = (sides[j]^2 + sides[k]^2) / 12;
        body 1 at [0, 0, 0], rotation R, inertia [moment(1, 2), moment(2, 0), moment(0, 1)];

        /// The part of the second axis that lies along its starting direction.
        output upright = R[1][1];

        draw box([0, 0, 0], R, sides), color "darkorange";
        draw sphere(R * [0, 0.6 * sides[1], 0], 0.1 * sides[1]), color "royalblue";
    }
}
