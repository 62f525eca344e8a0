leastaction::model! {
    struct Mistyped {
        coord a, b;
        body 1 at [a, 0, 0], rotation [[cos(a), sin(a), 0], [sin(a), cos(a), 0], [0, 0, 1]], inertia [1, 1, 1];
        body 1 at [b, 0, 0], rotation rot_x(b), inertia [[2, 1, 0], [0, 2, 0], [0, 0, 2]];
        body 1 at [0, 0, 0], rotation rot_z(a) * rot_x(b), inertia [1, 1, 3];
    }
}

fn main() {}
