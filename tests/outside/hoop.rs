//! A bead on a hoop is fitted to a swing of the hoop at rest. The fit then predicts the speed of
//! spin at which the bead leaves the bottom, √(g / r).

use leastaction::Error;
use leastaction::analysis::{BifurcationKind, Branch, Fit, Record, Stability};
use leastaction::prelude::*;
use leastaction::rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

model! {
    /// A bead on a hoop that spins about its vertical diameter.
    struct Hoop {
        param r = 1, drag = 0.1, spin = 0, g = 9.81;
        coord theta: angle;
        mass 1 at r * [sin(theta) * cos(spin * t), sin(theta) * sin(spin * t), -cos(theta)];
        gravity [0, 0, -g];
        dissipation drag * (r * der(theta))^2 / 2;
    }
}

const RADIUS: f64 = 0.3;
const DRAG: f64 = 0.4;
const RELEASE: f64 = 2.0;

/// The angle every 0.02 s, read to within 0.01, from θ̈ = −(g / r) sin θ − drag θ̇ by the midpoint rule.
fn measurements() -> Record {
    let rate = |[angle, speed]: [f64; 2]| [speed, -9.81 / RADIUS * angle.sin() - DRAG * speed];
    let (mut state, mut rng, h) = ([RELEASE, 0.0], Xoshiro256PlusPlus::seed_from_u64(1), 1e-4);
    let read = |_| {
        let angle = state[0] + rng.random_range(-0.01..0.01);
        for _ in 0..200 {
            let middle = rate([0, 1].map(|i| state[i] + h / 2.0 * rate(state)[i]));
            state = [0, 1].map(|i| state[i] + h * middle[i]);
        }
        angle
    };
    Record::new((0..300).map(|i| f64::from(i) / 50.0)).column("theta", (0..300).map(read))
}

#[test]
fn the_fitted_hoop_has_its_pitchfork_where_the_true_one_does() -> Result<(), Error> {
    let fit = Fit::new(&Hoop::default()).data(measurements());
    let found = fit.over("r", 0.01..).over("drag", 0.0..).over("theta", ..).find()?;
    for (i, truth) in [RADIUS, DRAG, RELEASE].into_iter().enumerate() {
        let error = found.standard_errors()[i];
        assert!((found.best()[i] - truth).abs() < 4.0 * error && error < 0.01 * truth);
    }

    let mut hanging = found.model().clone();
    hanging.set("theta", 0.0)?;
    let diagram = Branch::new(&hanging).over("spin", 1.0..=10.0).switches(1).follow()?;
    let [bottom, raised] = diagram.arms() else { panic!("two branches") };
    let [pitchfork] = bottom.bifurcations() else { panic!("one bifurcation") };
    assert_eq!(pitchfork.kind(), BifurcationKind::Branch);
    assert!((pitchfork.at() / (9.81 / RADIUS).sqrt() - 1.0).abs() < 1e-3);

    // Beyond it the bead rests where cos θ = g / (r spin²).
    for point in raised.points().iter().filter(|point| point.at() > 1.01 * pitchfork.at()) {
        let height = 9.81 / (found.best()[0] * point.at().powi(2));
        assert!((point.state().value("theta")?.cos() - height).abs() < 1e-7);
        assert_eq!(point.stability(), Stability::Stable);
    }
    assert!(raised.points().iter().any(|point| point.at() > 9.9));
    Ok(())
}
