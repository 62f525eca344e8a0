//! Small motions at extreme ratios of stiffness and of mass.

use leastaction::analysis::{Linearization, Lyapunov, Modes, Stability};
use leastaction::prelude::*;

use crate::{Spring, assert_near, assert_refused, with};

model! {
    /// Two masses, with a spring to the wall on the first, one between them, and `soft` on both.
    struct Pair {
        param wall = 0, link = 0, soft = 0, c = 0, heavy = 1, weight = 0, field = 0;
        coord x = 0.1, y = 0.3;
        kinetic (heavy * der(x)^2 + der(y)^2) / 2;
        potential (wall * x^2 + link * (x - y)^2 + soft * (x^2 + y^2)) / 2 + weight * y;
        dissipation c * (der(x)^2 + der(y)^2) / 2;
        force field * der(y) on x;
        force -field * der(x) on y;
    }
}

model! {
    /// A rod that is a stiff spring.
    struct Elastic {
        param k = 1;
        coord x = 0.6, y = -0.8;
        mass 1 at [x, y];
        gravity [0, -4];
        potential k * (sqrt(x^2 + y^2) - 1)^2 / 2;
    }
}

model! {
    /// Three atoms that are free to drift and to turn.
    struct Molecule {
        param k = 1.7, c = 0;
        coord x[3] = [0.1, 1.2, 0.4], y[3] = [0.0, 0.3, 1.1];
        for i in 0..3 {
            mass 1.3 at [x[i], y[i]];
        }
        let a = sqrt((x[0] - x[1])^2 + (y[0] - y[1])^2);
        let b = sqrt((x[1] - x[2])^2 + (y[1] - y[2])^2);
        let d = sqrt((x[2] - x[0])^2 + (y[2] - y[0])^2);
        potential k * ((a - 1)^2 + (b - 1)^2 + (d - 1)^2) / 2;
        dissipation c * (der(a)^2 + der(b)^2 + der(d)^2) / 2;
    }
}

model! {
    /// A follower force makes y and z flutter, with ω² = 1 ± i.
    struct Flutter {
        param k = 1;
        coord x = 0.1, y = 0.1, z = 0.1;
        mass 1 at [x, y, z];
        potential (k * x^2 + y^2 + z^2) / 2;
        force z on y;
        force -y on z;
    }
}

model! {
    /// A double pendulum in Cartesian coordinates, which starts with a bend.
    struct Slack {
        param load = 1;
        coord x = 0.6, y = -0.8, u = 0.6, v = -1.8;
        mass 1 at [x, y];
        mass load at [u, v];
        gravity [0, -1];
        constraint x^2 + y^2 = 1;
        constraint (u - x)^2 + (v - y)^2 = 1;
    }
}

#[test]
fn a_heavy_load_pulls_a_linkage_taut() {
    for load in [1e-6, 1e3, 1e6] {
        let small = modes(Slack::default(), &[("load", load)]);
        assert_near(&small.equilibrium().state()[..4], &[0.0, -1.0, 0.0, -2.0], 1e-9);
        let square = 1.0 / (1.0 + (load / (1.0 + load)).sqrt());
        assert_near(&small.frequencies()[..1], &[square.sqrt()], 1e-8);
    }
}

fn modes(model: impl Model, values: &[(&str, f64)]) -> Linearization {
    Modes::new(&with(&model, values)).find().unwrap_or_else(|error| panic!("{values:?}: {error}"))
}

fn growth(small: &Linearization) -> f64 {
    small.eigenvalues().last().unwrap().re
}

#[test]
fn a_stiff_spring_hides_no_soft_mode() {
    for spring in ["wall", "link"] {
        for k in [1e6, 1e12, 1e15, 1e20] {
            let pair = |soft, c| modes(Pair::default(), &[(spring, k), ("soft", soft), ("c", c)]);
            let found = [pair(-1.0, 0.0), pair(-4.0, 3.0), pair(4.0, 0.0), pair(4.0, 1.0)];
            let verdicts =
                [Stability::Unstable, Stability::Unstable, Stability::Neutral, Stability::Stable];
            assert_eq!(found.each_ref().map(Linearization::stability), verdicts, "{spring} = {k}");
            assert_near(&found.each_ref().map(growth)[..3], &[1.0, 1.0, 0.0], 1e-9);
            assert_near(&found[2].frequencies()[..1], &[2.0], 1e-9);
            found.iter().for_each(|each| assert_near(each.equilibrium().state(), &[0.0; 4], 1e-12));
        }
    }
}

