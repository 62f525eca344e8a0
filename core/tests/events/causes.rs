//! Failures give their cause and their remedies as data.

use leastaction::analysis::{Modes, Sweep};
use leastaction::prelude::*;
use leastaction::{Cause, Error, Remedy};

use super::failure;

model! {
    struct Ball {
        param e = 0.5, drop = 0, m = 1;
        coord y = 0.5;
        lagrangian m * (der(y)^2 / 2 - y);
        contact floor: y >= 0, restitution e;
        every 0.5 { y = y - drop; }
    }
}

#[test]
fn a_jump_through_a_contact_is_an_overlap() {
    let (time, cause) = failure(&Ball { drop: 2.0, ..Default::default() }, Dop853::new(1e-10), 2.0);
    let Cause::Overlap { contact, depth, .. } = cause else { panic!("{cause:?}") };
    assert_eq!((time, &*contact), (0.5, "floor"));
    assert!((depth - 1.625).abs() < 1e-9, "{depth}");
}

#[test]
fn a_negative_restitution_fails_at_the_first_impact() {
    let (time, cause) = failure(&Ball { e: -0.5, ..Default::default() }, Dop853::new(1e-10), 2.0);
    let Cause::Restitution { contact, value, .. } = cause else { panic!("{cause:?}") };
    assert!((time - 1.0).abs() < 1e-9 && contact == "floor" && value == -0.5, "{time}");
}

model! {
    struct Polar {
        coord r = 0, phi: angle = 0;
        mass 1 at r * [cos(phi), sin(phi)];
    }
}

#[test]
fn a_singular_mass_matrix_names_its_coordinate() {
    let (time, cause) = failure(&Polar::default(), Method::default(), 1.0);
    let Cause::SingularMassMatrix { coordinates, .. } = cause else { panic!("{cause:?}") };
    assert_eq!((time, coordinates), (0.0, vec!["phi".to_owned()]));
}

model! {
    struct Rod {
        discrete square = 1;
        coord x = 1, y = 0;
        mass 1 at [x, y];
        constraint rod: x^2 + y^2 = square;
        every 1 { square = -1; }
    }
}

#[test]
fn a_jump_to_an_impossible_constraint_loses_it() {
    let (time, cause) = failure(&Rod::default(), Method::default(), 2.0);
    let Cause::ConstraintLost { constraint, .. } = cause else { panic!("{cause:?}") };
    assert_eq!((time, &*constraint), (1.0, "rod"));
}

model! {
    struct Drift {
        state x = 0;
        der(x) = 1;
    }
}

#[test]
fn recording_every_step_has_a_limit() {
    let (time, cause) = failure(&Drift::default(), Euler::new(1.0), 2e7);
    assert!(matches!(cause, Cause::TooManyRows { rows: 10_000_001, .. }), "{cause:?}");
    assert_eq!((time, cause.remedies()[0]), (10_000_001.0, Remedy::ReportLessOften));
}

#[test]
fn remedies_pass_through_ensembles_and_sweeps_and_name_no_flag() {
    let (ball, short) = (Ball::default(), Rk4::new(0.01).max_steps(3));
    let lost = Ensemble::new(&ball).samples(20).method(short).until(1.0).unwrap_err();
    assert!(matches!(lost, Error::NoSurvivor { samples: 20, bad_input: false, .. }), "{lost}");
    let sweep = Sweep::new(&ball).over("e", 0.0..=1.0).report("y").method(short);
    let swept = sweep.until(1.0).unwrap_err();
    assert!(matches!(swept, Error::Inconclusive { .. }), "{swept}");
    for error in [lost, swept] {
        let message = error.to_string();
        assert_eq!(error.remedies()[0], Remedy::RaiseBudget);
        assert_eq!(message.matches("raise the budget").count(), 1, "{message}");
        assert!(!message.contains("--"), "{message}");
    }
}

#[test]
fn bad_input_is_told_from_a_search_that_fails() {
    let unknown = AnyModel::new(&Ball::default()).set("dorp", 1.0).unwrap_err();
    assert!(matches!(&unknown, Error::Unknown { likely: Some(name), .. } if name == "drop"));
    let stepless = Simulation::new(&Ball::default()).method(Method::new(Scheme::Rk4));
    let invalid = stepless.until(1.0).unwrap_err();
    assert!(matches!(invalid, Error::Invalid { .. }) && invalid.remedies() == [Remedy::FixStep]);
    let restless = Modes::new(&Drift::default()).find().unwrap_err();
    assert!(!restless.is_bad_input() && restless.remedies() == [Remedy::StartNearer], "{restless}");
}
