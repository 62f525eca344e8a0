//! A model's scene as the viewer and the animation both draw it.
//!
//! A model says only where its figures are. What else a good picture needs (how large the scene
//! grows, how fast to play it, which rod a mass hangs from) is found from a short trial run.

mod animation;
mod stage;
mod survey;

pub(crate) use animation::Animation;
pub(crate) use stage::{Stage, Tracer};
pub(crate) use survey::{Extent, Survey, trial};

type Vector = leastaction::nalgebra::Vector3<f64>;

/// The point whose coordinates begin at `at` among a scene's numbers.
fn point_at(numbers: &[f64], at: usize) -> Vector {
    Vector::from_column_slice(&numbers[at..at + 3])
}
