use leastaction::ensemble::Study;
use leastaction::prelude::*;

use crate::{Oscillator, Wheels, assert_near};

fn unit() -> Spread {
    Spread::uniform(0.0, 1.0).unwrap()
}

/// The mean of the product of the first two inputs.
fn mean_product(study: &Study) -> f64 {
    study.fold(0.0, |sum, sample| sum + sample.inputs().take(2).product::<f64>())
        / study.samples() as f64
}

#[test]
fn the_members_of_a_family_are_independent() {
    for spread in [unit(), Spread::grid(0.0, 1.0).unwrap()] {
        let study =
            Ensemble::new(&Wheels::default()).vary("phi", spread).samples(4096).study(0.0).unwrap();
        assert_near(mean_product(&study), 0.25, 0.012);
    }
}

#[test]
fn sobol_points_beat_chance() {
    let ensemble = Ensemble::new(&Wheels::default()).vary("phi", unit()).sampler(Sampler::Sobol);
    // At random the error would be about 3e-3.
    assert_near(mean_product(&ensemble.samples(4096).study(0.0).unwrap()), 0.25, 3e-5);
}

#[test]
fn a_draw_depends_on_the_seed_the_name_and_the_sample_alone() {
    let x = |ensemble: Ensemble<Oscillator>| {
        ensemble.vary("x", unit()).study(0.0).unwrap().inputs_of(5).unwrap().pop()
    };
    let new = || Ensemble::new(&Oscillator::default());
    assert_eq!(x(new()), x(new().vary("k", unit()).samples(6)));
    assert_ne!(x(new()), x(new().seed(1)));
}

#[test]
fn the_start_follows_the_parameters_before_it_is_varied() {
    let ensemble = Ensemble::new(&Oscillator::default())
        .vary_start(|_, start| start.x_dot = -start.x)
        .vary_parameters(|rng, model| model.k = rng.random_range(2.0..3.0));
    let model = ensemble.study(1.0).unwrap().model_of(3).unwrap();
    let k = model.parameter_values()[0];
    assert!(k >= 2.0);
    assert_eq!(model.at(0.0).unwrap().state(), [2.0 * k, -2.0 * k]);
}

#[test]
fn bad_settings_are_refused_before_any_work() {
    let new = || Ensemble::new(&Oscillator::default());
    for (ensemble, says) in [
        (new().samples(0), "at least one"),
        (new().samples(u64::MAX), "limit"),
        (new().samples(1 << 33).sampler(Sampler::Sobol), "Sobol"),
        (new().vary_start(|_, start| start.x = 0.0).sampler(Sampler::Sobol), "closures"),
        (new().every(1e-7), "GB"),
        (new().every(-1.0), "every"),
        (new().threads(1 << 20), "threads"),
        (new().vary("energy", unit()), "computed"),
        (new().vary("kk", unit()), "kk"),
        (new().track("k"), "parameter"),
        (new().values("k", [1.0, 2.0]).samples(3), "2 values"),
        (new().values("k", [f64::NAN]), "finite"),
    ] {
        let error = ensemble.study(1.0).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(says), "{says}: {error}");
    }
}

#[test]
fn an_unknown_series_is_answered_with_the_families_too() {
    let path = Simulation::new(&Wheels::default()).until(0.0).unwrap();
    let message = |name| format!("{:?}", path.series(name).unwrap_err());
    assert!(message("phi").ends_with("it is a family; name one member, such as `phi[0]`"));
    assert!(message("unheard of").contains("there are: phi[0], "));
}
