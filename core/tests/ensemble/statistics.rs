use std::f64::consts::{PI, TAU};

use leastaction::ensemble::{Spread, Study};
use leastaction::prelude::*;
use leastaction::rand_distr::Normal;

use crate::{Blast, Oscillator, Walk, Wheels, assert_near};

fn normal(mean: f64, deviation: f64) -> Spread {
    Spread::normal(mean, deviation).unwrap()
}

/// Checks the last statistics of `x` against the values of the samples that reach the end.
fn assert_true_to_samples(study: &Study) {
    let last = study.times().len() - 1;
    let mut values = study.fold(Vec::new(), |mut values, sample| {
        values.extend(sample.series("x").unwrap().get(last));
        values
    });
    values.sort_by(f64::total_cmp);
    let (statistics, n) = (study.run().unwrap(), values.len() as f64);
    let x = statistics.series("x").unwrap();
    let mean = values.iter().sum::<f64>() / n;
    let std = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt();
    assert_eq!(
        (statistics.count()[last], x.min()[last], x.max()[last]),
        (n as u64, values[0], values[n as usize - 1])
    );
    assert_near(x.mean()[last], mean, 1e-11 * std);
    assert_near(x.std()[last], std, 1e-11 * std);
    assert_near(x.standard_error()[last], std / n.sqrt(), 1e-11 * std);
    assert!(x.quantile(0.3).unwrap_err().to_string().contains("0.25, 0.5"));
    assert_eq!(x.quantiles().count(), 5);
    for (level, quantile) in x.quantiles() {
        assert_near(
            values.partition_point(|&value| value < quantile[last]) as f64 / n,
            level,
            0.005,
        );
    }
}

#[test]
fn statistics_are_those_of_the_samples_whether_kept_or_binned() {
    for samples in [777, 12_345] {
        let ensemble =
            Ensemble::new(&Oscillator::default()).vary("x", Spread::lognormal(0.0, 2.0).unwrap());
        assert_true_to_samples(
            &ensemble.samples(samples).every(0.1).method(Rk4::new(0.5)).study(1.0).unwrap(),
        );
    }
}

#[test]
fn a_list_in_a_repeating_order_does_not_mislead_the_bins() {
    let values: Vec<f64> =
        (0..32_768).map(|k| f64::from(k % 4).powi(9) + f64::from(k).sqrt() * 1e-3).collect();
    assert_true_to_samples(
        &Ensemble::new(&Oscillator::default()).values("x", values).study(0.0).unwrap(),
    );
}

#[test]
fn quantiles_hold_when_most_samples_fail() {
    let ensemble =
        Ensemble::new(&Oscillator::default()).vary("k", normal(-2.0, 1.0)).samples(100_000);
    assert_true_to_samples(&ensemble.study(0.0).unwrap());
}

#[test]
fn a_normal_start_stays_normal() {
    let ensemble = Ensemble::new(&Oscillator::default()).vary("x", normal(0.0, 1.0)).pdf("x");
    let statistics = ensemble.samples(50_000).every(1.0).method(Rk4::new(0.5)).until(1.0).unwrap();
    let (x, deviation) = (statistics.series("x").unwrap(), 1_f64.cos());
    assert_near(x.quantile(0.95).unwrap()[1], 1.644854 * deviation, 0.02);
    let density = &x.pdf().unwrap()[1];
    assert_near(
        density.density().iter().map(|x| x.abs()).max_by(f64::total_cmp).unwrap()
            * deviation
            * TAU.sqrt(),
        1.0,
        0.08,
    );
    assert!(
        matches!(density.modes(), [mode] if mode.at.abs() < 0.06)
            && density.circular().is_none()
            && x.resultant().is_none()
    );
}

#[test]
fn an_angle_that_spans_many_turns_keeps_its_peak_on_the_circle() {
    let lean = Normal::new(PI, 0.1).unwrap();
    let statistics = Ensemble::new(&Wheels::default())
        .vary_parameters(|rng, model| model.turns = f64::from(rng.random_range(-500..500)))
        .vary_start(|rng, start| start.phi[0] += lean.sample(rng))
        .pdf("phi[0]")
        .samples(20_000)
        .until(0.0)
        .unwrap();
    let phi = statistics.series("phi[0]").unwrap();
    assert_near(phi.circular_mean().unwrap()[0].abs(), PI, 0.003);
    assert_near(phi.circular_std().unwrap()[0], 0.1, 0.002);
    let [mode] = phi.pdf().unwrap()[0].circular().unwrap().modes() else { panic!("{phi:?}") };
    assert_near(mode.at.abs(), PI, 0.02);
}

#[test]
fn a_failed_sample_is_left_out_from_then_on_and_touches_no_other() {
    let study = Ensemble::new(&Blast::default())
        .vary("x", Spread::grid(0.0, 2.0).unwrap())
        .samples(100)
        .every(0.25)
        .study(1.0)
        .unwrap();
    let statistics = study.run().unwrap();
    assert_eq!((statistics.count(), statistics.failed()), (&[100, 100, 100, 67, 50][..], 50));
    assert_eq!(statistics.failures()[0].samples()[..2], [50, 51]);
    let wanted = (0..50).map(|k| 1.0 / (50.0 / (f64::from(k) + 0.5) - 1.0)).sum::<f64>() / 50.0;
    assert_near(statistics.series("x").unwrap().mean()[4], wanted, 1e-5);
    assert!(study.sample(50).unwrap_err().to_string().contains("t = 0.990"));
}

#[test]
fn it_is_an_error_if_all_fail() {
    let blown = Ensemble::new(&Blast::default()).samples(3).until(2.0).unwrap_err();
    assert!(!blown.is_bad_input() && blown.to_string().contains("all 3 samples failed"), "{blown}");
    let refused = Ensemble::new(&Oscillator { k: -1.0 }).samples(9000).until(1.0).unwrap_err();
    assert!(refused.is_bad_input() && refused.to_string().contains("k >= 0"), "{refused}");
}

#[test]
fn samples_that_stop_keep_their_last_values() {
    // x = t up to its limit, so at t = 0.3 the lower 30% have stopped and the rest are one atom.
    let ensemble = Ensemble::new(&Walk::default()).vary("limit", Spread::grid(0.0, 1.0).unwrap());
    let statistics = ensemble.samples(10_000).pdf("x").every(0.1).until(0.3).unwrap();
    let x = statistics.series("x").unwrap();
    assert_eq!((statistics.stopped(), statistics.count()[3]), (3000, 10_000));
    assert_near(x.mean()[3], 0.3 - 0.3 * 0.3 / 2.0, 1e-9);
    assert_near(x.quantile(0.25).unwrap()[3], 0.25, 1e-3);
    assert_near(x.quantile(0.5).unwrap()[3], 0.3, 1e-12);
    assert!(matches!(x.pdf().unwrap()[3].modes(), [mode] if (mode.at - 0.3).abs() < 1e-12));
}
