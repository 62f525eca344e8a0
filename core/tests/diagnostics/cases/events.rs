leastaction::model! {
    struct Model {
        param e = 1;
        coord x, y;
        mass 1 at [x, y];
        when x == 0 { stop; }
        when y { e = 0; mass 1 at [x, y]; }
        every x { y = 0; }
        contact y >= 0 && x >= 0, restitution -1;
        contact der(x) >= 0, restitution 1;
        force if touching(floor) { delay(x, y) } else { 0 } on x;
        if x > 0 { force 1 on x; }
        x = 1;
        stop;
    }
}

fn main() {}
