//! A free body in space, under feedback.

leastaction::model! {
    /// A quadrotor that is let go at a tilt, rights itself and flies back to the origin.
    pub struct Quadrotor {
        /// The mass, in kg.
        #[slider(0.3, 3)]
        param m = 0.8;
        /// The distance from the centre to each rotor, in m.
        #[slider(0.1, 0.4)]
        param arm = 0.2;
        /// A rotor's torque for each unit of its thrust, in m.
        #[slider(0.005, 0.05)]
        param drag = 0.02;
        /// The starting tilt, in rad.
        #[slider(0, 3)]
        param tilt = 1;
        /// What is added to each rotor's thrust, in N.
        #[slider(-1, 1)]
        param thrust[4] = 0;
        /// Whether feedback acts. Without it each rotor bears a quarter of the weight.
        #[toggle]
        param control = 1;
        /// Gravity, in m/s².
        #[slider(1, 25)]
        param g = 9.81;
        require m > 0;
        require arm > 0;
        require drag > 0;

        /// The position of the centre, in m.
        coord p[3];
        /// The attitude.
        coord R: rotation = rot([1, 2, 0], tilt);

        let moment = m * arm^2 / 4;
        body m at p, rotation R, inertia [moment, moment, 2 * moment];
        gravity [0, 0, -g];

        // The outer loop asks for an acceleration, and the inner one turns the rotors towards it.
        let up = R * [0, 0, 1];
        let wanted = [0, 0, g] - 4 * p - 3 * der(p);
        let error = cross(up, wanted) / g + cross(R * [1, 0, 0], [1, 0, 0])[2] * up / 20;
        let couple = moment * transpose(R) * (150 * error - 20 * angular_velocity(R));
        for i in 0..4 {
            let outwards = rot_z(i * 90 * deg) * [1, 0, 0];
            let sense = 1 - 2 * (i % 2);
            let steered = m * dot(wanted, up) / 4 + cross(outwards, couple)[2] / (-2 * arm)
                + sense * couple[2] / (4 * drag);
            /// Each rotor's thrust, in N.
            output lift[i] = max(0, thrust[i] + if control { steered } else { m * g / 4 });
            let hub = p + arm * R * outwards;
            force lift[i] * up at hub;
            torque sense * drag * lift[i] * up on R;
            draw rod(p + 0.26 * arm * R * outwards, hub);
            draw cylinder(hub + 0.08 * arm * up, R, 0.45 * arm, 0.03 * arm), color "silver";
        }
        draw box(p, R, arm * [0.5, 0.5, 0.25]), color "crimson";
    }
}
