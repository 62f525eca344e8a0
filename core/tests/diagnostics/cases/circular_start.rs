leastaction::model! {
    struct Model {
        coord x, y = x;
        init x = y + 1;
        mass 1 at [x, y];
    }
}

fn main() {}
