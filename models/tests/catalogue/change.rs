use std::f64::consts::FRAC_PI_4;

use leastaction::prelude::*;
use leastaction_models::*;

use crate::{assert_constant, assert_near, last, run};

#[test]
fn the_springs_exact_solution_holds_in_every_regime_from_any_start() {
    for mu in [0.0, 3.0, 10.0, 10.0 + 1e-9, 25.0] {
        let model = MassSpring { mu, rest: 0.25, ..Default::default() };
        let start = MassSpringState { u: -1.0, u_dot: 2.0 };
        let run = Simulation::new(&model).start(start).from(3.0).method(Dop853::new(1e-12));
        let path = run.until(500.0).unwrap();
        path.series("error").unwrap().iter().for_each(|&error| assert_near(error, 0.0, 1e-8));
    }
    assert_near(last(&run(&MassSpring::default(), 2.0), "exact"), 2_f64.cos(), 1e-15);
}

#[test]
fn euler_gains_energy_and_its_semi_implicit_form_is_stable_below_two() {
    let energies = |method: Method| {
        let path = Simulation::new(&MassSpring::default()).method(method).until(200.0).unwrap();
        path.series("energy").unwrap().to_vec()
    };
    assert!(energies(Euler::new(0.1)).is_sorted_by(|a, b| a < b));
    assert!(energies(SemiImplicitEuler::new(1.9)).iter().all(|&energy| energy < 100.0));
    assert!(energies(SemiImplicitEuler::new(2.1)).iter().any(|&energy| energy > 1e6));
}

#[test]
fn a_level_shot_lands_and_slides() {
    let path = run(&Cannon::default(), 2000.0);
    assert!(path.stopped());
    assert_near(path.events()[0].time(), 127.73505, 5e-6);
    assert_near(path.last().flight, 51.92094, 5e-6);
    assert_near(path.last().x, 66.4407, 5e-5);
}

#[test]
fn the_longest_flight_is_at_the_stated_angle() {
    let flight = |cannon: Cannon, phi| run(&Cannon { phi, ..cannon }, 2000.0).last().flight;
    let level = Cannon { k: 0.0, height: 0.0, ..Default::default() };
    for (cannon, phi, longest) in
        [(Cannon::default(), 0.464244, 66.08054), (level, FRAC_PI_4, 0.55 * 0.55 / 0.003)]
    {
        let best = flight(cannon, phi);
        assert_near(best, longest, 5e-6);
        assert!(flight(cannon, phi - 1e-4) < best && flight(cannon, phi + 1e-4) < best);
    }
}

#[test]
fn the_square_law_gives_the_survivors() {
    let path = run(&Lanchester::default(), 500.0);
    assert!(path.stopped());
    assert_constant(&path, "advantage", 1e-8);
    assert_near(path.last().e1, 80.0, 1e-9);
    assert_near(*path.times().last().unwrap(), 100.0 * 2_f64.ln(), 1e-8);
    let path = run(&Lanchester { k1: 0.001, ..Default::default() }, 500.0);
    assert_near(path.last().e2, 2600_f64.sqrt(), 1e-8);
}

#[test]
fn predators_and_prey_keep_their_invariant_even_from_a_crowd() {
    assert_constant(&run(&PredatorPrey::default(), 20.0), "invariant", 1e-9);
    let mut crowded = AnyModel::new(&PredatorPrey::default());
    crowded.set("r", 150.0).unwrap();
    crowded.set("f", 150.0).unwrap();
    // The rabbits fall to 5e-155, so only a relative tolerance can follow them.
    let method = Dop853::new(1e-12).atol(0.0);
    let path = Simulation::new(&crowded).method(method).until(20.0).unwrap();
    assert_constant(&path, "invariant", 1e-6);
}

#[test]
fn the_break_hits_the_red_and_ends_on_the_table() {
    let model = Billiards::default();
    let path = run(&model, 1000.0);
    assert!(path.stopped());
    assert_near(last(&path, "energy"), 0.5, 1e-9);
    // Under drag the cue ball covers 400 (1 − exp(−0.0075 t)), until the centres are 2.8 apart.
    let distance = 30.0 - (2.8_f64.powi(2) - 1.0).sqrt();
    assert_eq!(path.events()[0].name(), "hit[0][1]");
    assert_near(path.events()[0].time(), -(1.0 - distance / 400.0).ln() / 0.0075, 1e-9);
    let cushion = path.events().iter().find(|event| event.name() == "end_cushion[1]").unwrap();
    assert_near(cushion.after()[7], -0.6 * cushion.before()[7], 1e-14);
    assert_near(cushion.after()[10], 0.6 * cushion.before()[10], 1e-14);
    for state in path.states() {
        assert!(state.x.iter().all(|x| x.abs() < 38.6 + 1e-9));
        assert!(state.y.iter().all(|y| y.abs() < 23.6 + 1e-9));
    }
}

#[test]
fn the_four_signals_have_their_closed_forms() {
    let input = |t: f64| 50.0 + 25.0 * (t / 10.0).sin();
    let path = run(&Signals { lag: 7.0, a: 0.8, ..Default::default() }, 30.0);
    assert_near(last(&path, "derivative"), 2.5 * 3_f64.cos(), 1e-13);
    assert_near(last(&path, "integral"), 1500.0 + 250.0 * (1.0 - 3_f64.cos()), 1e-8);
    assert_near(last(&path, "delayed"), input(23.0), 1e-8);
    let smoothed = (1..=30).fold(50.0, |kept, n| 0.2 * input(f64::from(n)) + 0.8 * kept);
    assert_near(last(&path, "smoothed"), smoothed, 1e-12);
}
