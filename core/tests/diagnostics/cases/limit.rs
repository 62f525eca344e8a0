leastaction::model! {
    struct Model {
        coord x;
        mass 1 at [x];
        potential sum(i in 0..1_000_000_000, x^2);
    }
}

fn main() {}
