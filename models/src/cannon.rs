//! A shot with drag, which lands and slides.

leastaction::model! {
    /// A shot from a height, under linear drag. It lands without a bounce and slides to rest.
    pub struct Cannon {
        /// The angle of the barrel above the horizontal, in rad.
        #[slider(0, 1.5)]
        param phi = 0;
        /// The speed at the muzzle.
        #[slider(0.05, 1)]
        param v = 0.55;
        /// The height of the muzzle.
        #[slider(0, 50)]
        param height = 20;
        /// Gravity.
        #[slider(0.001, 0.01)]
        param g = 0.003;
        /// The rate of drag in the air.
        #[slider(0, 0.03)]
        param k = 0.005;
        /// The rate of drag on the ground.
        #[slider(0.005, 0.1)]
        param friction = 0.02;
        require height >= 0;
        require g > 0;
        require k >= 0;
        require friction >= 0;

        /// The distance from the cannon.
        coord x = 0;
        /// The height above the ground.
        coord y = height;
        init der(x) = v * cos(phi);
        init der(y) = v * sin(phi);

        let shot = [x, y];
        mass 1 at shot;
        gravity [0, -g];
        contact ground: y >= 0, restitution 0;
        force -(if touching(ground) { friction } else { k }) * der(shot) at shot;
        when rest: norm(der(shot)) < 1e-6 && touching(ground) { stop; }

        /// The distance covered in the air.
        state flight = 0;
        der(flight) = if touching(ground) { 0 } else { der(x) };

        let muzzle = [0, height];
        fn earth(k) = [[-8, 0], [90, 0], [90, -3], [-8, -3]][k % 4];
        fn tower(k) = [[-7, 0], [-1, 0], [-2, height - 1], [-6, height - 1]][k % 4];
        for k in 0..4 {
            draw line(earth(k), earth(k + 1)), color "seagreen";
        }
        for k in 0..4 {
            draw line(tower(k), tower(k + 1)), color "gray";
        }
        draw rod(muzzle - 5 * [cos(phi), sin(phi)], muzzle);
    }
}
