//! A seed's draws are the same in every release, whatever the version of `rand`.

use leastaction::prelude::*;

use crate::Blast;

model! {
    struct Pair {
        coord theta[2];
        kinetic (der(theta[0])^2 + der(theta[1])^2) / 2;
    }
}

#[test]
fn every_distribution_draws_what_it_always_has() {
    #[rustfmt::skip]
    let cases = [
        (Spread::normal(1.0, 2.0),
         [2.3135729117301427, -1.543642244410521, 4.238782482063862, 0.8653047499022263],
         [-1.3776897884030692, 1.3474520064883524, 0.2661684171994356, 2.887379863915781]),
        (Spread::uniform(-1.0, 3.0),
         [1.919979668747946, -0.5523206548465924, 2.4566516823997167, 0.9047727561922597],
         [-0.5309985838897755, 1.2758383987411324, 0.4273636638415995, 2.309343759184879]),
        (Spread::lognormal(0.5, 0.25),
         [1.9429289721566547, 1.1996678411647828, 2.4715557490014595, 1.6211942900881484],
         [1.2248137314178966, 1.7219054558505857, 1.5042148265810233, 2.0874067017872613]),
        (Spread::vonmises(1.0, 4.0),
         [1.3195201822001748, 0.35613275148271806, 1.5796334176626754, 0.9690162876972381],
         [0.3712985055918886, 1.090177354493054, 0.8092854748293826, 1.4954514676140118]),
        (Spread::grid(0.0, 2.0), [0.25, 0.75, 1.25, 1.75], [0.25, 0.75, 1.25, 1.75]),
    ];
    for (spread, random, sobol) in cases {
        let spread = spread.unwrap();
        for (sampler, wanted) in [(Sampler::Random, random), (Sampler::Sobol, sobol)] {
            let ensemble = Ensemble::new(&Blast::default()).vary("x", spread.clone());
            assert_eq!(draws(ensemble.sampler(sampler).samples(4)), wanted, "{spread} {sampler:?}");
        }
    }
}

/// The inputs of each sample in turn, with the seed 7.
fn draws(ensemble: Ensemble<impl Model>) -> Vec<f64> {
    let study = ensemble.seed(7).study(0.0).unwrap();
    (0..study.samples()).flat_map(|sample| study.inputs_of(sample).unwrap()).collect()
}

#[test]
fn each_member_of_a_family_draws_what_it_always_has() {
    let of = |spread: Result<Spread, _>, sampler| {
        let ensemble = Ensemble::new(&Pair::default()).vary("theta", spread.unwrap());
        draws(ensemble.sampler(sampler).samples(4))
    };
    assert_eq!(
        of(Spread::grid(0.0, 8.0), Sampler::Random),
        [1.0, 7.0, 3.0, 3.0, 5.0, 5.0, 7.0, 1.0]
    );
    assert_eq!(
        of(Spread::uniform(0.0, 1.0), Sampler::Sobol)[..4],
        [0.11725035402755613, 0.49902975299600183, 0.5689595996852831, 0.8997839316780715]
    );
}

/// Rare draws take other paths through the ziggurat, such as its tail.
#[test]
fn a_long_run_of_normal_draws_is_what_it_always_was() {
    let ensemble = Ensemble::new(&Blast::default()).vary("x", Spread::normal(0.0, 1.0).unwrap());
    let sum: f64 = draws(ensemble.samples(50_000)).iter().sum();
    crate::assert_near(sum, 264.79024122545434, 1e-11);
}
