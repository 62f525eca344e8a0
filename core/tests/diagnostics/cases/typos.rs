leastaction::model! {
    struct Model {
        param length = 1, stiffness = 2;
        coord x;
        mass 1 at [lenght * sine(x)];
        potential stifness * x^2 + log(x) + x_dot + later + drag;
        let later = 1;
        fn unused(a) = a * lenth;
    }
}

fn main() {}
