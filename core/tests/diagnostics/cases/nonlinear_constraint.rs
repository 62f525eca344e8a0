leastaction::model! {
    struct Model {
        coord x, y;
        mass 1 at [x, y];
        constraint der(x)^2 + der(y)^2 = 1;
    }
}

fn main() {}
