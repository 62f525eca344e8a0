use leastaction::analysis::Lyapunov;
use leastaction::prelude::*;

use crate::chaos::HenonHeiles;
use crate::{Bob, Lagging, Slope, Spring, assert_near, assert_refused, with};

model! {
    struct Logistic {
        discrete x = 0.3;
        every 1 { x = 4 * x * (1 - x); }
    }
}

model! {
    /// The doubling of a phase, once a unit of time: all the stretching is in the event.
    struct Doubler {
        state clock = 0.5, phase = 0.3;
        der(clock) = 1;
        der(phase) = 0;
        when clock >= 1 { clock = 0; phase = wrap(3 * phase + 1); }
    }
}

#[test]
fn a_linear_model_has_the_real_parts_of_its_eigenvalues() {
    let model = Spring { k: 2.0, c: 3.0, drive: 1.0 };
    for method in [Method::default(), Radau::new(1e-8), Rk4::new(0.02)] {
        let spectrum = Lyapunov::new(&model).method(method).until(200.0).unwrap();
        assert_near(spectrum.exponents(), &[-1.0, -2.0], 1e-5);
        assert!(spectrum.has_converged() && !spectrum.is_chaotic());
    }
    let backward = Lyapunov::new(&Spring { drive: 0.0, ..model }).until(-200.0).unwrap();
    assert_near(backward.exponents(), &[2.0, 1.0], 1e-6);
}

#[test]
fn hamiltonian_exponents_come_in_pairs() {
    let model = with(&HenonHeiles::default(), &[("y", -0.15), ("x_dot", 0.54)]);
    let spectrum = Lyapunov::new(&model).until(5000.0).unwrap();
    let &[first, second, third, last] = spectrum.exponents() else { panic!("there are four") };
    assert!(spectrum.is_chaotic() && first > 0.05, "{first}");
    assert_near(&[first + last, second + third], &[0.0, 0.0], 2e-3);
}

#[test]
fn a_constraint_adds_no_exponent() {
    // λ² + 5λ + g/l = 0.
    let spectrum = Lyapunov::new(&Bob { c: 5.0, ..Bob::default() }).until(200.0).unwrap();
    assert_near(spectrum.exponents(), &[-1.0, -4.0], 1e-5);
}

#[test]
fn events_stretch_perturbations() {
    let map = Lyapunov::new(&Logistic::default()).until(5000.0).unwrap();
    assert_near(map.exponents(), &[2_f64.ln()], 3e-3);
    let flow = Lyapunov::new(&Doubler::default()).until(1000.0).unwrap();
    assert_near(flow.exponents(), &[3_f64.ln(), 0.0], 1e-6);
}

#[test]
fn resting_contact_annihilates_two_directions() {
    // On the level, 2 λ² + 6 λ + 4 = 0.
    let model = Slope { tilt: 0.0, drag: 6.0, k: 4.0, e: 0.5 };
    let spectrum = Lyapunov::new(&model).until(200.0).unwrap();
    assert_near(spectrum.exponents(), &[-1.0, -2.0, f64::NEG_INFINITY, f64::NEG_INFINITY], 1e-5);
}

#[test]
fn what_has_no_spectrum_is_refused() {
    assert_refused(Lyapunov::new(&Lagging::default()).until(10.0), "history");
    assert_refused(Lyapunov::new(&Spring::default()).until(0.0), "until");
    assert_refused(Lyapunov::new(&Spring::default()).count(3).until(9.0), "from 1 to 2");
    assert_refused(Lyapunov::new(&Spring::default()).transient(9.0).until(9.0), "transient");
}
