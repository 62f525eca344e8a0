use std::f64::consts::{PI, TAU};

use rand::RngExt;
use rand_distr::{Cauchy, Exp1, StandardNormal};

use super::*;
use crate::ensemble::SampleRng;
use crate::ensemble::draws::seeding::generator;

fn normal(rng: &mut SampleRng) -> f64 {
    rng.sample(StandardNormal)
}

fn density(seed: u64, samples: usize, draw: impl Fn(&mut SampleRng) -> f64) -> Pdf {
    let rng = &mut generator(3, seed);
    let mut values: Vec<f64> = (0..samples).map(|_| draw(rng)).collect();
    values.sort_by(f64::total_cmp);
    let histogram = Histogram::of_sorted(&values);
    let density = Pdf::new(histogram.clone(), Some(histogram));
    for each in [&density, density.circular().unwrap()] {
        let area: f64 = each
            .edges()
            .windows(2)
            .zip(each.density())
            .map(|(ends, height)| (ends[1] - ends[0]) * height)
            .sum();
        assert!(
            (area - 1.0).abs() < 1e-9 && each.edges().is_sorted_by(|a, b| a < b),
            "{area}: {each:?}"
        );
    }
    density
}

/// Normal peaks, each a weight, a mean and a deviation.
fn mixture(peaks: &[(f64, f64, f64)]) -> impl Fn(&mut SampleRng) -> f64 {
    move |rng| {
        let mut left = rng.random::<f64>();
        let chosen = peaks.iter().find(|peak| {
            left -= peak.0;
            left < 0.0
        });
        let (_, mean, deviation) = chosen.unwrap_or(&peaks[0]);
        mean + deviation * normal(rng)
    }
}

#[track_caller]
fn assert_modes(found: &[Mode], wanted: &[(f64, f64)], within: f64) {
    let close = |(mode, (at, weight)): (&Mode, &(f64, f64))| {
        (mode.at - at).abs() <= within && (mode.weight - weight).abs() < 0.03
    };
    assert!(
        found.len() == wanted.len() && found.iter().zip(wanted).all(close),
        "{found:?} for {wanted:?}"
    );
}

#[test]
fn one_peak_is_found_where_it_is() {
    for seed in 0..10 {
        assert_modes(density(seed, 20_000, normal).modes(), &[(0.0, 1.0)], 0.15);
        assert_modes(density(seed, 20_000, |rng| rng.sample(Exp1)).modes(), &[(0.0, 1.0)], 0.15);
        assert_modes(
            density(seed, 20_000, |rng| (0.5 * normal(rng)).exp()).modes(),
            &[((-0.25_f64).exp(), 1.0)],
            0.1,
        );
        assert_modes(
            density(seed, 20_000, |rng| rng.sample(Cauchy::new(5.0, 1.0).unwrap())).modes(),
            &[(5.0, 1.0)],
            0.15,
        );
    }
}

#[test]
fn noise_seldom_makes_a_peak() {
    let mut invented = 0;
    for (seed, samples) in (0..400).zip([10, 50, 300, 3000].into_iter().cycle()) {
        let even = density(seed, samples, |rng| rng.random_range(-PI..PI));
        invented += even.modes().len() - 1
            + even.circular().unwrap().modes().len()
            + density(seed, samples, normal).modes().len()
            - 1;
    }
    assert!(invented <= 4, "{invented} in 1200");
}

#[test]
fn unequal_peaks_get_their_weights() {
    for seed in 0..10 {
        let three =
            density(seed, 20_000, mixture(&[(0.6, 0.0, 1.0), (0.37, 6.0, 0.5), (0.03, 12.0, 0.3)]));
        assert_modes(three.modes(), &[(0.0, 0.6), (6.0, 0.37), (12.0, 0.03)], 0.2);
        let overlapping = density(seed, 20_000, mixture(&[(0.5, -1.5, 1.0), (0.5, 1.5, 1.0)]));
        assert_modes(overlapping.modes(), &[(-1.46, 0.5), (1.46, 0.5)], 0.25);
        assert_eq!(
            density(seed, 60, mixture(&[(0.5, -5.0, 1.0), (0.5, 5.0, 1.0)])).modes().len(),
            2
        );
        // A swing seen at a random moment is most often at a turning point.
        assert_modes(
            density(seed, 20_000, |rng| rng.random_range(0.0..TAU).sin()).modes(),
            &[(-1.0, 0.5), (1.0, 0.5)],
            0.01,
        );
    }
}

