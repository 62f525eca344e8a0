use leastaction::analysis::Sensitivity;
use leastaction::prelude::*;

use crate::{Bob, Lagging, Slope, Spring, assert_near, assert_refused, with};

model! {
    /// A sampled controller, a one-sided spring, a preload, a kick and a stop.
    struct Busy {
        param h = 0.37, gain = 0.8, preload = 0.2, wall = 0.4, kick = 0.3, end = 4.1;
        coord x = 1 + gain / 4;
        state work = 0;
        discrete u = 0;
        der(work) = u * der(x) + start(x);
        lagrangian (der(x)^2 - x^2) / 2;
        force u - preload * sign(x) - (if x > wall { 1 } else { 0 }) on x;
        every h, from 0 { u = -gain * der(x) / 4; }
        when x < -0.1 { der(x) = der(x) - kick * t; }
        when t + x / 10 >= end { stop; }
    }
}

model! {
    /// A bead slides off a dome, and is slowed by the air only once it has left.
    struct Dome {
        param r = 1, v = 0.3, air = 0.5;
        coord x = 0, y = r;
        init der(x) = v;
        mass 1 at [x, y];
        gravity [0, -1];
        contact dome: x^2 + y^2 >= r^2, restitution 0;
        force -(if touching(dome) { 0 } else { air }) * der(y) on y;
    }
}

/// Compares every derivative with central differences of whole runs.
#[track_caller]
fn assert_matches_differences(model: &impl Model, inputs: &[&str], until: f64) {
    let analysis = inputs.iter().fold(Sensitivity::new(model), |all, name| all.by(name));
    let (found, any) = (analysis.until(until).unwrap(), AnyModel::new(model));
    for input in found.input_names() {
        let variable = &any.find(input).unwrap()[0];
        let value = match variable.kind() {
            leastaction::Kind::Parameter => any.parameter_values()[variable.index()],
            _ => any.at(0.0).unwrap().values()[variable.index()],
        };
        let [less, more] = [-1e-5, 1e-5].map(|change| {
            let moved = with(model, &[(input, value + change)]);
            Simulation::new(&moved).method(Dop853::new(1e-13)).until(until).unwrap()
        });
        for series in found.series_names() {
            let [less, more] = [&less, &more].map(|path| {
                *if series == "t" { path.times() } else { path.series(series).unwrap() }
                    .last()
                    .unwrap()
            });
            let (got, wanted) = (found.derivative(series, input).unwrap(), (more - less) / 2e-5);
            assert!(
                (got - wanted).abs() < 1e-5 * (1.0 + wanted.abs()),
                "d{series}/d{input}: {got}, not {wanted}"
            );
        }
    }
}

#[test]
fn an_oscillator_has_its_closed_form() {
    let (sin, cos) = 6_f64.sin_cos();
    for method in [Method::default(), Radau::new(1e-10), Gauss::new(0.05)] {
        let found = Sensitivity::new(&Spring::default()).method(method).until(3.0).unwrap();
        let got = ["k", "x", "x_dot"].map(|input| found.derivative("x", input).unwrap());
        assert_near(&got, &[-0.75 * sin, cos, sin / 2.0], 1e-7);
        assert_near(&[found.condition_numbers()[(0, 0)]], &[(3.0 * sin / cos).abs()], 1e-7);
    }
}

#[test]
fn derivatives_pass_through_ticks_switches_jumps_and_a_stop() {
    assert_matches_differences(&Busy::default(), &[], 10.0);
}

#[test]
fn derivatives_pass_through_impacts_into_resting_contact() {
    assert_matches_differences(&Slope::default(), &[], 0.9);
    assert_matches_differences(
        &Slope { e: 0.0, ..Slope::default() },
        &["tilt", "drag", "y", "x_dot"],
        3.0,
    );
    assert_matches_differences(&Slope::default(), &[], 3.0);
    assert_matches_differences(&Slope::default(), &[], -0.7);
}

#[test]
fn derivatives_pass_through_a_release() {
    assert_matches_differences(&Dome::default(), &["r", "v", "air"], 3.0);
}

#[test]
fn guesses_follow_their_constraints() {
    assert_matches_differences(&Bob { c: 0.1, ..Bob::default() }, &[], 3.0);
}

#[test]
fn derivatives_that_cannot_be_trusted_are_refused() {
    assert_refused(Sensitivity::new(&Lagging::default()).until(3.0), "history");
    let chaotic = with(&crate::chaos::HenonHeiles::default(), &[("y", -0.15), ("x_dot", 0.54)]);
    assert_refused(Sensitivity::new(&chaotic).by("y").until(1000.0), "change with the tolerance");
}
