//! Monte-Carlo studies: many runs of one model, reduced to statistics as they go.
//!
//! [`Ensemble`] describes a study, and [`Ensemble::until`] runs it to [`Statistics`].
//! [`Ensemble::study`] stops short of that, with a [`Study`] that can rerun one sample, fold the
//! samples with a reducer of your own, or run in [`Part`]s that are saved, resumed and joined.
//! [`Ensemble::probability`] and [`Ensemble::indices`] ask about one number from each run.
//!
//! A seed gives the same bits for any number of threads or parts, on one kind of processor.

mod builder;
mod draws;
mod encoding;
mod extras;
mod failures;
mod part;
mod pilot;
mod pool;
pub(crate) mod questions;
mod reduce;
#[cfg(test)]
mod reproducibility;
mod sample;
mod settings;
mod shape;
mod statistics;
mod study;
mod workers;

pub use builder::Ensemble;
pub(crate) use draws::seeding::generator;
pub use draws::{SampleRng, Sampler, Spread};
pub use extras::{JointPdf, StoppingTimes};
pub use failures::FailureGroup;
pub use part::Part;
pub(crate) use pool::Pool;
pub use questions::{Indices, Probability, SobolIndex};
pub use sample::Sample;
pub use shape::{Mode, Pdf};
pub use statistics::{Statistics, Summary};
pub use study::Study;

/// The levels of the quantiles that every [`Summary`] holds.
const QUANTILES: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];

/// How far in rank a quantile may be from its level: just under 0.5%.
const RANK_TOLERANCE: f64 = 0.0049;
