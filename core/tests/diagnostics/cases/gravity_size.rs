leastaction::model! {
    struct Model {
        coord y;
        mass 1 at [y];
        gravity [0, -9.81];
    }
}

fn main() {}
