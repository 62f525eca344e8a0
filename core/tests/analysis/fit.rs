//! Fits to data that closed forms give.

use leastaction::analysis::{Fit, Record};
use leastaction::rand::{SeedableRng, rngs::StdRng};
use leastaction::rand_distr::{Distribution, Normal};
use proptest::prelude::*;

use crate::orbits::Hopper;
use crate::{Bob, assert_near, assert_refused, with};

leastaction::model! {
    struct Ringing {
        param m = 1, k = 2, c = 0, gain = 0;
        table push = [[0, 0], [1, 0]];
        coord x = 1;
        mass m at [x];
        force gain * push(t) - k * x - c * der(x) on x;
        output force_out = k * x;
    }
}

leastaction::model! {
    /// A circle that is run round at the rate `w`, and left at the rate `growth`.
    struct Saddle {
        param w = 1.3, growth = 2;
        state x = 1, y = 0;
        let gain = growth * (x^2 + y^2 - 1) / (x^2 + y^2 + 1);
        der(x) = gain * x - w * y;
        der(y) = gain * y + w * x;
    }
}

fn times(count: u32, end: f64) -> Vec<f64> {
    (0..count).map(|i| end * f64::from(i) / f64::from(count - 1)).collect()
}

/// The free motion of a unit mass from rest at 1.
fn ringing(k: f64, c: f64, t: f64) -> f64 {
    let w = (k - c * c / 4.0).sqrt();
    (-c * t / 2.0).exp() * ((w * t).cos() + c / (2.0 * w) * (w * t).sin())
}

fn record(times: &[f64], name: &str, value: impl FnMut(f64) -> f64) -> Record {
    Record::new(times.to_vec()).column(name, times.iter().copied().map(value))
}

fn noise(seed: u64, sigma: f64) -> impl FnMut() -> f64 {
    let (mut rng, normal) = (StdRng::seed_from_u64(seed), Normal::new(0.0, sigma).unwrap());
    move || normal.sample(&mut rng)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_far_guess_does_in_any_units(guess in -3.0..1.0_f64, length in -9.0..9.0_f64, time in -6.0..6.0_f64) {
        let [guess, length, time] = [guess, length, time].map(|power| 10_f64.powf(power));
        let data = record(&times(400, 25.0 * time), "x", |t| length * ringing(16.0, 0.2, t / time));
        let model = Ringing { k: 16.0 * guess / time.powi(2), ..Default::default() };
        let found = Fit::new(&model).data(data).over("k", ..).over("c", ..).over("x", ..).find().unwrap();
        let [k, c, x] = found.best() else { panic!() };
        assert_near(&[k * time * time, c * time, x / length], &[16.0, 0.2, 1.0], 1e-6);
        prop_assert_eq!(found.pieces(), 0);
    }
}

#[test]
fn standard_errors_are_those_of_a_linear_regression_and_cover_the_truth() {
    // x = a cos 2t + b sin(2t) / 2 over whole periods has orthogonal columns of known length.
    let times = Vec::from_iter((0..200).map(|i| f64::from(i) * std::f64::consts::PI / 20.0));
    let fit = |seed| {
        let mut noise = noise(seed, 0.05);
        let data = record(&times, "x", |t| (2.0 * t).cos() + noise());
        Fit::new(&Ringing { k: 4.0, ..Default::default() })
            .data(data)
            .over("x", ..)
            .over("x_dot", ..)
    };
    let known = fit(0).sigma("x", 0.05).find().unwrap();
    assert_near(&known.standard_errors(), &[0.005, 0.01], 1e-9);
    assert!(known.correlations()[(0, 1)].abs() < 1e-7 && !known.is_systematic());
    let score = |seed| {
        fit(seed)
            .find()
            .map(|found| ((found.best()[0] - 1.0) / found.standard_errors()[0]).powi(2))
            .unwrap()
    };
    assert_near(&[(0..60).map(score).sum::<f64>() / 60.0], &[1.0], 0.45);
}

#[test]
fn what_the_data_cannot_separate_is_named() {
    let data = record(&times(200, 10.0), "x", |t| ringing(9.0, 0.4, t));
    let fit = || Fit::new(&Ringing::default()).data(data.clone());
    let found = fit()
        .over("x", ..)
        .over("k", ..)
        .over("m", ..)
        .over("c", ..)
        .over("gain", ..)
        .find()
        .unwrap();
    assert_eq!(found.undetermined(), ["k", "m", "c", "gain"]);
    assert_near(
        &[found.best()[1] / found.best()[2], found.best()[3] / found.best()[2]],
        &[9.0, 0.4],
        1e-6,
    );

    // The spring's force tells the mass, whatever its unit beside that of x.
    let force = times(200, 10.0).into_iter().map(|t| 9e6 * ringing(9.0, 0.4, t));
    let heavy = Ringing { m: 3e5, k: 2e6, ..Default::default() };
    let found = Fit::new(&heavy)
        .data(data.clone().column("force_out", force))
        .over("k", ..)
        .over("m", ..)
        .over("c", ..)
        .find()
        .unwrap();
    assert_near(found.best(), &[9e6, 1e6, 4e5], 1.0);

    let bounded = fit().over("k", 5.0..=20.0).over("c", 0.5..=f64::INFINITY).find().unwrap();
    assert_eq!(
        (bounded.best()[1], bounded.at_bounds(), bounded.pieces()),
        (0.5, &["c".to_owned()][..], 0)
    );
    assert!(bounded.is_systematic());
}

