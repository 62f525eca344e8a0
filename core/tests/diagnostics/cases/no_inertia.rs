leastaction::model! {
    struct Model {
        coord x, slide;
        mass 1 at [x];
        potential x^2 + slide^2;
        output mistake = elsewhere;
    }
}

fn main() {}
