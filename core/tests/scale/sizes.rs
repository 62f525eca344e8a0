//! The default absolute tolerance, which follows each variable's size.

use leastaction::Warning;
use leastaction::prelude::*;

use crate::{assert_near, defaults, run};

model! {
    /// A faint, fast oscillation and a trace of a substance, beside a large and slow one.
    struct Faint {
        param a = 1e-12;
        coord big = 1e6, small = a;
        state trace = a, product;
        lagrangian (der(big)^2 - big^2 / 100 + der(small)^2 - 25 * small^2) / 2;
        der(trace) = -trace;
        der(product) = trace;
    }
}

#[test]
fn a_small_variable_is_as_accurate_as_a_large_one() {
    for method in defaults() {
        let end = run(&Faint::default(), method, 10.0).last();
        assert_near(end.small / 1e-12, 50_f64.cos(), 1e-6, method);
        assert_near(end.product / 1e-12, 1.0 - (-10_f64).exp(), 1e-8, method);
    }
}

model! {
    struct Spring {
        param a = 1;
        coord x = a;
        lagrangian (der(x)^2 - x^2) / 2;
    }
}

#[test]
fn an_absolute_tolerance_that_is_set_holds_and_may_be_warned_of() {
    let [plain, faint] = [1.0, 1e-12].map(|a| run(&Spring { a }, Dop853::new(1e-9), 100.0));
    assert!(2 * faint.steps() < plain.steps());
    assert!(plain.warnings().is_empty());
    assert!(matches!(faint.warnings(), [Warning::CoarseTolerance { .. }]));
    assert!(run(&Spring::default(), Dop853::new(0.05), 10.0).warnings().is_empty());
}

model! {
    /// It hangs in balance, and `noise` has the rate zero but for rounding.
    struct Balanced {
        param k = 7.3, g = 9.81, amplitude = 0;
        coord y = -g / k + amplitude, w = 1;
        state noise;
        lagrangian (der(y)^2 - k * y^2 + der(w)^2 - w^2) / 2 - g * y;
        der(noise) = ln(exp(w) * 3) - w - ln(3);
    }
}

#[test]
fn rounding_is_not_chased() {
    for method in defaults() {
        for amplitude in [0.0, 1e-15, 1e-12] {
            let path = run(&Balanced { amplitude, ..Default::default() }, method, 30.0);
            assert_near(path.last().w, 30_f64.cos(), 1e-7, method);
            assert_near(path.last().noise, 0.0, 1e-12, method);
            assert!(path.steps() < 3000, "{method:?} at {amplitude}: {}", path.steps());
        }
    }
}

model! {
    /// Lags in a row, of which the kth begins as t^k.
    struct Cascade {
        state a = 1, b, c, d, e, f, g, h, i, j, k, l, line[60];
        der(a) = -a; der(b) = a - b; der(c) = b - c; der(d) = c - d; der(e) = d - e; der(f) = e - f;
        der(g) = f - g; der(h) = g - h; der(i) = h - i; der(j) = i - j; der(k) = j - k; der(l) = k - l;
        der(line[0]) = a - line[0];
        for n in 1..60 { der(line[n]) = line[n - 1] - line[n]; }
    }
}

#[test]
fn variables_that_begin_as_high_powers_cost_few_steps() {
    // Poisson's probability of 11 with mean 10.
    let expected = (1..=11).fold((-10_f64).exp(), |p, k| p * 10.0 / f64::from(k));
    for method in defaults() {
        let path = run(&Cascade::default(), method, 10.0);
        assert_near(path.last().l, expected, 1e-9, method);
        let most = if method.scheme() == Scheme::Tsit5 { 2000 } else { 500 };
        assert!(path.steps() < most, "{method:?}: {}", path.steps());
    }
}

model! {
    /// A straight chain from rest. Its lower links turn only by what cancellation leaves at first.
    struct Straight {
        coord a: angle = pi / 2, b: angle = pi / 2, c: angle = pi / 2;
        let p = [sin(a), -cos(a)];
        let q = p + [sin(b), -cos(b)];
        mass 1 at p;
        mass 1 at q;
        mass 1 at q + [sin(c), -cos(c)];
        gravity [0, -9.81];
    }
}

#[test]
fn a_variable_that_grows_out_of_rounding_costs_few_steps() {
    for method in defaults() {
        for relative in [1e-9, 3e-11, 1e-12] {
            let own = run(&Straight::default(), method.rtol(relative), 2.0);
            let set = run(&Straight::default(), method.tol(relative), 2.0);
            assert!(
                own.steps() < 2 * set.steps(),
                "{} at {relative}: {} and {}",
                method.scheme(),
                own.steps(),
                set.steps()
            );
        }
    }
}

model! {
    struct Beside {
        param frequency = 3;
        coord big = 1e11, small = 1e-9;
        lagrangian (der(big)^2 - big^2 / 100 + der(small)^2 - (frequency * small)^2) / 2;
    }
}

#[test]
fn an_implicit_step_is_solved_for_a_small_variable_too() {
    let end = run(&Beside::default(), Gauss::new(0.1), 10.0).last();
    assert_near(end.small / 1e-9, 30_f64.cos(), 1e-9, "gauss");
    let too_fast = Simulation::new(&Beside { frequency: 100.0 }).method(Gauss::new(0.1));
    assert!(too_fast.until(10.0).unwrap_err().to_string().contains("did not converge"));
}
