//! Generated code in a module that forbids lints, where it can neither raise nor allow them.

#![forbid(dead_code, non_snake_case, unused_imports, unused_mut, unused_variables, deprecated)]

use crate::assert_close;

leastaction::model! {
    struct Capitals {
        param M = 2, K = 8;
        coord X = 1;
        mass M at [X];
        potential K * X^2 / 2;
    }
}

leastaction::model! {
    struct Bare {
        output clock = t;
    }
}

#[test]
fn a_model_builds_where_lints_are_forbidden() {
    let model = Capitals::default();
    assert_close(model.forcing(0.0, &model.start()).as_slice(), &[-8.0], 0.0);
    crate::assert_starts(&Bare::default(), &[("clock", &[0.0])]);
}
