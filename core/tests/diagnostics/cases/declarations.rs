leastaction::model! {
    struct Model {
        param l = 1, twice = 2 * l, bare, guess ~ 1;
        const N = l, ZERO = 0;
        #[slider(2, 1)]
        param m[ZERO] = 1;
        #[silder(0, 1)]
        param c = 1;
        coord x = 1;
        require ZERO > 0;
        potential x / ZERO;
    }
}

fn main() {}
