//! A robot from its URDF.

leastaction::model! {
    /// An arm of three joints that is read from a URDF, and falls unless its motors hold it.
    pub struct RobotArm {
        /// The torque of the motor at the waist, the shoulder and the elbow, in N m.
        #[slider(-15, 15)]
        param motor[3] = 0;
        /// Gravity, in m/s².
        #[slider(0, 25)]
        param g = 9.81;

        use arm = urdf("robot_arm.urdf");
        gravity [0, 0, -g];
        force motor[0] on arm.waist;
        force motor[1] on arm.shoulder;
        force motor[2] on arm.elbow;

        /// The position of the tool, in m.
        output tool = arm.tool.position;
    }
}
