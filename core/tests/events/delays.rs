use std::f64::consts::FRAC_PI_2;

use leastaction::prelude::*;

use crate::{accurate_methods, assert_close, run};

model! {
    struct Decay {
        param tau = 1;
        state u = 1;
        der(u) = -delay(u, tau);
    }
}

/// The solution by the method of steps: Σ (−1)ᵏ (t − (k − 1) τ)ᵏ / k!.
fn decay(tau: f64, t: f64) -> f64 {
    let term =
        |k: u32| (1..=k).map(|j| -(t - f64::from(k - 1) * tau) / f64::from(j)).product::<f64>();
    (0..).take_while(|&k| f64::from(k) * tau < t + tau).map(term).sum()
}

#[test]
fn a_delay_has_the_accuracy_of_the_method() {
    for method in accurate_methods() {
        for tau in [1.0, 0.37] {
            assert_close(&[run(&Decay { tau }, method, 6.5).last().u], &[decay(tau, 6.5)], 1e-10);
        }
        assert_close(&[run(&Decay { tau: 0.0 }, method, 2.0).last().u], &[(-2f64).exp()], 1e-10);
    }
}

#[test]
fn steps_that_straddle_the_lag_keep_their_order() {
    let error =
        |step: f64| (run(&Decay::default(), Rk4::new(step), 8.0).last().u - decay(1.0, 8.0)).abs();
    let order = (error(0.12) / error(0.015)).log2() / 3.0;
    assert!((order - 4.0).abs() < 0.3, "{order}");
}

#[test]
fn impossible_delays_are_refused() {
    assert!(Simulation::new(&Decay { tau: -1.0 }).until(1.0).unwrap_err().is_bad_input());
    assert!(
        Simulation::new(&Decay::default())
            .until(-1.0)
            .unwrap_err()
            .to_string()
            .contains("backward")
    );
}

model! {
    struct Echo {
        state wave = 0, total = 0;
        discrete n = 0, heard = 0;
        der(wave) = -delay(wave, pi / 2, sin(t));
        every 1 { n = n + 1; }
        der(total) = delay(n, 0.25, 4);
        output late = delay(delay(wave, 1, sin(t)), 2, sin(t - 1));
        output count = delay(n, 1);
        when delay(wave, 1, sin(t)) > 0.5 { heard = t; }
    }
}

#[test]
fn delays_read_a_given_past_jumps_and_each_other() {
    for method in accurate_methods() {
        let path = Simulation::new(&Echo::default()).method(method).every(0.5).until(4.0).unwrap();
        let expected = |f: fn(f64) -> f64| path.times().iter().map(|&t| f(t)).collect::<Vec<_>>();
        assert_close(path.series("wave").unwrap(), &expected(f64::sin), 1e-9);
        assert_close(path.series("late").unwrap(), &expected(|t| (t - 3.0).sin()), 1e-9);
        assert_close(path.series("count").unwrap(), &expected(|t| (t - 1.0).floor().max(0.0)), 0.0);
        assert_close(&[path.last().total, path.last().heard], &[6.25, 1.0 + FRAC_PI_2 / 3.0], 1e-9);
    }
}
