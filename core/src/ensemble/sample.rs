//! One finished sample, as a user's reducer sees it.

use std::fmt;

use super::Study;
use crate::Error;
use crate::run::Outcome;

/// One sample of a [`Study`], with its tracked series at the output times.
#[derive(Clone, Copy)]
pub struct Sample<'s> {
    pub(super) study: &'s Study<'s>,
    pub(super) number: u64,
    pub(super) values: &'s [f64],
    pub(super) outcome: &'s Outcome,
}

impl<'s> Sample<'s> {
    /// Its number, from 0.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Its value for each of [`Study::input_names`].
    pub fn inputs(&self) -> impl Iterator<Item = f64> + use<'s> {
        self.study.draws.values(self.number)
    }

    /// Each of [`Study::series_names`] at the output times, up to its failure if it failed.
    /// A sample that stopped keeps its last values.
    pub fn columns(&self) -> impl Iterator<Item = &'s [f64]> + use<'s> {
        let valid = self.outcome.valid;
        self.values.chunks_exact(self.study.times().len()).map(move |series| &series[..valid])
    }

    /// The one of [`columns`](Self::columns) with this name.
    ///
    /// # Errors
    /// If it is not tracked.
    pub fn series(&self, name: &str) -> Result<&'s [f64], Error> {
        let found = self.study.series_names().zip(self.columns()).find(|(known, _)| *known == name);
        found
            .map(|(_, values)| values)
            .ok_or_else(|| Error::unknown("tracked series", name, self.study.series_names()))
    }

    /// The time at which it finished, stopped or failed.
    pub fn end(&self) -> f64 {
        self.outcome.end
    }

    /// Whether an event stopped it.
    pub fn stopped(&self) -> bool {
        self.outcome.stopped
    }

    /// Why it failed, if it did.
    pub fn error(&self) -> Option<&'s Error> {
        self.outcome.error.as_ref()
    }
}

impl fmt::Debug for Sample<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sample")
            .field("number", &self.number)
            .field("error", &self.error())
            .finish_non_exhaustive()
    }
}
