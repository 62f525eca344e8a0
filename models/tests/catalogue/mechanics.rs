use leastaction::prelude::*;
use leastaction_models::*;

use crate::{assert_constant, assert_near, run};

fn greatest(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs()).max_by(f64::total_cmp).unwrap_or(0.0)
}

#[test]
fn the_spring_pendulum_turns_its_bounce_into_a_swing() {
    let path = run(&SpringPendulum::default(), 20.0);
    assert_constant(&path, "energy", 1e-9);
    assert!(greatest(path.series("x").unwrap()) > 0.4);
}

#[test]
fn the_spherical_pendulum_can_circle_as_a_cone() {
    let swirl = (9.81 / 1_f64.cos()).sqrt();
    assert_constant(&run(&SphericalPendulum { swirl, ..Default::default() }, 5.0), "theta", 1e-10);
    assert_constant(&run(&SphericalPendulum::default(), 5.0), "angular_momentum", 1e-9);
}

#[test]
fn the_pole_stands_only_under_control() {
    let path = run(&CartPole::default(), 20.0);
    assert!(path.last().x.abs() < 1e-4 && path.last().phi.abs() < 1e-4);
    assert!(greatest(path.series("x").unwrap()) < 1.5, "the cart stays on its drawn track");
    let path = run(&CartPole { control: 0.0, ..Default::default() }, 3.0);
    assert!(greatest(path.series("phi").unwrap()) > 3.0);
    assert_constant(&path, "x_momentum", 1e-9);
}

#[test]
fn kapitzas_pendulum_stands_above_the_threshold_and_falls_below() {
    // The threshold is √(2 g l) / a = 99 rad/s.
    let lean =
        |w| greatest(run(&Kapitza { w, ..Default::default() }, 3.0).series("theta").unwrap());
    assert!(lean(150.0) < 0.4 && lean(90.0) > 3.0);
}

#[test]
fn a_fast_top_precesses_at_the_gyroscopic_rate() {
    let top = HeavyTop { spin: 1000.0, ..Default::default() };
    let path = run(&top, 2.0);
    assert_constant(&path, "axial_rate", 1e-7);
    assert_near(path.last().phi / 2.0, top.m * top.g * top.l / (top.axial * top.spin), 5e-4);
}

#[test]
fn the_slider_follows_the_crank() {
    let model = SliderCrank::default();
    let path = run(&model, 5.0);
    assert_constant(&path, "energy", 1e-8);
    assert!(path.last().crank > 20.0);
    for state in path.states() {
        let (across, along) = state.crank.sin_cos();
        let expected = model.r * along + (model.l.powi(2) - (model.r * across).powi(2)).sqrt();
        assert_near(state.x, expected, 1e-9);
    }
    let start = model.start();
    let thrust = model.slider_mass * model.derivative(0.0, &start)[5];
    assert_near(path.series("thrust[0]").unwrap()[0], thrust, 1e-10);
}

#[test]
fn three_bodies_close_their_figure_eight() {
    let model = ThreeBody::default();
    let (start, end) = (model.start(), run(&model, 6.32591398).last());
    for i in 0..3 {
        assert_near((end.x[i] - start.x[i]).hypot(end.y[i] - start.y[i]), 0.0, 1e-6);
    }
}

#[test]
fn the_star_keeps_an_eighth_and_its_orbit_is_chaotic() {
    let model = HenonHeiles::default();
    let path = run(&model, 600.0);
    path.series("energy").unwrap().iter().for_each(|&energy| assert_near(energy, 0.125, 1e-9));
    let nudged = HenonHeilesState { x: 1e-9, ..model.start() };
    let other =
        Simulation::new(&model).start(nudged).method(Dop853::new(1e-12)).until(600.0).unwrap();
    assert!((other.last().x - path.last().x).hypot(other.last().y - path.last().y) > 1e-3);
}

#[test]
fn lorenzs_rolls_are_steady_where_theory_puts_them() {
    let (model, roll) = (Lorenz::default(), 72_f64.sqrt());
    assert_near(
        model.derivative(0.0, &LorenzState { x: roll, y: roll, z: 27.0 }).norm(),
        0.0,
        1e-13,
    );
    assert_near(model.jacobian(0.0, &model.start()).trace(), -41.0 / 3.0, 1e-14);
}