#[test]
fn stiffness_hides_no_instability_that_other_forces_meet() {
    for k in [1e15, 1e30, 1e100] {
        let spun = modes(Pair::default(), &[("wall", k), ("soft", -1.0), ("field", 3.0)]);
        assert_near(&[growth(&spun)], &[1.0], 1e-9);
        let flutter = modes(Flutter::default(), &[("k", k)]);
        assert_near(&[growth(&flutter)], &[2_f64.powf(0.25) * 22.5_f64.to_radians().sin()], 1e-9);
    }
    // c λ + k = 0 for the slow roots.
    for soft in [-1.0, 1.0] {
        let creeping = modes(Pair::default(), &[("link", 1.0), ("soft", soft), ("c", 1e12)]);
        assert_near(&[1e12 * growth(&creeping)], &[-soft], 1e-9);
    }
}

#[test]
fn a_heavy_mass_has_its_slow_mode() {
    for heavy in [1e12, 1e20, 1e30] {
        let values = [("heavy", heavy), ("wall", 4.0), ("link", 1.0), ("weight", 1.0)];
        let small = modes(Pair::default(), &values);
        assert_near(&small.equilibrium().state()[..2], &[-0.25, -1.25], 1e-12);
        assert_near(
            &[small.frequencies()[0] * heavy.sqrt(), small.frequencies()[1]],
            &[2.0, 1.0],
            1e-9,
        );
    }
}

#[test]
fn a_stiff_rod_swings_down() {
    for k in [1e3, 1e6, 1e9, 1e12] {
        let (small, length) = (modes(Elastic::default(), &[("k", k)]), 1.0 + 4.0 / k);
        assert_near(&small.equilibrium().state()[..2], &[0.0, -length], 1e-9);
        assert_near(&small.frequencies()[..1], &[(4.0 / length).sqrt()], 1e-15 * k + 1e-12);
    }
}

#[test]
fn free_motions_are_neutral_and_a_falling_pair_has_no_rest() {
    for k in [1e-7, 0.3, 1.7, 3e5, 1e13] {
        for c in [0.0, 0.3] {
            let small = modes(Molecule::default(), &[("k", k), ("c", c * k.sqrt())]);
            let squares = Vec::from_iter(small.frequencies().iter().map(|w| 1.3 * w * w / k));
            assert_near(&squares, &[0.0, 0.0, 0.0, 1.5, 1.5, 3.0], 1e-9);
            assert_eq!((small.stability(), &squares[..3]), (Stability::Neutral, &[0.0; 3][..]));
        }
        let falling = with(&Pair::default(), &[("link", k), ("weight", 1.0)]);
        assert_refused(Modes::new(&falling).find(), "no equilibrium");
    }
}

#[test]
fn no_number_is_too_large_or_too_small() {
    for k in [1e-300, 1e-155, 1e155, 1e300] {
        // (λ + √k)(λ + 2 √k) = 0
        let small = modes(Spring::default(), &[("k", 2.0 * k), ("c", 3.0 * k.sqrt())]);
        assert_near(&[growth(&small) / k.sqrt()], &[-1.0], 1e-12);
    }
    for k in [f64::MAX, 5e-324] {
        let _ = Modes::new(&with(&Pair::default(), &[("link", k), ("c", k), ("soft", 1.0)])).find();
    }
}

#[test]
fn a_fast_motion_annihilates_no_perturbation() {
    let model = with(&Pair::default(), &[("wall", 1e24), ("link", 1e16), ("heavy", 1e8)]);
    let spectrum = Lyapunov::new(&model).until(1e-6).unwrap();
    assert_near(spectrum.exponents(), &[0.0; 4], 3e6);
}
