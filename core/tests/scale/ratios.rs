//! A lorry on a pebble.

use leastaction::prelude::*;

use crate::{assert_near, run};

model! {
    /// A load on two light blocks on the floor, one of which is held twice over, and a ball beside them.
    struct Load {
        param heavy = 1, lift = 0;
        coord low = 0, middle = 0.3, top = 1, ball = 1;
        mass 1.3 at [low];
        mass 0.7 at [middle];
        mass heavy at [top];
        mass 1 at [ball];
        gravity [-9.81];
        force lift * heavy * t on top;
        contact low >= 0, restitution 0.5;
        contact 3 * low >= 0, restitution 0.5;
        contact middle - low >= 0.3, restitution 0.5;
        contact top - middle >= 0.7, restitution 0.5;
        contact ball >= 0, restitution 1;
    }
}

#[test]
fn a_heavy_load_rests_on_light_blocks_until_it_is_lifted() {
    for heavy in [1e-9, 1.0, 1e7, 1e12, 1e16] {
        let path = run(&Load { heavy, lift: 0.0 }, Method::default(), 20.0);
        for state in path.states() {
            let off = [state.low, state.middle - 0.3, state.top - 1.0];
            assert!(off.iter().all(|off| off.abs() < 1e-10), "{heavy}: {state:?}");
        }
        assert!(path.events().iter().all(|event| event.name().contains("ball")), "{heavy}");
        // The lift matches the weight at t = 1.
        let end = run(&Load { heavy, lift: 9.81 }, Method::default(), 3.0).last();
        assert_near(end.top, 1.0 + 9.81 * 8.0 / 6.0, 1e-6, heavy);
        assert_near(end.middle, 0.3, 1e-10, heavy);
    }
}

model! {
    struct Stack {
        coord y[12];
        for i in 0..12 { init y[i] = 0.1 * i; mass 1 + i / 7 at [y[i]]; }
        gravity [-9.81];
        contact y[0] >= 0, restitution 0.9;
        for i in 1..12 { contact y[i] >= y[i - 1] + 0.1, restitution 0.9; }
        discrete ticks;
        every 0.7 { ticks = ticks + 1; }
    }
}

#[test]
fn a_stack_at_rest_has_no_impacts() {
    for method in [Method::default(), Dop853::new(1e-12), Rk4::new(0.1)] {
        let path = run(&Stack::default(), method, 5.0);
        assert_eq!(path.events().len(), 7, "{method:?}");
    }
}

model! {
    /// Two wheels that one light gear joins.
    struct Idler {
        param j = 1;
        coord a = 1, idler ~ 0, b ~ 0;
        kinetic (der(a)^2 + j * der(idler)^2 + 2 * der(b)^2) / 2;
        potential 3 * a^2 / 2;
        constraint idler = -4 * a;
        constraint idler = -4 * b;
    }
}

#[test]
fn a_light_gear_keeps_both_its_constraints() {
    for j in [0.0, 1e-20, 1e-12, 1e-3] {
        let path = run(&Idler { j }, Method::default(), 5.0);
        let expected = (5.0 * (3.0 / (3.0 + 16.0 * j)).sqrt()).cos();
        assert_near(path.last().b, expected, 1e-7, j);
        assert!(path.steps() < 100, "{j}: {}", path.steps());
    }
}
