use std::f64::consts::{PI, TAU};

use leastaction::Cause;
use leastaction::prelude::*;

use crate::{accurate_methods, assert_close, event_times, failure, run};

model! {
    struct Swing {
        param level = 0;
        coord x = 0;
        discrete n = 0;
        init der(x) = 1;
        lagrangian (der(x)^2 - x^2) / 2;
        when up: x >= level { n = n + 1; }
    }
}

#[test]
fn crossings_are_found_by_every_method_in_both_directions() {
    for method in accurate_methods() {
        let model = Swing { level: 0.5 };
        assert_close(&event_times(&run(&model, method, 7.0)), &[PI / 6.0, PI / 6.0 + TAU], 1e-9);
        assert_close(&event_times(&run(&model, method, -7.0)), &[-7.0 * PI / 6.0], 1e-9);
    }
}

#[test]
fn a_start_on_the_boundary_does_not_fire() {
    for method in accurate_methods() {
        assert_close(&event_times(&run(&Swing::default(), method, 7.0)), &[TAU], 1e-9);
        assert_close(&event_times(&run(&Swing::default(), method, -7.0)), &[-PI], 1e-9);
    }
}

#[test]
fn a_graze_fires_once_and_a_near_miss_never() {
    for method in accurate_methods() {
        let level = 1.0 - 1e-9;
        let grazes = [0.0, 1.0, 2.0].map(|turn| f64::asin(level) + turn * TAU);
        assert_close(&event_times(&run(&Swing { level }, method, 15.0)), &grazes, 1e-6);
        assert_eq!(run(&Swing { level: 1.0 + 1e-9 }, method, 15.0).last().n, 0.0);
    }
}

#[test]
fn the_log_has_the_state_before_and_after() {
    let path = run(&Swing { level: 0.6 }, Dop853::new(1e-12), 1.0);
    let event = &path.events()[0];
    assert_eq!(event.name(), "up");
    assert_close(event.before(), &[0.6, 0.8, 0.0], 1e-10);
    assert_close(event.after(), &[0.6, 0.8, 1.0], 1e-10);
}

model! {
    struct Quiet {
        state x = 0;
        discrete ripples = 0, bumps = 0, turns = 0, both = 0;
        der(x) = 1;
        when sin(40 * x) + cos(40 * x) > 1.414 { ripples = ripples + 1; }
        when exp(-((t - 70) / 0.001)^2) > 0.5 { bumps = bumps + 1; }
        when wrap(x) < 0 { turns = turns + 1; }
        when x > 50 && x < 50.0001 && bumps < 1 { both = both + 1; }
    }
}

#[test]
fn nothing_hides_in_a_long_step() {
    for method in
        [Dop853::new(1e-6), Taylor::new(1e-6), Radau::new(1e-6), Rk4::new(100.0), Euler::new(100.0)]
    {
        let end = run(&Quiet::default(), method, 100.0).last();
        // Peaks at 40 x = π/4 + 2πk, and wraps at π + 2πk.
        assert_eq!(
            [end.ripples, end.bumps, end.turns, end.both],
            [637.0, 1.0, 16.0, 1.0],
            "{method:?}"
        );
    }
}

model! {
    struct Ball {
        param floor = 0, e = 0.5;
        coord y = floor + 1;
        mass 1 at [y];
        gravity [-10];
        when y <= floor { der(y) = -e * der(y); }
    }
}

#[test]
fn bounces_that_pile_up_are_an_error_at_their_limit() {
    for method in accurate_methods() {
        for (floor, e) in [(0.0, 0.5), (1000.0, 0.5), (-3.0, 0.95), (0.0, 0.01)] {
            let (time, cause) = failure(&Ball { floor, e }, method, 30.0);
            assert!(matches!(cause, Cause::PileUp { .. }), "{cause}");
            assert_close(&[time], &[0.2f64.sqrt() * (1.0 + e) / (1.0 - e)], 1e-4);
        }
    }
    assert!(matches!(
        failure(&Ball::default(), SemiImplicitEuler::new(1e-3), 3.0).1,
        Cause::PileUp { .. }
    ));
}

#[test]
fn an_elastic_bounce_fires_once_each_time() {
    for method in accurate_methods() {
        let landings: Vec<f64> = (0..22).map(|k| 0.2f64.sqrt() * f64::from(2 * k + 1)).collect();
        assert_close(
            &event_times(&run(&Ball { floor: 2.0, e: 1.0 }, method, 20.0)),
            &landings,
            1e-8,
        );
    }
}

model! {
    struct Launch {
        param speed = 0, thrust = 0;
        coord y = 0;
        init der(y) = speed;
        mass 1 at [y];
        gravity [thrust * (1 - t) - 1];
        when y <= 0 { stop; }
    }
}

#[test]
fn a_stop_holds_at_the_start_unless_the_state_is_leaving() {
    let end = |speed, thrust| {
        let path = run(&Launch { speed, thrust }, Dop853::new(1e-12), 10.0);
        assert!(path.stopped());
        path.times()[path.times().len() - 1]
    };
    assert_eq!([end(0.0, 0.0), end(-1.0, 0.0)], [0.0, 0.0]);
    assert_close(&[end(1.0, 0.0), end(0.0, 2.0)], &[2.0, 1.5], 1e-10);
}

#[test]
fn a_stop_ends_the_output_times() {
    let path =
        Simulation::new(&Launch { speed: 1.0, thrust: 0.0 }).every(0.75).until(10.0).unwrap();
    assert_close(path.times(), &[0.0, 0.75, 1.5, 2.0], 1e-12);
}

model! {
    struct Relay {
        discrete ticks = 0, early = 0, a = 1, b = 2, alarms = 0, guarded = 0;
        when ticks >= 3 { alarms = alarms + 10 * a; }
        every 0.1 { ticks = ticks + 1; a = b; b = a; }
        every 0.2, from 0 { early = early + ticks; }
        when t >= 0.15, if ticks > 5 { guarded = 1; }
    }
}

#[test]
fn events_at_one_instant_see_the_earlier_ones() {
    let path = Simulation::new(&Relay::default()).every(0.1).until(0.4).unwrap();
    assert_eq!(path.series("ticks").unwrap(), [0.0, 1.0, 2.0, 3.0, 4.0]);
    assert_eq!(path.series("a").unwrap(), [1.0, 2.0, 1.0, 2.0, 1.0]);
    assert_eq!(path.series("early").unwrap(), [0.0, 0.0, 2.0, 2.0, 6.0]);
    assert_eq!(path.series("alarms").unwrap(), [0.0, 0.0, 0.0, 20.0, 20.0]);
    assert_eq!(path.last().guarded, 0.0);
    assert_eq!(run(&Relay::default(), Rk4::new(0.03), -100.0).last().ticks, 1000.0);
}

model! {
    struct Twins {
        coord a = 1, b = 1;
        discrete n = 0;
        lagrangian (der(a)^2 + der(b)^2) / 2 + cos(a) + cos(b);
        when a > b { n = n + 1; }
        when energy > -2 * cos(1) + 1e-6 { n = n + 1; }
    }
}

#[test]
fn a_gap_that_lies_flat_neither_fires_nor_stalls() {
    let path = run(&Twins::default(), Dop853::new(1e-10), 20.0);
    assert_eq!(path.last().n, 0.0);
    assert!(path.steps() < 200, "{} steps", path.steps());
}
