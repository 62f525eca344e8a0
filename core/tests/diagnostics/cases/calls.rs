leastaction::model! {
    struct Model {
        coord x;
        mass 1 at [x];
        fn height(p) = p[1];
        potential height(x) + height([x, x], 1) + atan2(x) + x(1);
        draw sprng([0], [x]);
    }
}

fn main() {}
