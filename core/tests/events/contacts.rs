use std::f64::consts::PI;

use leastaction::prelude::*;

use crate::{accurate_methods, assert_close, event_times, run};

model! {
    struct Ball {
        param floor = 0, e = 0.5, height = 1;
        coord y = floor + height;
        mass 1 at [y];
        gravity [-10];
        contact ground: y >= floor, restitution e;
        output resting = if touching(ground) { 1 } else { 0 };
        output acceleration = der(der(y));
    }
}

#[test]
fn bounces_die_out_into_rest() {
    for method in accurate_methods() {
        for (floor, e) in [(0.0, 0.5), (100.0, 0.9), (0.0, 0.0)] {
            let path = run(&Ball { floor, e, height: 1.0 }, method, 10.0);
            let times = event_times(&path);
            assert_close(&times[times.len() - 1..], &[0.2f64.sqrt() * (1.0 + e) / (1.0 - e)], 1e-3);
            assert!(times.len() < 200);
            let end = path.point(path.times().len() - 1).values();
            assert_close(&end[..4], &[floor, 0.0, 1.0, 0.0], 1e-12);
        }
    }
    for method in [Euler::new(1e-3), SemiImplicitEuler::new(1e-3)] {
        let end = run(&Ball::default(), method, 3.0).last();
        assert_close(&[end.y, end.y_dot], &[0.0, 0.0], 1e-12);
    }
}

#[test]
fn a_run_backward_undoes_the_impacts() {
    let model = Ball::default();
    let forward = run(&model, Dop853::new(1e-12), 1.0).last();
    let back = Simulation::new(&model).start(forward).from(1.0).until(0.0).unwrap().last();
    assert_close(&[back.y, back.y_dot], &[1.0, 0.0], 1e-9);
}

#[test]
fn a_start_inside_a_wall_is_refused() {
    let error =
        Simulation::new(&Ball { height: -0.1, ..Default::default() }).until(1.0).unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("ground"), "{error}");
}

model! {
    struct Cradle {
        param e = 1;
        coord x[4] = [-1, 1, 2, 3];
        init der(x[0]) = 1;
        for i in 0..4 { mass 1 at [x[i]]; }
        for i in 0..3 { contact x[i + 1] - x[i] >= 1, restitution e; }
    }
}

#[test]
fn impacts_pass_along_a_cradle() {
    for method in accurate_methods() {
        assert_close(
            &run(&Cradle { e: 1.0 }, method, 3.0).last().x_dot,
            &[0.0, 0.0, 0.0, 1.0],
            1e-12,
        );
        assert_close(&run(&Cradle { e: 0.0 }, method, 3.0).last().x_dot, &[0.25; 4], 1e-11);
    }
}

model! {
    /// A bead that slides off a sphere, which it leaves where cos θ = 2/3 (1 + v²/2).
    struct Dome {
        coord x = 0, y = 1;
        init der(x) = 0.1;
        mass 1 at [x, y];
        gravity [0, -1];
        contact dome: norm([x, y]) >= 1, restitution 0;
        when !touching(dome) { stop; }
    }
}

#[test]
fn a_release_is_never_found_twice() {
    for k in 0..300 {
        let speed = 0.1 + 0.002 * f64::from(k);
        let start = DomeState { x_dot: speed, ..Dome::default().start() };
        let method = Dop853::new(10f64.powi(-8 - k % 6)).max_steps(500);
        let end = Simulation::new(&Dome::default())
            .start(start)
            .method(method)
            .until(10.0)
            .unwrap()
            .last();
        assert_close(&[end.y], &[(2.0 + speed * speed) / 3.0], 1e-6);
    }
}

model! {
    /// A floor that shakes, from a ball's point of view; it lets go where sin t = 1/shake.
    struct Shaker {
        param shake = 2;
        coord y = 0;
        discrete left = 0;
        mass 1 at [y];
        gravity [shake * sin(t / 50) - 1];
        contact floor: y >= 0, restitution 0;
        when touching(floor) && t > 0 { left = 0; }
        when !touching(floor) { left = t; }
    }
}

#[test]
fn a_contact_lets_go_when_it_would_pull() {
    for method in accurate_methods() {
        assert_close(&[run(&Dome::default(), method, 10.0).last().y], &[0.67], 1e-8);
    }
    for method in [Dop853::new(1e-9), Radau::new(1e-9), Taylor::new(1e-9)] {
        for shake in [2.0, 1.0001] {
            assert_close(
                &[run(&Shaker { shake }, method, 80.0).last().left],
                &[50.0 * (1.0 / shake).asin()],
                1e-6,
            );
        }
    }
}

model! {
    struct Bat {
        coord x = 1;
        mass 2 at [x];
        contact x >= t^2, restitution 0.5;
    }
}

#[test]
fn a_moving_wall_strikes_and_then_carries() {
    for method in accurate_methods() {
        assert_close(&[run(&Bat::default(), method, 1.5).last().x_dot], &[3.0], 1e-9);
        let end = run(&Bat::default(), method, 5.0).last();
        assert_close(&[end.x, end.x_dot], &[25.0, 10.0], 1e-8);
    }
}

model! {
    /// A pendulum on a constraint, which meets a wall at the bottom of its swing.
    struct Knocker {
        param e = 1, wall = 0;
        coord x = 1, y = 0;
        mass 1 at [x, y];
        gravity [0, -1];
        constraint rod: x^2 + y^2 = 1;
        contact x >= wall, restitution e;
        output tension = reaction(rod);
    }
}

#[test]
fn impacts_respect_constraints() {
    // A quarter period from the horizontal is K(1/2).
    const QUARTER: f64 = 1.854_074_677_301_372;
    let path = run(&Knocker::default(), Dop853::new(1e-12), 4.0 * QUARTER);
    assert_close(&event_times(&path), &[QUARTER, 3.0 * QUARTER], 1e-9);
    assert_close(&[path.last().x], &[1.0], 1e-9);

    // At rest against the wall, the rod alone holds the weight up: 2 λ y = 1.
    let path = run(&Knocker { e: 0.3, wall: 0.6 }, Dop853::new(1e-10), 10.0);
    let end = path.point(path.times().len() - 1).values();
    assert_close(&end[..5], &[0.6, -0.8, 0.0, 0.0, -0.625], 1e-9);
}

model! {
    /// A plank that falls on three supports, one of them redundant, and a ball that lands on a ball.
    struct Stack {
        coord y = 0.3, phi = 0.2, low = 0, high = 2;
        body 1 at [0, y], angle phi, inertia 1 / 3;
        mass 1 at [0, low];
        mass 2 at [0, high];
        gravity [0, -10];
        for i in 0..3 { contact y + (i - 1) * sin(phi) >= 0, restitution 0.3; }
        contact low >= 0, restitution 0.4;
        contact high - low >= 1, restitution 0.4;
    }
}

#[test]
fn several_contacts_rest_at_once() {
    for method in accurate_methods() {
        let path = run(&Stack::default(), method, PI);
        assert_close(
            path.point(path.times().len() - 1).state(),
            &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0],
            1e-9,
        );
        let energy = path.series("energy").unwrap();
        assert!(
            energy.windows(2).all(|pair| pair[1] <= pair[0] + 1e-9),
            "{method:?} gained energy"
        );
    }
}
