// The code that uses a mistaken model adds no errors of its own.
use leastaction::prelude::*;

model! {
    struct Spring {
        param k[2] = 1;
        coord x = 1;
        mass 1 at [x];
        potential k[0] * y^2;
    }
}

fn main() {
    let spring = Spring { k: [2.0, 3.0] };
    let start = SpringState { x_dot: 1.0, ..spring.start() };
    let _ = spring.mass_matrix(0.0, &start)[(0, 0)] + spring.energy(0.0, &start);
    let _ = Simulation::new(&Spring::default()).start(start).until(1.0);
}
