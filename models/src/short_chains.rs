//! Chains of pendulums, in the sizes that are compiled from the model language.

macro_rules! chain {
    ($(#[$doc:meta])* $name:ident, $links:literal) => {
        leastaction::model! {
            $(#[$doc])*
            pub struct $name {
                const N = $links;
                /// The masses, from the top, in kg.
                #[slider(0.1, 5)]
                param m[N] = 1;
                /// The lengths of the rods, in m.
                #[slider(0.1, 2)]
                param l[N] = 1;
                /// Gravity, in m/s².
                #[slider(0, 25)]
                param g = 9.81;

                /// Each rod's angle from the downward vertical.
                coord theta[N]: angle = 90 * deg;

                for i in 0..N {
                    require m[i] > 0;
                    require l[i] > 0;
                    let pivot = if i == 0 { [0, 0] } else { p[i - 1] };
                    let p[i] = pivot + l[i] * [sin(theta[i]), -cos(theta[i])];
                    mass m[i] at p[i];
                    draw rod(pivot, p[i]);
                }
                gravity [0, -g];
            }
        }
    };
}

chain! {
    /// Three point masses on massless rods, released horizontally.
    Chain3, 3
}
chain! {
    /// Four point masses on massless rods, released horizontally.
    Chain4, 4
}
chain! {
    /// Five point masses on massless rods, released horizontally.
    Chain5, 5
}
chain! {
    /// Ten point masses on massless rods, released horizontally.
    Chain10, 10
}
