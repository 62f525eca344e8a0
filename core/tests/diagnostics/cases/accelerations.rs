leastaction::model! {
    struct Model {
        coord x, y;
        mass 1 at [x, der(y)];
        constraint rod: x^2 + y^2 = 1;
        force -2 * der(der(x)) on x;
        force 0.3 * reaction(rod) on y;
        output jerk = der(der(der(x)));
        output pull = reaction(rood);
    }
}

fn main() {}
