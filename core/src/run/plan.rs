//! The checked settings that the samples of an ensemble share.

use super::Engine;
use super::clock::Clock;
use crate::{AnyModel, Error, Method};

/// What to integrate with, and what to record.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub method: Method,
    /// The output times; the first and the last are the ends of the run.
    pub times: Vec<f64>,
    /// The index of each series to record.
    pub series: Vec<usize>,
    pub project: bool,
}

impl Plan {
    pub fn new(
        model: &AnyModel,
        method: Method,
        from: f64,
        until: f64,
        every: f64,
        series: Vec<usize>,
        project: bool,
    ) -> Result<Self, Error> {
        let clock = Clock::new(from, until)?;
        if until.is_infinite() {
            return Err(Error::not_finite("until", until));
        }
        Engine::<f64>::new(&model.definition, method, from, until)?;
        Ok(Self { method, times: clock.grid(every, until)?, series, project })
    }

    pub fn from(&self) -> f64 {
        self.times[0]
    }

    pub fn until(&self) -> f64 {
        self.times[self.times.len() - 1]
    }
}
