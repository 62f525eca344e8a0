//! Each feature of the model language, against an answer worked by hand.
//!
//! The lints here are those of a strict user's crate: generated code must raise none of them.

#![forbid(unsafe_code)]
#![warn(clippy::pedantic, unreachable_pub, unused_qualifications, unused_results)]

#[path = "../agreement.rs"]
mod agreement;
mod declarations;
mod events;
mod expressions;
mod listings;
mod physics;
mod rust_items;
mod strict;

use agreement::assert_close;
use leastaction::{AnyModel, Model};

/// Asserts the starting value of each named series, or family of them.
#[track_caller]
fn assert_starts(model: &impl Model, expected: &[(&str, &[f64])]) {
    let model = AnyModel::new(model);
    let values = model.at(0.0).unwrap().values();
    for (name, expected) in expected {
        let members = model.find(name).unwrap();
        let found: Vec<f64> = members.iter().map(|member| values[member.index()]).collect();
        println!("{name}");
        assert_close(&found, expected, 1e-13);
    }
}
