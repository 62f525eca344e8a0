//! What a step could fail to see: pulses, an infinite slope at the start, and a transient that is
//! shorter than the clock resolves.

use leastaction::prelude::*;

use crate::assert_near;

/// Each adaptive method, with the default tolerances and with a set one.
fn adaptive() -> impl Iterator<Item = Method> {
    let schemes = Scheme::ALL.iter().filter(|scheme| scheme.is_adaptive());
    schemes.flat_map(|&scheme| [Method::new(scheme), Method::new(scheme).tol(1e-9)])
}

model! {
    /// Each variable gains the area of one pulse, in time or along the path of `x`.
    struct Pulses {
        param at = 50, w = 0.01;
        state x, slow = 1, gauss = 1, sech = 1, window = 1, quartic = 1, bump = 1;
        der(x) = 2;
        der(slow) = -slow / 300;
        der(gauss) = exp(-((t - at) / w)^2) / (w * sqrt(pi));
        der(sech) = 1 / cosh((t - 2 * at) / w)^2 / (2 * w);
        der(window) = (tanh((t - 3 * at) / w) - tanh((t - 3 * at) / w - 5)) / (10 * w);
        der(quartic) = 1 / (1 + ((t - 4 * at) / w)^8) * 4 * sin(pi / 8) / (w * pi);
        der(bump) = 2 * exp(-((x - 10 * at) / w)^2) / (w * sqrt(pi));
    }
}

#[test]
fn no_smooth_pulse_is_stepped_over() {
    for method in adaptive() {
        for (at, w) in [(50.0, 0.01), (13.7, 0.5), (171.3, 1e-4)] {
            let path = Simulation::new(&Pulses { at, w }).method(method).until(1000.0).unwrap();
            let end = path.last();
            for (k, area) in
                [end.gauss, end.sech, end.window, end.quartic, end.bump].iter().enumerate()
            {
                assert_near(*area, 2.0, 1e-6, (method, at, k));
            }
            assert!(path.steps() < 2000, "{method:?}: {}", path.steps());
        }
    }
}

model! {
    struct Train {
        state x = 1;
        der(x) = sin(t / 100)^400;
    }
}

#[test]
fn a_train_of_pulses_is_counted_alike_on_lanes_and_alone() {
    // The mean of sin²ⁿ is the product of (2k − 1) / 2k.
    let mean: f64 = (1..=200).map(|k| 1.0 - 0.5 / f64::from(k)).product();
    let until = 500.0 * std::f64::consts::PI;
    for method in adaptive() {
        let ensemble = Ensemble::new(&Train::default()).method(method).samples(3).every(until);
        let study = ensemble.study(until).unwrap();
        let alone = study.sample(1).unwrap().last()[0];
        assert_near(alone, 1.0 + mean * until, 1e-5, method);
        assert!(study.fold(true, |same, sample| same && sample.series("x").unwrap()[1] == alone));
    }
}

#[test]
fn no_step_is_longer_than_the_limit() {
    for method in adaptive() {
        let path = Simulation::new(&Pulses::default()).method(method.max_step(0.25)).until(-20.0);
        let longest = crate::worst(path.unwrap().times().windows(2).map(|pair| pair[1] - pair[0]));
        assert_near(longest, 0.25, 1e-12, method);
    }
    for method in [
        Rk4::new(0.1).max_step(1.0),
        Method::default().max_step(0.0),
        Method::default().max_step(f64::NAN),
    ] {
        let refusal = Simulation::new(&Train::default()).method(method).until(1.0).unwrap_err();
        assert!(refusal.is_bad_input() && refusal.to_string().contains("max step"), "{refusal}");
    }
}

model! {
    /// A tank that fills from empty, and drains through a hole: t = −2 √h − 2 ln(1 − √h).
    struct Filling {
        param from = 0, floor = 0;
        state h = floor + from;
        der(h) = 1 - sqrt(h - floor);
    }
}

#[test]
fn a_tank_fills_from_empty_under_a_root() {
    let until = -1.0 - 2.0 * 0.5_f64.ln();
    for method in adaptive().chain([Radau::new(1e-4), Radau::new(1e-12)]) {
        for (from, floor) in [(0.0, 0.0), (1e-40, 0.0), (0.0, 1.0)] {
            let path = Simulation::new(&Filling { from, floor }).method(method).until(until);
            let within = if method == Radau::new(1e-4) { 1e-3 } else { 1e-6 };
            assert_near(path.unwrap().last().h - floor, 0.25, within, (method, from, floor));
        }
    }
}

model! {
    struct Relaxation {
        param rate = 1e10;
        state x, integral;
        discrete target = 1;
        der(x) = rate * (target - x);
        der(integral) = rate * (target - x)^2;
        every 0.5 { target = target + 1; }
    }
}

