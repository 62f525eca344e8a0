leastaction::model! {
    struct Model {
        param m = 1, k = 2
        coord x = 90deg;
        coords y;
        mass m (x, y);
        potential k * x**2;
        potential x.sin();
        force if x > 0 { 1 } on x;
        constraint x >= 0;
        der(der(x)) = -x;
        contact x >= 0;
        output z = (x, y);
        output w = undeclared;
    }
}

fn main() {}
