//! Four operations on one signal.

leastaction::model! {
    /// A sine wave with its derivative, its integral, a smoothed copy and a delayed copy.
    pub struct Signals {
        /// The mean of the input.
        #[slider(0, 100)]
        param level = 50;
        /// The amplitude of the input.
        #[slider(0, 50)]
        param swing = 25;
        /// The share of its last value that the smoothed copy keeps at each unit step.
        #[slider(0.01, 0.99)]
        param a = 0.5;
        /// The time by which the delayed copy trails the input.
        #[slider(1, 100)]
        param lag = 1;
        require 0 <= a <= 1;
        require lag > 0;

        /// The input.
        output s = level + swing * sin(t / 10);
        /// The input's rate of change.
        output derivative = der(s);

        /// The area under the input, since the start.
        state integral = 0;
        der(integral) = s;

        /// The input after exponential smoothing.
        discrete smoothed = s;
        every sample: 1 { smoothed = (1 - a) * s + a * smoothed; }

        /// The input as it was `lag` ago.
        output delayed = delay(s, lag);

        // Three bars, each with a marker on top.
        let input = [20, s];
        let smooth = [45, smoothed];
        let late = [70, delayed];
        fn bar(top, k) = [[top[0] - 8, 0], top - [8, 0], top + [8, 0], [top[0] + 8, 0]][k % 4];
        for k in 0..4 { draw line(bar(input, k), bar(input, k + 1)), color "royalblue"; }
        for k in 0..4 { draw line(bar(smooth, k), bar(smooth, k + 1)), color "seagreen"; }
        for k in 0..4 { draw line(bar(late, k), bar(late, k + 1)), color "crimson"; }
        draw circle(input, 1.5), color "royalblue";
        draw circle(smooth, 1.5), color "seagreen";
        draw circle(late, 1.5), color "crimson";
    }
}
