leastaction::model! {
    struct Model {
        param k[3] = [1, 2];
        coord x, y;
        let p = [x, y];
        mass 1 at p + [0, 0, x];
        mass 1 at [x, y, 0, 0];
        potential p;
        potential p * p + dot(p, [1, 2, 3]);
        force rot_z(x) * p at p;
        force [1, 0, 0] at p;
        constraint p = [1, 2, 3];
        output odd = if x > 0 { p } else { 1 };
    }
}

fn main() {}
