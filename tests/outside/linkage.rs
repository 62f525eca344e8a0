//! A crank-rocker four-bar linkage, turned by a DC motor.

use leastaction::Error;
use leastaction::prelude::*;
use std::f64::consts::{PI, TAU};

model! {
    /// Three uniform bars in a vertical plane, pinned to the ground at the origin and at (d, 0).
    struct FourBar {
        param a = 0.1, b = 0.35, c = 0.3, d = 0.4, density = 2, g = 9.81;
        param volts = 12, resistance = 2, inductance = 0.01, k = 0.5, rotor = 0.02, friction = 0.01;
        require a + d < b + c && inductance > 0;
        coord crank: angle, coupler: angle ~ 1, rocker: angle ~ 2;
        state current, supplied, lost;

        fn along(length, phi) = length * [cos(phi), sin(phi)];
        let pin = along(a, crank);
        body density * a at pin / 2, angle crank, inertia density * a^3 / 12 + rotor;
        body density * b at pin + along(b / 2, coupler), angle coupler, inertia density * b^3 / 12;
        body density * c at [d, 0] + along(c / 2, rocker), angle rocker, inertia density * c^3 / 12;
        gravity [0, -g];
        constraint joint: pin + along(b, coupler) = [d, 0] + along(c, rocker);

        force k * current on crank;
        dissipation friction * der(crank)^2 / 2;
        der(current) = (volts - resistance * current - k * der(crank)) / inductance;
        der(supplied) = volts * current;
        der(lost) = resistance * current^2 + friction * der(crank)^2;
        output stored = energy + inductance * current^2 / 2;
    }
}

/// The rocker's angle on the upper branch, by the law of cosines.
fn rocker_angle(&FourBar { a, b, c, d, .. }: &FourBar, crank: f64) -> f64 {
    let (x, y) = (d - a * crank.cos(), a * crank.sin());
    let diagonal = x.hypot(y);
    let opening = (diagonal.powi(2) + c * c - b * b) / (2.0 * diagonal * c);
    PI - y.atan2(x) - opening.acos()
}

#[test]
fn the_loop_stays_closed() -> Result<(), Error> {
    let linkage = FourBar::default();
    let FourBar { a, b, c, d, .. } = linkage;
    let path = Simulation::new(&linkage).every(0.01).until(3.0)?;
    assert!(path.last().crank > 5.0 * TAU);
    for s in path.states() {
        let x = a * s.crank.cos() + b * s.coupler.cos() - c * s.rocker.cos() - d;
        let y = a * s.crank.sin() + b * s.coupler.sin() - c * s.rocker.sin();
        assert!(x.hypot(y) < 1e-12);
        assert!((s.rocker - rocker_angle(&linkage, s.crank)).abs() < 1e-10);
        let ratio = a * (s.crank - s.coupler).sin() / (c * (s.rocker - s.coupler).sin());
        assert!((s.rocker_dot - ratio * s.crank_dot).abs() < 1e-9);
    }
    Ok(())
}

#[test]
fn electrical_work_is_lost_or_stored() -> Result<(), Error> {
    for method in [Method::default(), Radau::new(1e-9), Taylor::new(1e-12)] {
        let path = Simulation::new(&FourBar::default()).method(method).until(2.0)?;
        let stored = path.series("stored")?;
        assert!(path.last().supplied > 10.0 && path.warnings().is_empty());
        for (state, now) in path.states().zip(stored) {
            assert!((state.supplied - state.lost - (now - stored[0])).abs() < 1e-6);
        }
    }
    Ok(())
}

#[test]
fn a_controller_reaches_the_set_speed() -> Result<(), Error> {
    let (target, period) = (10.0, 0.002);
    let mut linkage = FourBar { volts: 0.0, ..Default::default() };
    let simulation = Simulation::new(&linkage).method(Rk4::new(period).substeps(2));
    let mut stepper = simulation.stepper(f64::INFINITY)?;
    let (mut integral, mut turns) = (0.0, Vec::new());
    for tick in 1..=2500 {
        let before = stepper.state();
        let error = target - before.crank_dot;
        integral += error * period;
        linkage.volts = (4.0 * error + 20.0 * integral).clamp(-24.0, 24.0);
        stepper.set_parameters(&linkage)?;
        stepper.advance_to(f64::from(tick) * period)?;

        let after = stepper.state();
        let past = after.crank - TAU * (turns.len() + 1) as f64;
        if past >= 0.0 {
            turns.push(stepper.time() - past / after.crank_dot);
        }
    }
    // The speed ripples within a turn, but integral action makes its mean exact.
    let [.., previous, last] = turns[..] else { panic!("fewer than two turns") };
    assert!((TAU / (last - previous) - target).abs() < 1e-3);
    let state = stepper.state();
    let stored =
        linkage.energy(stepper.time(), &state) + linkage.inductance * state.current.powi(2) / 2.0;
    assert!((stepper.point().value("stored")? - stored).abs() < 1e-12);
    assert_eq!(stepper.steps(), 5000);
    Ok(())
}

#[test]
fn a_linkage_that_cannot_turn_is_refused() {
    let linkage = FourBar { a: 0.28, ..Default::default() };
    let error = Simulation::new(&linkage).until(1.0).unwrap_err();
    assert!(matches!(error, Error::Requirement { .. }) && error.is_bad_input());
}
