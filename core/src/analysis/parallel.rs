//! Spreads many runs over every core, and counts those that fail.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::Error;

/// Does `work` on chunks of `0..count` in the present pool, and joins the results in order.
/// A chunk fills blocks of `width` lanes.
pub(super) fn in_chunks<T: Send>(
    count: usize,
    width: usize,
    progress: &(dyn Fn(f64) + Sync),
    work: impl Fn(Range<usize>) -> Result<Vec<T>, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let size = (count / (4 * rayon::current_num_threads())).clamp(1, 256).next_multiple_of(width);
    let done = AtomicUsize::new(0);
    let chunks = (0..count.div_ceil(size)).into_par_iter().with_max_len(1).map(|chunk| {
        let results = work(chunk * size..count.min((chunk + 1) * size));
        let finished = done.fetch_add(size, Ordering::Relaxed) + size;
        progress(finished.min(count) as f64 / count as f64);
        results
    });
    Ok(chunks.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// The runs that failed among many.
#[derive(Clone, Debug, Default)]
pub(super) struct FailedRuns {
    pub count: usize,
    pub first: Option<Error>,
}

impl FailedRuns {
    /// The finding, unless it is a failure, which is counted.
    pub fn admit<T>(&mut self, finding: Result<T, Error>) -> Option<T> {
        let note = |error| {
            self.count += 1;
            self.first.get_or_insert(error);
        };
        finding.map_err(note).ok()
    }

    /// Fails if all of the `runs` did.
    pub fn check(&self, what: &'static str, runs: usize) -> Result<(), Error> {
        let Some(error) = self.first.as_ref().filter(|_| self.count == runs) else { return Ok(()) };
        let reason = format!("all {runs} runs failed; the first: {}", error.without_remedies());
        Err(if error.is_bad_input() {
            Error::invalid(what, reason)
        } else {
            Error::inconclusive(what, reason)
        }
        .offering(error.remedies()))
    }
}
