use leastaction::analysis::{Linearization, Modes, Stability};
use leastaction::prelude::*;

use crate::{Bob, Lagging, Slope, Spring, assert_near, assert_refused, with};

model! {
    /// A charge on a spring in a magnetic field, with a force and a friction that may be added.
    struct Charge {
        param field = 3, k = 4, push = 0, dry = 0;
        coord x = 1, y = 2;
        lagrangian (der(x)^2 + der(y)^2 - k * (x^2 + y^2)) / 2 + field * x * der(y) + push * x;
        force -dry * sign(der(x)) on x;
    }
}

model! {
    struct Rod {
        coord q: angle = 0;
        lagrangian der(q)^2 / 2 + 4 * cos(q);
    }
}

model! {
    struct Chain {
        coord q[5]: angle = 0.2;
        for i in 0..5 {
            let p[i] = sum(k in 0..=i, [sin(q[k]), -cos(q[k])]);
            mass 1 at p[i];
        }
        gravity [0, -1];
    }
}

model! {
    /// Predators and prey that are counted in any units, and a tank that fills from empty.
    struct Pond {
        param few = 1, many = 1;
        state prey = 0.8 * many, predators = 1.3 * few, level = 0;
        der(prey) = prey * (0.9 - 0.7 * predators / few);
        der(predators) = predators * (0.3 * prey / many - 0.4);
        der(level) = prey - 2 * level;
    }
}

model! {
    /// A seesaw in balance but for rounding, with a quartic spring and a linear one beside it.
    struct Seesaw {
        param m = 0.1, l = 3, other = 0.3;
        coord a: angle = 0.4;
        coord x = 0.1, y = 0.1;
        kinetic (der(a)^2 + der(x)^2 + der(y)^2) / 2;
        potential (m * l - other) * cos(a) + x^4 + 2 * y^2;
    }
}

#[test]
fn the_squared_frequencies_of_a_chain_are_the_roots_of_a_laguerre_polynomial() {
    let small = Modes::new(&Chain::default()).find().unwrap();
    assert_near(small.equilibrium().state(), &[0.0; 10], 1e-15);
    let laguerre =
        |x: f64| [-1.0, 25.0, -200.0, 600.0, -600.0, 120.0].iter().fold(0.0, |sum, c| sum * x + c);
    assert_near(
        &Vec::from_iter(small.frequencies().iter().map(|w| laguerre(w * w))),
        &[0.0; 5],
        1e-8,
    );
    let level = Modes::new(&with(&Chain::default(), &[("q", std::f64::consts::FRAC_PI_2)])).find();
    assert_near(
        &Vec::from_iter(level.unwrap().equilibrium().state().iter().map(|q| q.sin())),
        &[0.0; 10],
        1e-13,
    );
}

#[test]
fn first_order_variables_have_units_of_their_own() {
    for (few, many) in [(1.0, 1.0), (1e-9, 1e11), (1e11, 1e-9)] {
        let small = Modes::new(&Pond { few, many }).find().unwrap();
        let &[prey, predators, level] = small.equilibrium().state() else {
            panic!("there are three")
        };
        assert_near(
            &[prey / many, predators / few, level / many],
            &[4.0 / 3.0, 9.0 / 7.0, 2.0 / 3.0],
            1e-13,
        );
        assert_near(&eigenvalues(&small), &[-2.0, 0.0, 0.0, -0.6, 0.0, 0.6], 1e-13);
        assert_eq!(small.stability(), Stability::Neutral);
    }
}

#[test]
fn a_stiffness_that_is_all_rounding_is_zero() {
    let small = Modes::new(&Seesaw::default()).find().unwrap();
    assert_near(small.frequencies(), &[0.0, 0.0, 2.0], 1e-12);
    assert_eq!(small.stability(), Stability::Neutral);
}

fn eigenvalues(small: &Linearization) -> Vec<f64> {
    small.eigenvalues().iter().flat_map(|each| [each.re, each.im]).collect()
}

#[test]
fn damping_moves_the_eigenvalues_and_not_the_frequencies() {
    let small = Modes::new(&Spring { k: 25.0, c: 6.0, drive: 0.0 }).find().unwrap();
    assert_near(&eigenvalues(&small), &[-3.0, -4.0, -3.0, 4.0], 1e-12);
    assert_near(small.frequencies(), &[5.0], 1e-12);
    assert_eq!(small.stability(), Stability::Stable);
}

#[test]
fn the_nearest_equilibrium_is_found_whether_stable_or_not() {
    let from = |angle: f64| Modes::new(&with(&Rod::default(), &[("q", angle)])).find().unwrap();
    assert_near(from(1.5).equilibrium().state(), &[0.0, 0.0], 1e-14);
    assert_near(from(2.0).equilibrium().state(), &[std::f64::consts::PI, 0.0], 1e-14);
    assert_near(&eigenvalues(&from(2.0)), &[-2.0, 0.0, 2.0, 0.0], 1e-12);
    assert!(from(2.0).stability() == Stability::Unstable && from(2.0).frequencies().is_empty());
    assert!(from(std::f64::consts::FRAC_PI_2).equilibrium().state()[0].sin().abs() < 1e-14);
}

#[test]
fn a_constraint_adds_no_mode() {
    let small = Modes::new(&Bob::default()).find().unwrap();
    assert_near(small.equilibrium().state(), &[0.0, -2.0, 0.0, 0.0], 1e-12);
    assert_near(&eigenvalues(&small), &[0.0, -2.0, 0.0, 2.0], 1e-12);
    assert_near(&small.shapes().concat(), &[3_f64.sqrt().recip(), 0.0], 1e-12);
    let damped = Modes::new(&Bob { c: 5.0, ..Bob::default() }).find().unwrap();
    assert_near(&eigenvalues(&damped), &[-4.0, 0.0, -1.0, 0.0], 1e-12);
}

#[test]
fn a_loaded_contact_is_a_constraint() {
    // Along the slope the mass is 2 (1 + tilt²), and the weight pulls with 20 tilt.
    let small = Modes::new(&Slope { tilt: 0.5, k: 10.0, drag: 0.0, e: 0.5 }).find().unwrap();
    assert_near(small.equilibrium().state(), &[-1.0, -0.5, 0.0, 0.0], 1e-10);
    assert_near(small.frequencies(), &[2.0], 1e-10);
}

#[test]
fn gyroscopic_forces_split_the_frequencies() {
    let small = Modes::new(&Charge::default()).find().unwrap();
    assert_near(small.frequencies(), &[1.0, 4.0], 1e-12);
    assert!(small.shapes().is_empty() && small.stability() == Stability::Neutral);
    let free = Modes::new(&Charge { k: 0.0, field: 0.0, ..Charge::default() }).find().unwrap();
    assert_near(free.frequencies(), &[0.0, 0.0], 0.0);
}

#[test]
fn what_has_no_small_motions_is_refused() {
    assert_refused(Modes::new(&Spring { drive: 1.0, ..Spring::default() }).find(), "with time");
    assert_refused(Modes::new(&Lagging::default()).find(), "delay");
    assert_refused(
        Modes::new(&Charge { k: 0.0, push: 1.0, ..Charge::default() }).find(),
        "no equilibrium",
    );
    assert_refused(Modes::new(&Charge { dry: 0.1, ..Charge::default() }).find(), "no derivative");
}