#[test]
fn few_samples_mostly_show_two_clear_peaks() {
    let two = mixture(&[(0.5, 0.0, 1.0), (0.5, 4.0, 1.0)]);
    assert!((0..100).filter(|&seed| density(seed, 300, &two).modes().len() == 2).count() >= 85);
}

#[test]
fn close_peaks_are_one_and_light_peaks_are_none() {
    let close =
        density(0, 20_000, mixture(&[(0.3, 0.0, 0.01), (0.2, 1.5, 0.01), (0.5, 100.0, 0.01)]));
    assert_modes(close.modes(), &[(0.0, 0.5), (100.0, 0.5)], 0.01);
    assert_modes(
        density(0, 50_000, mixture(&[(0.994, 0.0, 1.0), (0.006, 9.0, 0.1)])).modes(),
        &[(0.0, 1.0)],
        0.15,
    );
    assert_eq!(
        density(0, 50_000, mixture(&[(0.985, 0.0, 1.0), (0.015, 9.0, 0.1)])).modes().len(),
        2
    );
}

#[test]
fn atoms_are_modes_at_their_own_values() {
    for value in [0.0, -3.0, PI, 1e9, 1e-300] {
        for samples in [1, 1000] {
            let constant = density(0, samples, |_| value);
            assert_modes(constant.modes(), &[(value, 1.0)], 0.0);
            let [mode] = constant.circular().unwrap().modes() else { panic!("{constant:?}") };
            assert!(wrap(mode.at - value).abs() < 1e-6);
        }
    }
    let die = density(0, 5000, |rng| f64::from(rng.random_range(-1..3)));
    assert_modes(die.modes(), &[(-1.0, 0.25), (0.0, 0.25), (1.0, 0.25), (2.0, 0.25)], 0.0);
}

#[test]
fn peaks_whole_turns_apart_are_one_on_the_circle() {
    for (seed, deviation) in (0..).zip([1e-9, 1e-3, 0.05, 0.4]) {
        let found = density(
            seed,
            20_000,
            mixture(&[(0.35, -PI, deviation), (0.3, 0.0, deviation), (0.35, PI, deviation)]),
        );
        let mut states = found.circular().unwrap().modes().to_vec();
        states.iter_mut().for_each(|state| state.at = state.at.abs());
        states.sort_by(|a, b| a.at.total_cmp(&b.at));
        assert_modes(&states, &[(0.0, 0.3), (PI, 0.7)], 0.25 * deviation);
        let [(_, copies)] = &found.false_peaks()[..] else { panic!("{:?}", found.false_peaks()) };
        assert_modes(copies, &[(-PI, 0.35), (PI, 0.35)], 0.25 * deviation);
    }
    assert_eq!(density(0, 5000, mixture(&[(0.5, -2.0, 0.1), (0.5, 2.0, 0.1)])).false_peaks(), []);
}

#[test]
fn the_density_resolves_a_needle_on_a_hill() {
    let found = density(0, 100_000, mixture(&[(0.8, 0.0, 1.0), (0.2, 1.0, 1e-6)]));
    let height =
        |x: f64| found.density()[found.edges().partition_point(|&edge| edge <= x) - 1] * TAU.sqrt();
    assert!(
        (height(0.0) / 0.8 - 1.0).abs() < 0.07 && (height(1.0) / 0.2e6 - 1.0).abs() < 0.07,
        "{found:?}"
    );
}