#[test]
fn records_have_their_own_starts_inputs_and_parameters_and_may_have_gaps() {
    // Under the force t, x = (t − sin(wt) / w) / k.
    let times = Vec::from_iter(times(90, 3.0).into_iter().rev().map(|t| t * t));
    let ramp = record(&times, "x", |t| 0.5 * (t - (3.0 * t).sin() / 3.0) / 9.0)
        .column("push", times.clone());
    let gaps = |t: f64| if (7.0 * t).sin() > 0.5 { f64::NAN } else { 2.0 * (1.5 * t).cos() };
    let heavy = record(&times, "x", gaps).column("m", vec![4.0; 90]);
    let found = Fit::new(&Ringing { gain: 1.0, ..Default::default() })
        .data(ramp)
        .data(heavy)
        .over("k", ..)
        .over("gain", ..)
        .over("x", ..)
        .find()
        .unwrap();
    assert_eq!(found.names(), ["k", "gain", "x@1", "x@2"]);
    assert_near(found.best(), &[9.0, 0.5, 0.0, 2.0], 1e-6);
    let each = &found.comparisons()[1];
    assert_near(each.fitted(), each.measured(), 1e-6);
}

#[test]
fn a_measurement_with_a_large_sigma_counts_for_little() {
    let (times, is_bad) = (times(100, 5.0), |t: f64| t > 2.0 && t < 2.5);
    let data = record(&times, "x", |t| (3.0 * t).cos() + if is_bad(t) { 0.2 } else { 0.0 });
    let sigmas = times.iter().map(|&t| if is_bad(t) { 1e3 } else { 1e-2 });
    let found = Fit::new(&Ringing::default())
        .data(data.column("x_sigma", sigmas))
        .over("k", ..)
        .find()
        .unwrap();
    assert_near(found.best(), &[9.0], 1e-6);
}

#[test]
fn derivatives_pass_through_bounces_and_constraints() {
    let height = |mut t: f64| {
        let (mut speed, mut flight) = (20_f64.sqrt(), 0.2_f64.sqrt());
        if t < flight {
            return 1.0 - 5.0 * t * t;
        }
        while t >= flight {
            (t, speed) = (t - flight, 1.0 + 0.7 * speed);
            flight = speed / 5.0;
        }
        speed * t - 5.0 * t * t
    };
    let found = Fit::new(&Hopper::default())
        .data(record(&times(300, 6.0), "y", height))
        .over("e", ..)
        .over("kick", ..)
        .find()
        .unwrap();
    assert_near(found.best(), &[0.7, 1.0], 1e-6);

    // A swing of 10⁻⁴ is harmonic to a part in 10⁹.
    let data = record(&times(200, 20.0), "x", |t| 1e-4 * (1.25 * t + 0.4).cos());
    let found = Fit::new(&with(&Bob::default(), &[("x", 1e-4)]))
        .data(data)
        .over("l", ..)
        .pieces(3)
        .find()
        .unwrap();
    assert_near(found.best(), &[8.0 / 1.25_f64.powi(2)], 1e-6);
}

#[test]
fn a_derivative_that_cancels_to_rounding_does_not_shrink_the_steps() {
    let data = record(&times(50, 5.0), "x", |t| 1e-4 * (1.25 * t + 0.4).cos());
    let bob =
        with(&Bob::default(), &[("x", 1e-4 * 0.4_f64.cos()), ("x_dot", -1.25e-4 * 0.4_f64.sin())]);
    let method = leastaction::Method::default().max_steps(2000);
    let found =
        Fit::new(&bob).project(true).method(method).data(data).over("g", ..).find().unwrap();
    assert_near(found.best(), &[2.0 * 1.25_f64.powi(2)], 1e-6);
}

#[test]
fn an_unstable_motion_is_cut_into_pieces_unasked() {
    let mut noise = noise(3, 0.01);
    let times = times(1200, 60.0);
    let data = record(&times, "x", |t| (2.0 * t + 1.0).cos() + noise())
        .column("y", times.iter().map(|t| (2.0 * t + 1.0).sin() + noise()));
    let found = Fit::new(&Saddle::default()).data(data).over("w", ..).find().unwrap();
    assert!(found.pieces() > 1);
    assert_near(found.best(), &[2.0], 4.0 * found.standard_errors()[0]);
    assert!(
        found.standard_errors()[0] < 1e-3
            && found.rms().iter().all(|(_, rms)| (rms - 0.01).abs() < 1e-3)
    );
}

#[test]
fn bad_data_are_refused() {
    let good = || record(&times(20, 1.0), "x", f64::cos);
    let fit = |data| Fit::new(&Ringing::default()).data(data).over("k", ..);
    assert_refused(fit(good().column("x", [1.0; 20])).find(), "two columns");
    assert_refused(fit(good().column("x_dot", [1.0; 3])).find(), "3 values for 20 times");
    assert_refused(fit(good().column("x_dot", [f64::INFINITY; 20])).find(), "not a finite");
    assert_refused(fit(good().column("x_sigma", [0.0; 20])).find(), "above zero");
    assert_refused(fit(good().column("m", times(20, 1.0))).find(), "`table`");
    assert_refused(fit(good().column("k", [1.0; 20])).find(), "cannot be sought");
    assert_refused(fit(good()).from(0.5).find(), "before the run does");
    assert_refused(fit(good()).pieces(50).find(), "past the limit");
    assert_refused(fit(good()).sigma("x_dot", 1.0).find(), "no record has measurements");
    assert_refused(fit(Record::new([1.0]).column("x", [0.5])).find(), "cannot fix");
    assert_refused(fit(Record::new([])).find(), "no measurement");
    assert_refused(Fit::new(&Ringing::default()).data(good()).find(), "over");
}
