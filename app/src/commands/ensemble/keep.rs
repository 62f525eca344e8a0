//! `--keep`: the rows that each sample adds to `--out`.

use leastaction::ensemble::{Sample, Study};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::output::{OutputFile, Rows};

/// The most numbers that one file may hold: a terabyte of `.npy`.
const MOST_NUMBERS: f64 = 1.25e11;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Keep {
    /// A row for each output time
    Statistics,
    /// A row for each sample, with its inputs and final values
    Finals,
    /// A row for each sample at each output time
    Paths,
}

/// The columns and the rows of [`Keep::Finals`] or [`Keep::Paths`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct KeptRows {
    pub what: Keep,
    pub columns: Vec<String>,
    pub rows_a_sample: usize,
}

impl KeptRows {
    pub fn new(what: Keep, study: &Study) -> Result<Self> {
        let mut columns = vec!["sample".to_owned()];
        if what == Keep::Finals {
            let is_series = |name| {
                study
                    .model_of(0)
                    .is_ok_and(|model| model.series().iter().any(|series| series.name() == name))
            };
            columns.extend(
                study.input_names().map(|name| {
                    if is_series(name) { format!("start({name})") } else { name.into() }
                }),
            );
            columns.extend(["failed", "stopped"].map(String::from));
        }
        columns.extend(["t"].into_iter().chain(study.series_names()).map(String::from));
        let rows_a_sample = if what == Keep::Paths { study.times().len() } else { 1 };
        let numbers = study.samples() as f64 * (rows_a_sample * columns.len()) as f64;
        if numbers > MOST_NUMBERS {
            let advice = "keep fewer samples, times or series, or only the statistics";
            return Err(Error::input(format!(
                "--keep: {numbers:.2e} numbers are past the limit of {MOST_NUMBERS:e}; {advice}"
            )));
        }
        Ok(Self { what, columns, rows_a_sample })
    }

    pub fn begin(&self, file: &OutputFile) -> Result<Rows> {
        let rows = Rows::begin(file, &self.columns)?;
        Ok(if self.what == Keep::Paths { rows.in_groups_of(self.rows_a_sample) } else { rows })
    }

    /// Gives each row of a sample to `write`. After a failure the series are NaN.
    pub fn rows_of<E>(
        &self,
        sample: &Sample,
        times: &[f64],
        mut write: impl FnMut(&[f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let at = |k: usize| {
            sample.columns().map(move |series| series.get(k).copied().unwrap_or(f64::NAN))
        };
        let mut row = Vec::with_capacity(self.columns.len());
        row.push(sample.number() as f64);
        if self.what == Keep::Finals {
            let ending = [sample.error().is_some().into(), sample.stopped().into(), sample.end()];
            row.extend(sample.inputs().chain(ending).chain(at(times.len() - 1)));
            return write(&row);
        }
        times.iter().enumerate().try_for_each(|(k, &time)| {
            row.truncate(1);
            row.extend([time].into_iter().chain(at(k)));
            write(&row)
        })
    }
}
