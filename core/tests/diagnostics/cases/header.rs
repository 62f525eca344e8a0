leastaction::model! {
    coord x;
}

leastaction::model! {
    struct Generic<T> {}
}

leastaction::model! {
    struct Empty {}
}

fn main() {}
