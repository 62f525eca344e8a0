//! The chance that a storey drifts too far, under a recorded ground motion and random gusts.

use leastaction::Error;
use leastaction::prelude::*;
use leastaction::rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
use leastaction::rand_distr::StandardNormal;

/// With `elastic` below 1, the rest of its stiffness yields by the law of Bouc and Wen.
const MODEL: &str = "
param m = 1000, k = 4e4, c = 600, gust = 300, elastic = 1, reach = 0.02;
table ground;
noise wind;
coord x;
state z;
mass m at [x];
der(z) = (der(x) - abs(der(x)) * z * abs(z) / 2 - der(x) * z^2 / 2) / reach;
let restoring = k * (elastic * x + (1 - elastic) * reach * z);
force -c * der(x) - restoring - m * ground(t) + gust * wind on x;
";
const END: f64 = 2.0;

/// The acceleration of the ground, every 0.02 s.
fn record() -> Vec<(f64, f64)> {
    let shake = |t: f64| (t, 0.6 * t * (-t).exp() * ((5.0 * t).sin() + 0.5 * (13.0 * t).cos()));
    (0..=100).map(|i| shake(f64::from(i) / 50.0)).collect()
}

fn storey() -> Result<AnyModel, Error> {
    let mut storey = AnyModel::from_source("storey.model", MODEL)?;
    storey.set_table("ground", record())?;
    Ok(storey)
}

/// The mean and the deviation of the elastic storey's drift at the end, by Duhamel's integral.
fn gaussian_drift() -> (f64, f64) {
    let (decay, record) = (0.3_f64, record());
    let frequency = (40.0 - decay * decay).sqrt();
    let (mut mean, mut variance, dt) = (0.0, 0.0, END / 20_000.0);
    for i in 0..20_000 {
        let t = (i as f64 + 0.5) * dt;
        let ((t0, a0), (t1, a1)) = (record[i / 200], record[i / 200 + 1]);
        let response = (-decay * (END - t)).exp() * (frequency * (END - t)).sin() / frequency;
        mean -= response * (a0 + (a1 - a0) * (t - t0) / (t1 - t0)) * dt;
        variance += (0.3 * response).powi(2) * dt;
    }
    (mean, variance.sqrt())
}

#[test]
fn the_elastic_drift_has_a_normal_tail() -> Result<(), Error> {
    let (mean, deviation) = gaussian_drift();
    let spread = Ensemble::new(&storey()?).samples(4000).track("x").every(END).until(END)?;
    let drift = spread.series("x")?;
    assert!((drift.mean()[1] - mean).abs() < 4.0 * deviation / 4000_f64.sqrt());
    assert!((drift.std()[1] / deviation - 1.0).abs() < 0.05);

    // A normal variable is four deviations above its mean with probability 3.167e-5.
    let beyond = format!("x > {}", mean + 4.0 * deviation);
    let [low, high] =
        Ensemble::new(&storey()?).samples(20_000).probability(&beyond, END)?.interval();
    assert!(low < 3.167e-5 && 3.167e-5 < high && high < 4.0 * low, "{low} to {high}");
    Ok(())
}

/// The greatest drift of one yielding storey of stiffness `k`, by Heun's scheme.
fn peak(k: f64, record: &[(f64, f64)], rng: &mut Xoshiro256PlusPlus) -> f64 {
    let (mut state, mut peak, h) = ([0.0_f64; 3], 0.0_f64, 0.01_f64);
    let ground = |i: usize| f64::midpoint(record[i / 2].1, record[i.div_ceil(2)].1);
    for i in 0..200 {
        let gust = 0.3 * rng.sample::<f64, _>(StandardNormal) / h.sqrt();
        let rate = |[x, v, z]: [f64; 3], ground: f64| {
            let restoring = k / 1000.0 * (0.7 * x + 0.3 * 0.02 * z);
            let hysteresis = (v - v.abs() * z * z.abs() / 2.0 - v * z * z / 2.0) / 0.02;
            [v, gust - 0.6 * v - restoring - ground, hysteresis]
        };
        let first = rate(state, ground(i));
        let second = rate([0, 1, 2].map(|j| state[j] + h * first[j]), ground(i + 1));
        state = [0, 1, 2].map(|j| state[j] + h * f64::midpoint(first[j], second[j]));
        peak = peak.max(state[0]);
    }
    peak
}

#[test]
fn an_uncertain_yielding_storey_fails_as_often_as_in_a_plain_count() -> Result<(), Error> {
    let mut storey = storey()?;
    storey.set("elastic", 0.7)?;
    let uncertain = Ensemble::new(&storey).vary("k", Spread::uniform(3e4, 5e4)?);
    let chance = uncertain.samples(5000).probability("max(x) > 0.11", END)?;

    let (mut rng, record) = (Xoshiro256PlusPlus::seed_from_u64(1), record());
    let fails = |_: &u32| peak(rng.random_range(3e4..5e4), &record, &mut rng) > 0.11;
    let counted = (0..40_000).filter(fails).count() as f64;
    let [low, high] = chance.interval().map(|chance| chance * 40_000.0);
    assert!(
        counted > 100.0 && high < 3.0 * low && chance.failed() == 0,
        "{counted}: {low} to {high}"
    );
    assert!(
        (low - 2.0 * counted.sqrt()..high + 2.0 * counted.sqrt()).contains(&counted),
        "{counted}: {low} to {high}"
    );
    Ok(())
}
