//! The parameters and starting values that explain measurements best: least squares, with exact derivatives.

mod arrow;
mod descent;
mod estimate;
mod piece;
mod problem;
mod record;
mod search;
mod stages;

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

pub use estimate::{Comparison, Estimate};
pub use record::Record;

use super::setup::{Setup, Span, settings};
use crate::{Error, Model};
use problem::Problem;

const WHAT: &str = "fit";

/// A fit of a model to measurements. The model's own values are the guesses, and need not be close.
///
/// ```
/// use leastaction::analysis::{Fit, Record};
///
/// leastaction::model! {
///     struct Spring {
///         param k = 1;
///         coord x = 1;
///         lagrangian (der(x)^2 - k * x^2) / 2;
///     }
/// }
///
/// let times = Vec::from_iter((0..200).map(|i| f64::from(i) / 10.0));
/// let record = Record::new(times.clone()).column("x", times.iter().map(|t| (3.0 * t).cos()));
/// let found = Fit::new(&Spring::default()).data(record).over("k", ..).find()?;
/// assert!((found.best()[0] - 9.0).abs() < 1e-7);
/// # Ok::<(), leastaction::Error>(())
/// ```
#[must_use]
pub struct Fit<M> {
    setup: Setup,
    wishes: Wishes,
    model: PhantomData<fn() -> M>,
}

#[derive(Default)]
struct Wishes {
    records: Vec<Record>,
    spans: Vec<Span>,
    sigmas: Vec<(String, f64)>,
    pieces: Option<usize>,
}

impl<M: Model> Fit<M> {
    /// A fit with any noise of the model left out. It needs [`data`](Self::data), and something to
    /// search [`over`](Self::over).
    pub fn new(model: &M) -> Self {
        Self {
            setup: Setup::new(model).without_noise(),
            wishes: Wishes::default(),
            model: PhantomData,
        }
    }

    settings!(start, method, from, project, threads, on_progress);

    /// Adds the measurements of an experiment. All share the parameters, and each has its own starting values.
    pub fn data(mut self, record: Record) -> Self {
        self.wishes.records.push(record);
        self
    }

    /// Estimates a parameter or a starting value, or each member of a family by itself. The range may lack either
    /// bound, as `0.0..` does, or both, as `..` does. The estimate may lie on a bound.
    pub fn over(mut self, name: &str, range: impl RangeBounds<f64>) -> Self {
        let end = |bound: Bound<&f64>, none: f64| match bound {
            Bound::Included(&end) | Bound::Excluded(&end) => end,
            Bound::Unbounded => none,
        };
        let low = end(range.start_bound(), f64::NEG_INFINITY);
        self.wishes.spans.push(Span::new(name, low..=end(range.end_bound(), f64::INFINITY)));
        self
    }

    /// Gives the standard deviation of the measurements of a series, which are weighted by its inverse. Otherwise
    /// that is estimated from their residuals.
    pub fn sigma(mut self, series: &str, sigma: f64) -> Self {
        self.wishes.sigmas.push((series.trim().into(), sigma));
        self
    }

    /// Cuts each record into this many pieces, and estimates the whole start of each too. With 0, every run is from
    /// the model's start. By default, the records are cut only if they cannot be fitted so.
    pub fn pieces(mut self, count: usize) -> Self {
        self.wishes.pieces = Some(count);
        self
    }

    /// Finds the best values.
    pub fn find(self) -> Result<Estimate, Error> {
        estimate(&self.setup, &self.wishes)
    }
}

fn estimate(setup: &Setup, wishes: &Wishes) -> Result<Estimate, Error> {
    let problem = Problem::new(setup, wishes)?;
    setup.pool()?.install(|| search::fit(&problem, wishes.pieces))
}
