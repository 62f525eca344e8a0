//! A thousand random shots.

use leastaction::prelude::*;
use leastaction::rand::SeedableRng;
use leastaction::rand::rngs::Xoshiro256PlusPlus;
use leastaction_models::{Billiards, BilliardsState};

use crate::{assert_constant, assert_near};

const SHOTS: usize = 1000;

/// Balls anywhere on the table, and the cue ball aimed at or near the red, so that most shots hit.
fn random_shot(rng: &mut Xoshiro256PlusPlus, model: &mut Billiards) -> BilliardsState {
    model.radius = rng.random_range(0.6..4.0);
    let mut start = model.start();
    while least_gap(model, &start) < 0.0 || start == model.start() {
        start.x = [(); 3].map(|()| rng.random_range(-40.0..40.0));
        start.y = [(); 3].map(|()| rng.random_range(-25.0..25.0));
    }
    let aim =
        (start.y[1] - start.y[0]).atan2(start.x[1] - start.x[0]) + rng.random_range(-0.1..0.1);
    let speed: f64 = rng.random_range(1.0..10.0);
    (start.x_dot[0], start.y_dot[0]) = (speed * aim.cos(), speed * aim.sin());
    start
}

/// The least distance of a ball from another or from a cushion.
fn least_gap(model: &Billiards, state: &BilliardsState) -> f64 {
    let (x, y) = (state.x, state.y);
    let gaps = (0..3).flat_map(|i| {
        let apart = (x[i] - x[(i + 1) % 3]).hypot(y[i] - y[(i + 1) % 3]);
        [apart - model.radius, 40.0 - x[i].abs(), 25.0 - y[i].abs()]
    });
    gaps.fold(f64::INFINITY, |least, gap| if gap < least || gap.is_nan() { gap } else { least })
        - model.radius
}

#[test]
fn no_ball_overlaps_another_or_leaves_the_table() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for shot in 0..SHOTS {
        let restitution = [1.0, 0.0, rng.random()][shot % 3];
        let mut model = Billiards { restitution, ..Default::default() };
        let start = random_shot(&mut rng, &mut model);
        let path = Simulation::new(&model).start(start).every(0.25).until(2000.0).unwrap();
        assert!(path.stopped(), "shot {shot}");
        assert!(path.states().all(|state| least_gap(&model, &state) > -1e-9), "shot {shot}");
    }
}

#[test]
fn without_losses_energy_and_momentum_are_kept() {
    let (mut rng, mut hits) = (Xoshiro256PlusPlus::seed_from_u64(2), 0);
    for shot in 0..SHOTS {
        let mut model = Billiards { cushion: 1.0, drag: 0.0, ..Default::default() };
        let start = random_shot(&mut rng, &mut model);
        let path = Simulation::new(&model).start(start).every(0.25).until(60.0).unwrap();
        assert_constant(&path, "energy", 1e-9);
        assert!(path.states().all(|state| least_gap(&model, &state) > -1e-9), "shot {shot}");
        for hit in path.events().iter().filter(|event| event.name().starts_with("hit")) {
            for along_one_axis in [6..9, 9..12] {
                let total = |values: &[f64]| values[along_one_axis.clone()].iter().sum();
                assert_near(total(hit.after()), total(hit.before()), 1e-12);
            }
            hits += 1;
        }
    }
    assert!(hits > SHOTS, "only {hits} hits");
}
