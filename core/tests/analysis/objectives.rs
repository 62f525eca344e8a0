//! What is found within steps: sections, objectives, and the searches built on them.

use std::f64::consts::{PI, TAU};

use leastaction::analysis::{Direction, Optimize, Poincare, Sweep};
use leastaction::prelude::*;

use crate::{Slope, Spring, assert_near, assert_refused};

model! {
    struct Hills {
        param p[3] = 0;
        require p[0] < 3 || p[0] > 4;
        state s = 0;
        der(s) = sum(i in 0..3, (p[i] - 0.7)^2 - 10 * cos(2 * pi * (p[i] - 0.7)));
        output near = p[0]^2 + p[1]^2;
        output far = (p[0] - 2)^2 + p[1]^2;
    }
}

fn crossings(series: &str, value: f64, direction: Direction, until: f64) -> Vec<f64> {
    let section = Poincare::new(&Spring::default()).section(series, value).direction(direction);
    section.until(until).unwrap().orbits()[0].times().to_vec()
}

#[test]
fn crossings_are_chosen_by_direction_in_time() {
    let quarter = PI / 4.0;
    assert_near(&crossings("x", 0.0, Direction::Up, 6.0), &[3.0 * quarter, 7.0 * quarter], 1e-8);
    assert_near(
        &crossings("x", 0.0, Direction::NegativeMomentum, 6.0),
        &[quarter, 5.0 * quarter],
        1e-8,
    );
    assert_near(&crossings("x", 0.0, Direction::Up, -6.0), &[-quarter, -5.0 * quarter], 1e-8);
    assert_near(&crossings("x_dot", 0.0, Direction::Both, 4.0), &[PI / 2.0, PI], 1e-8);
}

#[test]
fn no_crossing_is_lost_within_a_step_and_no_jump_counts() {
    let turns =
        |count: i32, rate: f64| Vec::from_iter((1..=count).map(|k| TAU * f64::from(k) / rate));
    assert_near(&crossings("ripple", 0.0, Direction::Up, 10.0), &turns(318, 200.0), 1e-10);
    assert_near(&crossings("folded", 0.0, Direction::Both, 10.0), &turns(7, 5.0), 1e-10);
    assert_eq!(crossings("x", -1.0 + 1e-6, Direction::Both, 2.0).len(), 2);
}

#[test]
fn an_event_is_a_section() {
    let ball = Slope { tilt: 0.0, ..Slope::default() };
    let section = Poincare::new(&ball).event("ground").until(1.0).unwrap();
    let (orbit, fall) = (&section.orbits()[0], 0.2_f64.sqrt());
    assert_near(orbit.times(), &[fall, 2.0 * fall], 1e-9);
    assert_near(orbit.series("y_dot").unwrap(), &[5.0 * fall, 2.5 * fall], 1e-8);
    assert_refused(Poincare::new(&ball).event("grund").until(1.0), "did you mean `ground`");
}

#[test]
fn statistics_are_as_accurate_as_the_run() {
    let sweep = |objective: &str| {
        let sweep = Sweep::new(&Spring::default()).over("k", 1.0..=4.0).points(2).report(objective);
        sweep.method(Dop853::new(1e-11)).until(4.0).unwrap().values().to_vec()
    };
    let each = |formula: fn(f64) -> f64| [1.0, 2.0].map(formula);
    assert_near(&sweep("min(x)"), &[-1.0, -1.0], 1e-9);
    assert_near(&sweep("max(x_dot)"), &[-(4_f64.sin()), 2.0], 1e-9);
    assert_near(&sweep("mean(x)"), &each(|w| (4.0 * w).sin() / (4.0 * w)), 1e-9);
    assert_near(&sweep("rms(x)"), &each(|w| (0.5 + (8.0 * w).sin() / (16.0 * w)).sqrt()), 1e-9);
    assert_near(&sweep("mean(size)")[..1], &[(2.0 - 4_f64.sin()) / 4.0], 1e-9);
    assert_near(&sweep("max(folded)"), &[PI, PI], 1e-9);
}

#[test]
fn a_sweep_keeps_its_order_and_marks_failed_runs() {
    let sweep = Sweep::new(&Spring::default()).over("k", -6.0..=4.0).over("x", 1.0..=3.0).points(3);
    let landscape = sweep.report("x").until(1.0).unwrap();
    assert!(landscape.values()[..3].iter().all(|value| value.is_nan()));
    let wanted = [1_f64.cosh(), 2_f64.cos()].map(|unit| [unit, 2.0 * unit, 3.0 * unit]);
    assert_near(&landscape.values()[3..], &wanted.concat(), 1e-8);
    assert_eq!(landscape.failed(), 3);
    let hopeless = Sweep::new(&Spring::default()).over("k", -9.0..=-8.0).report("x");
    assert_refused(hopeless.until(1.0), "requires");
}

#[test]
fn the_deepest_of_a_thousand_valleys_is_found_among_failed_runs() {
    let found =
        Optimize::new(&Hills::default()).over("p", -5.0..=5.0).minimize("s").until(1.0).unwrap();
    assert_near(found.best().inputs(), &[0.7; 3], 1e-7);
    assert_near(found.best().objectives(), &[-30.0], 1e-9);
    assert!(found.first_failure().is_some());
}

#[test]
fn an_optimum_may_lie_on_a_bound() {
    let search = Optimize::new(&Hills::default()).over("p[0]", -2.0..=1.0).over("p[1]", -1.0..=2.0);
    let found = search.minimize("far").until(1.0).unwrap();
    assert_near(found.best().inputs(), &[1.0, 0.0], 1e-7);
}

#[test]
fn the_front_is_the_segment_between_two_optima_for_any_threads() {
    let [found, again] = [1, 3].map(|threads| {
        let search =
            Optimize::new(&Hills::default()).over("p[0]", -1.0..=2.5).over("p[1]", -1.0..=1.0);
        search.minimize("near").minimize("far").threads(threads).until(1.0).unwrap()
    });
    assert_eq!(found.front(), again.front());
    let along: Vec<f64> = found.front().iter().map(|design| design.inputs()[0]).collect();
    assert_near(&[along[0], along[along.len() - 1]], &[0.0, 2.0], 1e-6);
    assert!(along.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.1));
    let length = |costs: &[f64]| costs[0].sqrt() + costs[1].sqrt();
    assert!(found.front().iter().all(|design| length(design.objectives()) < 2.03));
}
