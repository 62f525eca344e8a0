//! The Whipple bicycle, with the benchmark parameters of Meijaard, Papadopoulos, Ruina and Schwab,
//! Proc. R. Soc. A 463 (2007). Here z points up, so their heights and products of inertia change sign.

leastaction::model! {
    /// A bicycle with a rigid rider, which keeps itself upright between 4.29 and 6.02 m/s.
    pub struct Bicycle {
        /// The starting speed, in m/s.
        #[slider(0, 10)]
        param speed = 4.6;
        /// The starting rate of lean, in rad/s.
        #[slider(-1, 1)]
        param nudge = 0.5;
        /// The torque on the handlebars, in N m.
        #[slider(-0.5, 0.5)]
        param steering = 0;
        /// How far the front wheel touches the ground behind the steering axis, in m.
        #[slider(0, 0.15)]
        param trail = 0.08;
        /// Gravity, in m/s².
        #[slider(1, 25)]
        param g = 9.81;
        const WHEELBASE = 1.02, RAKE = 18 * deg, REAR = 0.3, FRONT = 0.35;

        /// Where the rear wheel touches the ground, in m.
        coord x ~ 0, y ~ 0;
        /// The heading of the rear frame.
        coord yaw: angle ~ 0;
        /// The lean of the rear frame, to the right.
        coord lean;
        /// The pitch of the rear frame, nose down.
        coord pitch ~ 0;
        /// The angle of the handlebars, to the left.
        coord steer;
        /// The angle through which each wheel has rolled.
        coord rear: angle, front: angle ~ 0;
        init der(rear) = speed / REAR, der(lean) = nudge;

        // A point is named by where it lies when the bicycle stands straight, from the rear contact.
        let plane = rot_z(yaw) * rot_x(lean);
        let frame = plane * rot_y(pitch);
        let fork = frame * rot_y(-RAKE) * rot_z(steer) * rot_y(RAKE);
        let rear_hub = [x, y, 0] + plane * [0, 0, REAR];
        fn on_frame(ahead, up) = rear_hub + frame * [ahead, 0, up - REAR];
        fn on_fork(ahead, up) = on_frame(WHEELBASE + trail, 0) + fork * [ahead - WHEELBASE - trail, 0, up];
        let front_hub = on_fork(WHEELBASE, FRONT);
        let rear_wheel = plane * rot_y(rear);
        let front_wheel = fork * rot_y(front);

        body 2 at rear_hub, rotation rear_wheel, inertia [0.0603, 0.12, 0.0603];
        body 85 at on_frame(0.3, 0.9), rotation frame, inertia [[9.2, 0, -2.4], [0, 11, 0], [-2.4, 0, 2.8]];
        body 4 at on_fork(0.9, 0.7), rotation fork,
            inertia [[0.05892, 0, 0.00756], [0, 0.06, 0], [0.00756, 0, 0.00708]];
        body 3 at front_hub, rotation front_wheel, inertia [0.1405, 0.28, 0.1405];
        gravity [0, 0, -g];
        force steering on steer;

        // Each wheel rolls on its lowest point without slipping.
        let axle = fork * [0, 1, 0];
        let spoke = FRONT * (axle[2] * axle - [0, 0, 1]) / sqrt(1 - axle[2]^2);
        let slip = der(front_hub) + cross(angular_velocity(front_wheel), spoke);
        constraint (front_hub + spoke)[2] = 0;
        constraint [slip[0], slip[1]] = [0, 0];
        constraint der([x, y]) = REAR * der(rear) * [cos(yaw), sin(yaw)];
        when fallen: abs(lean) >= 60 * deg || abs(steer) >= 80 * deg { stop; }

        draw cylinder(rear_hub, rear_wheel * rot_x(90 * deg), REAR, 0.03), color "gray";
        draw cylinder(front_hub, front_wheel * rot_x(90 * deg), FRONT, 0.03), color "gray";
        draw box(on_frame(0.3, 1), frame, [0.2, 0.36, 0.6]), color "royalblue";
        draw rod(rear_hub, on_frame(0.3, 0.7));
        draw rod(on_frame(0.3, 0.7), on_fork(0.86, 0.75));
        draw rod(front_hub, on_fork(0.78, 1));
        draw rod(on_fork(0.78, 1) - 0.25 * axle, on_fork(0.78, 1) + 0.25 * axle);
    }
}
