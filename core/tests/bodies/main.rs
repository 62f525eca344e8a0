//! Rotations, parts and robots, against closed forms and conservation laws.

#![warn(clippy::pedantic, unreachable_pub, unused_qualifications)]

mod control;
mod parts;
mod robots;
mod rotations;

use leastaction::{State, Trajectory};

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let near = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs().max(1.0);
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(near);
    assert!(agree, "found {found:?}, expected {expected:?}");
}

#[track_caller]
fn assert_constant<S: State>(path: &Trajectory<S>, name: &str, tolerance: f64) {
    let values = path.series(name).unwrap();
    assert_close(values, &vec![values[0]; values.len()], tolerance);
}
