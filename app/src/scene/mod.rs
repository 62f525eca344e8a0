//! A model's scene as the viewer and the animation both draw it.
//!
//! A model says only where its figures are. What else a good picture needs (how large the scene
//! grows, how fast to play it, which rod a mass hangs from) is found from a short trial run.

mod animation;
mod framing;
mod solids;
mod stage;

pub(crate) use animation::Animation;
pub(crate) use framing::{Extent, Framing, trial};
pub(crate) use stage::{Stage, Tracer};

type Vector = leastaction::nalgebra::Vector3<f64>;

/// The point whose coordinates begin at `at` among a scene's numbers.
fn point_at(numbers: &[f64], at: usize) -> Vector {
    Vector::from_column_slice(&numbers[at..at + 3])
}
