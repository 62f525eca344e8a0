use leastaction::prelude::*;

use crate::assert_close;

#[test]
fn a_body_reads_the_values_from_before_it() {
    model! {
        struct Fibonacci {
            discrete a = 0, b = 1;
            every 1 { a = b; b += a; }
        }
    }
    let end = Simulation::new(&Fibonacci::default()).until(10.5).unwrap().last();
    assert_close(&[end.a, end.b], &[55.0, 89.0], 0.0);
}

#[test]
fn a_body_may_branch_loop_and_stop() {
    model! {
        struct Tally {
            discrete n, bins[3];
            every tick: 1, from 0 {
                let next = n + 1;
                n = next;
                for i in 0..3 {
                    if n < i { bins[i] += 1; } else if n == i { bins[i] += 10; } else { bins[i] += 100; }
                }
                if next >= 4 { stop; }
            }
        }
    }
    let path = Simulation::new(&Tally::default()).until(100.0).unwrap();
    assert!(path.stopped());
    assert_close(&path.last().bins, &[310.0, 211.0, 112.0], 0.0);
    let times: Vec<f64> = path.events().iter().map(leastaction::Event::time).collect();
    assert_close(&times, &[0.0, 1.0, 2.0, 3.0], 0.0);
    assert_eq!(path.events()[0].name(), "tick");
}

#[test]
fn a_guard_is_tested_at_the_crossing_and_a_vector_can_be_assigned() {
    model! {
        struct Reversal {
            discrete passes;
            coord x, y;
            let p = [x, y];
            init der(p) = [1, 2];
            mass 1 at p;
            when x >= 1, if y < 0 { passes = 100; }
            when x >= 2, if y > 0 { der(p) = -der(p) / 2; passes += 1; }
        }
    }
    let path = Simulation::new(&Reversal::default()).until(3.0).unwrap();
    let end = path.last();
    assert_close(&[end.x, end.y, end.y_dot, end.passes], &[1.5, 3.0, -1.0, 1.0], 1e-9);
    assert_eq!(path.events()[0].name(), "when x >= 2");
}

#[test]
fn contacts_in_a_loop_have_names_of_their_own() {
    model! {
        struct Drops {
            coord y[2] = [5, 20];
            for i in 0..2 {
                mass 1 at [y[i]];
                contact floor[i]: 0 <= y[i], restitution 0;
                output down[i] = touching(floor[i]);
            }
            gravity [-10];
        }
    }
    let path = Simulation::new(&Drops::default()).every(1.5).until(3.0).unwrap();
    assert_close(path.series("down[0]").unwrap(), &[0.0, 1.0, 1.0], 0.0);
    assert_close(path.series("down[1]").unwrap(), &[0.0, 0.0, 1.0], 0.0);
}

#[test]
fn delay_and_start_look_back_on_vectors() {
    model! {
        struct Echo {
            state x = 1;
            der(x) = 2;
            output held = delay([x, x^2], 1), given = delay([x, t], 1, -3), gained = x - start(x);
        }
    }
    let path = Simulation::new(&Echo::default()).every(0.75).until(1.5).unwrap();
    assert_close(path.series("held[1]").unwrap(), &[1.0, 1.0, 4.0], 1e-9);
    assert_close(path.series("given[1]").unwrap(), &[-3.0, -3.0, 0.5], 1e-9);
    assert_close(path.series("gained").unwrap(), &[0.0, 1.5, 3.0], 1e-9);
}
