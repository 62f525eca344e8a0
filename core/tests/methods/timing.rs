//! Backward time, output times and stepping by hand.

use leastaction::prelude::*;

use crate::models::{Polar, polar_error};
use crate::{allowance, assert_near, every_method};

fn polar(method: Method) -> Simulation<Polar> {
    Simulation::new(&Polar::default()).method(method)
}

#[test]
fn every_method_runs_in_both_directions() {
    for method in every_method() {
        for until in [2.0, -2.0] {
            let path = polar(method).every(0.3).until(until).unwrap();
            assert_eq!((path.times().len(), path.times()[7]), (8, until));
            for (&time, state) in path.times().iter().zip(path.states()) {
                assert_near(polar_error(time, state), 0.0, allowance(method), (method, time));
            }
        }
    }
}

#[test]
fn output_times_are_exact_and_change_no_step() {
    for method in every_method() {
        let (plain, dense) = (polar(method).until(2.0), polar(method).every(0.001).until(2.0));
        let (plain, dense) = (plain.unwrap(), dense.unwrap());
        assert_eq!((dense.steps(), dense.last()), (plain.steps(), plain.last()), "{method:?}");
        assert_eq!(plain.times().len() as u64, plain.steps() + 1);
        assert!(plain.evaluations() > plain.steps());
        assert_eq!(dense.times().len(), 2001);
        for (k, &time) in dense.times().iter().enumerate() {
            assert_near(time, k as f64 / 1000.0, f64::EPSILON * time, method);
        }
    }
}

#[test]
fn stepping_by_hand_takes_the_same_steps() {
    for method in every_method() {
        let path = polar(method).until(2.0).unwrap();
        let mut stepper = polar(method).stepper(2.0).unwrap();
        for (row, pair) in path.times().windows(2).enumerate() {
            assert!(stepper.step().unwrap());
            assert_eq!((stepper.time(), stepper.state()), (pair[1], path.state(row + 1)));
            let middle = pair[0].midpoint(pair[1]);
            let error = polar_error(middle, stepper.interpolate(middle).unwrap());
            assert_near(error, 0.0, allowance(method), (method, middle));
        }
        assert!(!stepper.step().unwrap());
        assert!(stepper.interpolate(0.0).is_err_and(|error| error.is_bad_input()));
    }
}

#[test]
fn a_state_changed_by_hand_is_taken_up() {
    for method in every_method() {
        let mut stepper = polar(method).stepper(f64::INFINITY).unwrap();
        stepper.advance_to(0.77).unwrap();
        let mut state = stepper.state();
        (state.r_dot, state.phi_dot) = (-state.r_dot, -state.phi_dot);
        stepper.set_state(&state).unwrap();
        stepper.advance_to(1.54).unwrap();
        assert_near(stepper.state().r, 1.0, allowance(method), method);
        assert_near(stepper.state().phi, 0.0, allowance(method), method);
    }
}

#[test]
fn substeps_divide_a_frame() {
    let framed = polar(Rk4::new(0.25).substeps(8)).every(0.25).until(2.0).unwrap();
    assert_eq!(framed.steps(), 64);
    assert_eq!(framed.last(), polar(Rk4::new(0.25 / 8.0)).until(2.0).unwrap().last());
}

model! {
    struct Decay {
        param lifetime = 1;
        state x = 1;
        der(x) = -x / lifetime;
    }
}

#[test]
fn the_unit_of_time_does_not_matter() {
    for method in every_method().filter(|method| method.scheme().is_adaptive()) {
        for lifetime in [1e-30, 1e30] {
            let path = Simulation::new(&Decay { lifetime }).method(method).until(2.0 * lifetime);
            let path = path.unwrap();
            assert_near(path.last().x, (-2.0_f64).exp(), 1e-9, (method, lifetime));
            assert!(path.steps() < 200, "{method:?} took {} steps", path.steps());
        }
    }
}

#[test]
fn either_tolerance_may_be_zero() {
    for method in every_method().filter(|method| method.scheme().is_adaptive()) {
        for method in [method.rtol(0.0), method.atol(0.0)] {
            assert_near(
                polar_error(2.0, polar(method).until(2.0).unwrap().last()),
                0.0,
                1e-8,
                method,
            );
        }
    }
}

#[test]
fn a_run_ends_on_a_clock_that_is_as_coarse_as_its_steps() {
    for from in [3e13, 1e14, 3e14, 1e15] {
        for method in every_method().filter(|method| method.fixed_step().is_none()) {
            let path = polar(method).from(from).until(from + 10.0).unwrap();
            assert_eq!(path.times().last(), Some(&(from + 10.0)), "{method:?}");
        }
    }
}

#[test]
fn a_run_with_no_end_and_no_budget_is_not_given_up() {
    let method = Method::new(Scheme::Euler).step(1e-5).max_steps(u64::MAX);
    let mut stepper = polar(method).stepper(f64::INFINITY).unwrap();
    assert!((0..140_000).all(|_| stepper.step().unwrap()));
}
