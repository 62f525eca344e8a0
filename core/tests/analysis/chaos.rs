use leastaction::analysis::{Chaos, Indicator, Poincare};
use leastaction::prelude::*;

use crate::{Spring, assert_near, assert_refused};

model! {
    pub struct HenonHeiles {
        param c = 0, coupling = 0;
        coord x, y;
        kinetic (der(x)^2 + der(y)^2) / 2 + coupling * der(x) * der(y);
        potential (x^2 + y^2) / 2 + x^2 * y - y^3 / 3;
        dissipation c * der(x)^2;
    }
}

model! {
    /// The x²y² potential, barely confined, in which nearly every orbit is chaotic.
    struct Quartic {
        coord x, y;
        kinetic (der(x)^2 + der(y)^2) / 2;
        potential x^2 * y^2 / 2 + (x^4 + y^4) / 400;
    }
}

fn census<M: Model>(model: &M, energy: f64, reach: f64) -> Chaos<M> {
    let chaos = Chaos::new(model).section("x", 0.0).energy(energy).samples(32);
    chaos.over("y", -reach..=reach).over("y_momentum", -reach..=reach)
}

#[test]
fn one_kind_of_orbit_is_not_split_in_two() {
    for &indicator in Indicator::ALL {
        let regular =
            census(&HenonHeiles::default(), 0.05, 0.5).indicator(indicator).until(400.0).unwrap();
        assert_eq!((regular.fraction(), regular.interval().0), (0.0, 0.0), "{indicator}");
        let chaotic =
            census(&Quartic::default(), 0.5, 4.0).indicator(indicator).until(200.0).unwrap();
        assert!(chaotic.fraction() > 0.93, "{indicator}: {}", chaotic.fraction());
    }
}

#[test]
fn the_values_do_not_depend_on_threads_or_neighbours() {
    for indicator in [Indicator::Sali, Indicator::Descriptor] {
        let [few, many] = [(1, 5), (3, 70)].map(|(threads, samples)| {
            let chaos = census(&HenonHeiles::default(), 0.15, 0.7).indicator(indicator);
            chaos.threads(threads).samples(samples).until(50.0).unwrap()
        });
        assert_eq!(few.values(), &many.values()[..5]);
    }
}

#[test]
fn orbits_start_at_the_energy_even_where_momentum_is_not_velocity() {
    let model = HenonHeiles { coupling: 0.5, c: 0.0 };
    let section = Poincare::new(&model).section("x", 0.0).energy(0.1).orbits(4);
    let section = section.over("y", -0.4..=0.4).over("y_momentum", -0.4..=0.4).until(50.0).unwrap();
    for orbit in section.orbits() {
        assert!(orbit.times()[0] > 1.0);
        assert_near(orbit.series("energy").unwrap(), &vec![0.1; orbit.times().len()], 1e-7);
    }
}

#[test]
fn what_has_no_shell_is_refused() {
    let damped = HenonHeiles { c: 0.1, coupling: 0.0 };
    assert_refused(census(&damped, 0.1, 0.5).until(100.0), "conserve");
    assert_refused(census(&HenonHeiles::default(), -1.0, 0.5).until(100.0), "no start");
    assert_refused(census(&HenonHeiles::default(), 0.1, 0.5).power(2.0).until(100.0), "power");
    assert_refused(census(&Spring::default(), 0.1, 0.5).until(100.0), "two or more");
}
