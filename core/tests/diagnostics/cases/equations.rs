leastaction::model! {
    struct Model {
        param k = 1;
        coord x;
        state r, f[2];
        discrete n;
        mass 1 at [x];
        der(f[0]) = k;
        der(f[0]) = 2 * k;
        der(x) = 1;
        der(n) = 1;
        init der(r) = 1;
        init k = 2;
    }
}

fn main() {}
