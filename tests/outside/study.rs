//! The peak load on a buffer is v √(k m), which is log-normal if v and k are.

use leastaction::Error;

use leastaction::prelude::*;
use std::f64::consts::{FRAC_PI_2, TAU};

model! {
    /// A wagon that compresses a buffer, and is latched when it comes to rest.
    struct Wagon {
        param m = 1, k = 1, v = 1;
        require m > 0;
        coord x;
        init der(x) = v;
        mass m at [x];
        potential k * x^2 / 2;
        output load = k * x;
        when latched: der(x) <= 0 { stop; }
    }
}

const SAMPLES: u64 = 4096;
const END: f64 = 5.0;
/// The deviation of ln(load): √(0.2² + (0.3 / 2)²).
const SIGMA: f64 = 0.25;

fn uncertain() -> Result<Ensemble<'static, Wagon>, Error> {
    Ok(Ensemble::new(&Wagon::default())
        .samples(SAMPLES)
        .vary("v", Spread::lognormal(0.0, 0.2)?)
        .vary("k", Spread::lognormal(0.0, 0.3)?)
        .track("load")
        .every(END))
}

#[test]
fn the_peak_load_is_lognormal() -> Result<(), Error> {
    let statistics = uncertain()?.sampler(Sampler::Sobol).pdf("load").until(END)?;
    assert_eq!((statistics.stopped(), statistics.failed()), (SAMPLES, 0));
    let load = statistics.series("load")?;
    let mean = (SIGMA * SIGMA / 2.0).exp();
    assert!((load.mean()[1] - mean).abs() < 1e-3);
    assert!((load.std()[1] - mean * (SIGMA * SIGMA).exp_m1().sqrt()).abs() < 3e-3);
    for (level, z) in [(0.05, -1.644_854), (0.5, 0.0), (0.95, 1.644_854)] {
        assert!((load.quantile(level)?[1].ln() - SIGMA * z).abs() < 0.015);
    }

    let exact = |y: f64| (-(y.ln() / SIGMA).powi(2) / 2.0).exp() / (y * SIGMA * TAU.sqrt());
    let pdf = &load.pdf().expect("a density")[1];
    let bins = pdf.edges().windows(2).zip(pdf.density());
    let distance: f64 =
        bins.map(|(e, p)| (p - exact(e[0].midpoint(e[1]))).abs() * (e[1] - e[0])).sum();
    assert!(distance < 0.06);
    assert_eq!(pdf.modes().len(), 1);
    assert!((pdf.modes()[0].at - (-SIGMA * SIGMA).exp()).abs() < 0.1);
    Ok(())
}

#[test]
fn the_chance_of_overload_is_a_normal_tail() -> Result<(), Error> {
    let study = uncertain()?.study(END)?;
    assert!(study.input_names().eq(["k", "v"]));
    let overloads = study.fold(0, |count, sample| {
        let inputs: Vec<f64> = sample.inputs().collect();
        let load = sample.series("load").unwrap()[1];
        assert!((load - inputs[1] * inputs[0].sqrt()).abs() < 1e-7);
        assert!((sample.end() - FRAC_PI_2 / inputs[0].sqrt()).abs() < 1e-7);
        count + u32::from(load > (2.0 * SIGMA).exp())
    });
    // A normal variable is two deviations above its mean with probability 0.02275.
    let expected = 0.02275 * SAMPLES as f64;
    assert!((f64::from(overloads) - expected).abs() < 4.0 * expected.sqrt());
    Ok(())
}

#[test]
fn samples_of_negative_mass_fail_alone() -> Result<(), Error> {
    let study = uncertain()?
        .vary_parameters(|rng, wagon| wagon.m = rng.random_range(-0.25..0.75))
        .study(END)?;
    let statistics = study.run()?;
    assert!((statistics.failed() as f64 / SAMPLES as f64 - 0.25).abs() < 0.03);
    assert_eq!(statistics.count()[1], SAMPLES - statistics.failed());
    let rerun = study.sample(statistics.failures()[0].samples()[0]);
    assert!(matches!(rerun, Err(Error::Requirement { .. })));
    Ok(())
}

#[test]
fn the_seed_alone_decides_the_result() -> Result<(), Error> {
    let first = uncertain()?.seed(7).threads(2).until(END)?;
    assert_eq!(first, uncertain()?.seed(7).threads(1).lanes(false).until(END)?);
    let other = uncertain()?.seed(8).until(END)?;
    assert_ne!(first.series("load")?.mean(), other.series("load")?.mean());
    Ok(())
}
