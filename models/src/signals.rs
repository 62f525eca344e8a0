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

        draw line([0, 0], [80, 0]), color "gray";
        draw rod([20, 0], [20, s]), color "royalblue";
        draw rod([40, 0], [40, smoothed]), color "seagreen";
        draw rod([60, 0], [60, delayed]), color "crimson";
    }
}
