leastaction::model! {
    struct Model {
        const N = 3;
        param n = 2;
        coord q[N];
        for i in 0..N {
            let p[i] = [q[i], 0];
            mass 1 at p[i];
            potential (q[i + 1] - q[i])^2;
        }
        potential p[3][0] + q[1/2] + q[n] + n[0];
    }
}

fn main() {}
