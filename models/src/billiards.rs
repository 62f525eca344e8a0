//! Three balls on a table without pockets.

leastaction::model! {
    /// One shot at carom billiards: three discs on a table of 80 by 50, until they all but rest.
    pub struct Billiards {
        /// The cue ball's starting speed.
        #[slider(0, 10)]
        param speed = 3;
        /// The cue ball's starting direction, in rad.
        #[slider(-pi, pi)]
        param direction = 0;
        /// The radius of a ball.
        #[slider(0.6, 4)]
        param radius = 1.4;
        /// The mass of a ball.
        #[slider(1, 10)]
        param m = 5;
        /// The restitution between balls.
        #[slider(0, 1)]
        param restitution = 1;
        /// The share of its velocity that a ball keeps at a cushion.
        #[slider(0.1, 1)]
        param cushion = 0.6;
        /// The rate of the rolling drag.
        #[slider(0, 0.03)]
        param drag = 0.0075;
        /// The kinetic energy under which the shot is over.
        #[slider(0, 5)]
        param still = 0.5;
        require radius > 0;
        require m > 0;
        require 0 <= restitution <= 1;
        require 0 < cushion <= 1;
        require drag >= 0;

        const LENGTH = 40, WIDTH = 25;
        /// The positions along the table, of the white, the red and the yellow ball.
        coord x[3] = [-20, 10, 20];
        /// The positions across the table.
        coord y[3] = [0, 1, -5];
        init der(x[0]) = speed * cos(direction);
        init der(y[0]) = speed * sin(direction);

        for i in 0..3 {
            let ball[i] = [x[i], y[i]];
            require abs(x[i]) <= LENGTH - radius && abs(y[i]) <= WIDTH - radius;
            force -m * drag * der(ball[i]) at ball[i];
            for j in 0..i {
                contact hit[j][i]: norm(ball[i] - ball[j]) >= 2 * radius, restitution restitution;
            }
            // Testing the velocity too catches a ball that is struck while it lies on a cushion.
            when end_cushion[i]: abs(x[i]) >= LENGTH - radius && x[i] * der(x[i]) > 0 {
                der(x[i]) = -cushion * der(x[i]);
                der(y[i]) = cushion * der(y[i]);
            }
            when side_cushion[i]: abs(y[i]) >= WIDTH - radius && y[i] * der(y[i]) > 0 {
                der(x[i]) = cushion * der(x[i]);
                der(y[i]) = -cushion * der(y[i]);
            }
        }
        mass m at ball[0], color "ivory";
        mass m at ball[1], color "crimson";
        mass m at ball[2], color "gold";
        when rest: energy < still { stop; }

        draw circle(ball[0], radius), color "ivory";
        draw circle(ball[1], radius), color "crimson";
        draw circle(ball[2], radius), color "gold";
        let corner = [[-LENGTH, -WIDTH], [LENGTH, -WIDTH], [LENGTH, WIDTH], [-LENGTH, WIDTH]];
        for k in 0..4 {
            draw line(corner[k], corner[(k + 1) % 4]), color "seagreen";
        }
    }
}
