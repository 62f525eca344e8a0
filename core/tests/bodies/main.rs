//! Rotations, parts and robots, against closed forms and conservation laws.

#![warn(clippy::pedantic, unreachable_pub, unused_qualifications)]

#[path = "../agreement.rs"]
mod agreement;
mod control;
mod parts;
mod robots;
mod rotations;

use agreement::assert_close;
use leastaction::{State, Trajectory};

#[track_caller]
fn assert_constant<S: State>(path: &Trajectory<S>, name: &str, tolerance: f64) {
    let values = path.series(name).unwrap();
    assert_close(values, &vec![values[0]; values.len()], tolerance);
}
