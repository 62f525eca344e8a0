leastaction::model! {
    struct Model {
        param energy = 1, t = 0, self = 2, m = 1, m = 2;
        coord x;
        let x_dot = der(x);
        mass m at [x];
        for i in 0..2 {
            param k = 1;
            let local = i;
            output height = x;
        }
        output m = local;
    }
}

fn main() {}