#[test]
fn a_transient_may_be_shorter_than_the_clock_resolves() {
    for method in [Method::new(Scheme::Radau), Radau::new(1e-9)] {
        let run = Simulation::new(&Relaxation::default()).method(method).from(2e9);
        let end = run.until(2e9 + 0.75).unwrap().last();
        assert_near(end.x, 2.0, 1e-8, method);
        assert_near(end.integral, 1.0, 1e-7, method);
    }
    let end = Simulation::new(&Relaxation::default()).from(2e9).until(2e9 + 1e-5).unwrap().last();
    assert_near(end.integral, 0.5, 1e-7, "dop853");
}

model! {
    struct Still {
        state x = 1;
        der(x) = 0;
    }
}

#[test]
fn a_stepper_ends_where_the_clock_does() {
    for method in [Method::default(), Radau::new(1e-6), Taylor::new(1e-6), Rk4::new(1e306)] {
        let run = Simulation::new(&Still::default()).method(method).from(1e308);
        let mut stepper = run.stepper(f64::INFINITY).unwrap();
        let steps = (0..10_000).take_while(|_| stepper.step().unwrap()).count();
        assert!(steps < 10_000 && stepper.time() == f64::MAX, "{method:?}: {}", stepper.time());
    }
}

model! {
    /// A free body that pitches to within about `roll_rate` of the vertical.
    struct Tumbler {
        param roll_rate = 1e-3;
        coord yaw: angle, pitch: angle, roll: angle;
        init der(pitch) = 1, der(roll) = roll_rate;
        let R = rot_z(yaw) * rot_y(pitch) * rot_x(roll);
        body 1 at [0, 0, 0], rotation R, inertia [4, 5, 2];
    }
}

#[test]
fn a_pass_by_gimbal_lock_is_right_or_is_called_singular() {
    for method in adaptive() {
        for roll_rate in [0.1, 1e-3, 1e-4, 3e-5, 1e-5, 1e-6, 1e-8] {
            let run = Simulation::new(&Tumbler { roll_rate }).method(method.max_steps(20_000));
            match run.until(3.0) {
                Ok(path) => {
                    let energy = path.series("energy").unwrap();
                    assert_near(
                        energy[energy.len() - 1] / energy[0],
                        1.0,
                        1e-6,
                        (method, roll_rate),
                    );
                    assert!(path.warnings().is_empty(), "{method:?} at {roll_rate}");
                }
                Err(error) => assert!(
                    roll_rate < 1e-4
                        && error.to_string().contains("singular: a motion of yaw and roll"),
                    "{method:?} at {roll_rate}: {error}"
                ),
            }
        }
    }
}

model! {
    /// A rotor that meets a barrier of twice its energy.
    struct Barrier {
        param w = 0.003;
        coord a = -3;
        init der(a) = 1;
        mass 1 at [cos(a), sin(a)];
        potential w^6 / norm([cos(a) - 1 - w, sin(a)])^6;
    }
}

model! {
    struct Hill {
        param w = 0.01;
        coord x = -50, y = w / 2;
        init der(x) = 1;
        mass 1 at [x, y];
        potential exp(-(x^2 + y^2) / w^2) / 1e6;
    }
}

#[test]
fn a_narrow_obstacle_is_met() {
    // To first order the hill gives the impulse −∫ ∂V/∂y dt, which does not depend on its width.
    let kick = std::f64::consts::PI.sqrt() * (-0.25_f64).exp() / 1e6;
    for method in adaptive() {
        for k in 1..=40 {
            let path =
                Simulation::new(&Hill { w: f64::from(k) / 2000.0 }).method(method).until(100.0);
            assert_near(path.unwrap().last().y_dot, kick, 0.02 * kick, (method, k));
        }
        let end = Simulation::new(&Barrier::default()).method(method).until(6.0).unwrap().last();
        assert_near(end.a_dot, -1.0, 1e-6, method);
    }
}

model! {
    /// They begin as t, t^1.5 and t^1.75, and `root` is 2 √t.
    struct Onsets {
        state a, b, c, root;
        der(a) = 1;
        der(b) = sqrt(a);
        der(c) = sqrt(b);
        der(root) = if t > 0 { 1 / sqrt(t) } else { 0 };
    }
}

#[test]
fn variables_may_leave_zero_as_fractional_powers() {
    for method in adaptive() {
        let end = Simulation::new(&Onsets::default()).method(method.max_steps(1000)).until(1.0);
        let end = end.unwrap_or_else(|error| panic!("{method:?}: {error}")).last();
        assert_near(end.c, (2.0_f64 / 3.0).sqrt() / 1.75, 1e-7, method);
        assert_near(end.root, 2.0, 1e-6, method);
    }
}
