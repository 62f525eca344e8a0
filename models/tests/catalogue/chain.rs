//! The hand-written chain, against the compiled ones and closed forms.

use leastaction::Point;
use leastaction::prelude::*;
use leastaction_models::{Chain3, Chain4, Chain5, Chain10, chain};

use crate::{assert_constant, assert_near, run};

/// The model with every parameter and starting value drawn from the seed.
fn scattered(mut model: AnyModel, seed: u64) -> AnyModel {
    let inputs =
        model.parameters().iter().chain(model.series()).filter(|each| each.kind().is_input());
    for (input, i) in inputs.cloned().collect::<Vec<_>>().iter().zip(1..) {
        model.assign(input, 1.6 + 1.5 * ((seed * 1000 + i * i) as f64).sin());
    }
    model
}

fn numbers(point: &Point) -> Vec<f64> {
    let matrices = [point.jacobian(), point.parameter_jacobian(), point.mass_matrix()];
    let vectors = [point.derivative(), point.forcing()];
    let entries = matrices.iter().flatten().chain(vectors.iter().flatten()).copied();
    entries.chain(point.values()).chain(point.scene()).collect()
}

#[test]
fn it_is_the_compiled_chain() {
    let compiled = [
        (3, AnyModel::new(&Chain3::default())),
        (4, AnyModel::new(&Chain4::default())),
        (5, AnyModel::new(&Chain5::default())),
        (10, AnyModel::new(&Chain10::default())),
    ];
    for (links, compiled) in compiled {
        let written = chain(links).unwrap();
        assert_eq!(written.name(), compiled.name());
        assert_eq!(
            (written.parameters(), written.series()),
            (compiled.parameters(), compiled.series())
        );
        assert_eq!(written.at(0.0).unwrap().state(), compiled.at(0.0).unwrap().state());
        for seed in 0..20 {
            let [found, expected] = [&written, &compiled]
                .map(|model| numbers(&scattered(model.clone(), seed).at(0.0).unwrap()));
            assert_eq!(found.len(), expected.len());
            for (found, expected) in found.into_iter().zip(expected) {
                assert_near(found, expected, 1e-9 * (1.0 + expected.abs()));
            }
        }
    }
}

#[test]
fn three_masses_released_horizontally() {
    for method in [Dop853::new(1e-10), Radau::new(1e-10), Gauss::new(0.005)] {
        let end = Simulation::new(&chain(3).unwrap()).method(method).until(1.0).unwrap().last();
        for (found, expected) in end.into_iter().zip([-0.142093, -0.163983, -0.860192]) {
            assert_near(found, expected, 1e-6);
        }
    }
}

#[test]
fn one_link_is_a_pendulum() {
    let mut pendulum = chain(1).unwrap();
    pendulum.set("g", 1.0).unwrap();
    // A quarter of the period from the horizontal is K(1/2).
    assert_near(run(&pendulum, 1.854_074_677_301_372).last()[0], 0.0, 1e-11);
    assert!(chain(0).is_err());
}

#[test]
fn the_squared_frequencies_are_the_roots_of_a_laguerre_polynomial() {
    let (links, mut hanging) = (30, chain(30).unwrap());
    hanging.set("theta", 0.0).unwrap();
    hanging.set("g", 1.0).unwrap();
    let stiffness = -hanging.at(0.0).unwrap().jacobian().view((links, 0), (links, links));
    // The roots of L_N sum to N², and their reciprocals to N.
    assert_near(stiffness.trace(), 900.0, 1e-9);
    assert_near(stiffness.try_inverse().unwrap().trace(), 30.0, 1e-9);
}

#[test]
fn a_thousand_links_keep_their_energy() {
    let mut long = chain(1000).unwrap();
    long.set("theta", 1.0).unwrap();
    let path = run(&long, 0.2);
    assert!(path.last()[0] < 0.99);
    assert_constant(&path, "energy", 1e-6);
}

#[test]
fn the_unit_of_mass_makes_no_difference() {
    let chain = Chain10 { m: std::array::from_fn(|i| 1.0 + i as f64), ..Default::default() };
    let mut state = chain.start();
    state.theta = std::array::from_fn(|i| (i as f64).sin());
    let expected = chain.derivative(0.0, &state);
    // Beyond the masses of electrons and of galaxies, in kilograms.
    for unit in [1e-60, 1e60] {
        let scaled = Chain10 { m: chain.m.map(|mass| mass * unit), ..chain };
        assert_near((scaled.derivative(0.0, &state) - expected).amax(), 0.0, 1e-11);
    }
}
