leastaction::model! {
    struct Model {
        param L = 1;
        coord phi;
        state i;
        kinetic der(phi)^2 / 2;
        damping 2 * i on phi;
        L * der(i) = 1 - i;
    }
}

fn main() {}
