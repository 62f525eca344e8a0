//! A rigid body that spins on a fixed point.

leastaction::model! {
    /// A symmetric top on a fixed point, which precesses and nods under gravity.
    pub struct HeavyTop {
        /// The mass, in kg.
        #[slider(0.1, 2)]
        param m = 0.5;
        /// The distance from the point to the centre of mass, in m.
        #[slider(0.02, 0.3)]
        param l = 0.1;
        /// The moment of inertia across the axis, about the centre of mass, in kg m².
        #[slider(0.002, 0.01)]
        param transverse = 0.002;
        /// The moment of inertia about the axis, in kg m².
        #[slider(0.0005, 0.004)]
        param axial = 0.003;
        /// The starting rate of spin, in rad/s.
        #[slider(10, 200)]
        param spin = 60;
        /// Gravity, in m/s².
        #[slider(0, 25)]
        param g = 9.81;
        require m > 0;
        require transverse > 0;
        require axial > 0;

        /// The angle of precession, about the vertical.
        coord phi: angle = 0;
        /// The angle between the axis and the vertical. At 0 the mass matrix is singular.
        coord theta = 0.6;
        /// The angle of spin, about the axis.
        coord psi: angle = 0;
        init der(psi) = spin;

        let R = rot_z(phi) * rot_x(theta) * rot_z(psi);
        let centre = R * [0, 0, l];
        body m at centre, rotation R, inertia [transverse, transverse, axial];
        gravity [0, 0, -g];

        /// The angular velocity about the axis, which is constant.
        output axial_rate = der(psi) + der(phi) * cos(theta);

        // A cone under a flywheel, which has the radius of a disc of this inertia.
        fn rim(k) = centre + R * rot_z(k * 20 * deg) * [sqrt(2 * axial / m), 0, 0];
        draw rod([0, 0, 0], 1.6 * centre);
        for k in 0..18 {
            draw line(rim(k), rim(k + 1)), color "darkorange";
        }
        for k in 0..6 {
            draw rod(centre, rim(3 * k)), color "darkorange";
            draw line([0, 0, 0], rim(3 * k)), color "gray";
        }
    }
}
