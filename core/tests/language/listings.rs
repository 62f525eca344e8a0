//! What a model says of itself.

use std::fmt::Write;

use leastaction::{AnyModel, model};

model! {
    struct Pendulum {
        param m = 1, l = 0.5, g = 9.81, c = 0.1;
        coord theta: angle = 1;
        state heat;
        discrete swings;
        let bob = l * [sin(theta), -cos(theta)];
        mass m at bob;
        gravity [0, -g];
        dissipation c * der(theta)^2 / 2;
        der(heat) = c * der(theta)^2;
        when theta >= 0 { swings += 1; }
        output speed = norm(der(bob)), drop = start(bob[1]) - bob[1];
    }
}

#[test]
fn the_generated_rust() {
    insta::assert_snapshot!(AnyModel::new(&Pendulum::default()).equations().unwrap().rust());
}

#[test]
fn what_each_quantity_reads() {
    let equations = AnyModel::new(&Pendulum::default()).equations().unwrap();
    let mut text = String::new();
    for (name, reads) in equations.dependencies() {
        writeln!(text, "{name} <- [{}]", reads.join(", ")).unwrap();
    }
    insta::assert_snapshot!(text);
}
