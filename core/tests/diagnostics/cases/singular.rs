leastaction::model! {
    struct Model {
        coord a, b, c;
        mass 1 at [a + b, c];
    }
}

fn main() {}
