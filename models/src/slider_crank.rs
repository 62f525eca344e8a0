//! A linkage with a closed loop.

leastaction::model! {
    /// A flywheel that drives a slider through a connecting rod.
    ///
    /// Only the crank's start is given. The rod and the slider are assembled from guesses.
    pub struct SliderCrank {
        /// The radius of the crank, in m.
        #[slider(0.1, 0.5)]
        param r = 0.3;
        /// The length of the rod, in m.
        #[slider(0.6, 2)]
        param l = 1;
        /// The flywheel's moment of inertia, in kg m².
        #[slider(0.05, 2)]
        param flywheel = 0.3;
        /// The mass of the rod, in kg.
        #[slider(0, 5)]
        param rod_mass = 0.5;
        /// The mass of the slider, in kg.
        #[slider(0, 10)]
        param slider_mass = 2;
        /// The crank's starting speed, in rad/s.
        #[slider(-20, 20)]
        param speed = 5;
        /// The torque on the crank, in N m.
        #[slider(-2, 2)]
        param torque = 0;
        /// The viscous friction on the slider, in N s/m.
        #[slider(0, 10)]
        param friction = 0;
        /// Gravity, in m/s².
        #[slider(0, 25)]
        param g = 9.81;
        require 0 < r < l;
        require flywheel > 0;
        require rod_mass >= 0;
        require slider_mass >= 0;
        require friction >= 0;

        /// The crank's angle from the slider's line.
        coord crank: angle = 1;
        /// The rod's angle from the slider's line.
        coord rod ~ 0;
        /// The slider's distance from the axle.
        coord x ~ l;
        init der(crank) = speed;

        let axle = [0, 0];
        let pin = r * [cos(crank), sin(crank)];
        let link = l * [cos(rod), sin(rod)];
        let middle = pin + link / 2;
        let slider = [x, 0];
        body 0 at axle, angle crank, inertia flywheel;
        body rod_mass at middle, angle rod, inertia rod_mass * l^2 / 12;
        mass slider_mass at slider;
        gravity [0, -g];
        force torque on crank;
        dissipation friction * der(x)^2 / 2;
        constraint wrist: slider = pin + link;

        /// The rod's force on the slider.
        output thrust = reaction(wrist);

        draw circle(axle, r), color "gray";
        draw line([l - r, 0], [l + r, 0]), color "gray";
        draw rod(axle, pin);
        draw rod(pin, slider);
    }
}
