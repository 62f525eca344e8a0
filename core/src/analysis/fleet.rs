//! Watches many runs, on lanes and on every core. A run's result depends on nothing but its start.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::number::{LANES, LaneSet, Pack};
use crate::run::{Ending, Engine};
use crate::{AnyModel, Error};

/// What is measured along each run.
pub(super) trait Observer<P: Pack> {
    type Finding;

    /// Starts a run in a lane.
    fn begin(&mut self, engine: &mut Engine<P>, lane: usize, model: &AnyModel)
    -> Result<(), Error>;
    /// Sees the open step of the accepted lanes.
    fn within(&mut self, _engine: &mut Engine<P>) {}
    /// Sees the lanes after they have moved.
    fn after(&mut self, _engine: &mut Engine<P>, _moved: LaneSet) {}
    /// Concludes on a run that has not failed.
    fn finish(
        &mut self,
        engine: &Engine<P>,
        lane: usize,
        stopped: bool,
    ) -> Result<Self::Finding, Error>;
}

/// Takes a step in every live lane.
pub(super) fn advance<P: Pack>(engine: &mut Engine<P>, observer: &mut impl Observer<P>) {
    engine.attempt();
    let moved = engine.step.accepted;
    if !moved.is_empty() {
        observer.within(engine);
    }
    engine.commit();
    observer.after(engine, moved);
}

/// Runs each model in the next lane that falls free.
pub(super) fn run_each<P: Pack, O: Observer<P>>(
    engine: &mut Engine<P>,
    observer: &mut O,
    models: impl Iterator<Item = AnyModel>,
) -> Vec<Result<O::Finding, Error>> {
    let (mut waiting, mut findings) = (models.enumerate().fuse(), Vec::new());
    let mut numbers = vec![0; P::WIDTH];
    loop {
        for lane in engine.ended {
            let finding = match engine.take_ending(lane) {
                Some(Ending::Failed(error)) => Err(error),
                ending => observer.finish(engine, lane, matches!(ending, Some(Ending::Stopped))),
            };
            findings.push((numbers[lane], finding));
        }
        if let Some(lane) = LaneSet::all::<P>().without(engine.step.live).next()
            && let Some((number, model)) = waiting.next()
        {
            numbers[lane] = number;
            if let Err(error) = observer.begin(engine, lane, &model) {
                findings.push((number, Err(error)));
            }
        } else if engine.step.live.is_empty() {
            findings.sort_by_key(|(number, _)| *number);
            return findings.into_iter().map(|(_, finding)| finding).collect();
        } else {
            advance(engine, observer);
        }
    }
}

/// Does `work` on chunks of `0..count` in the present pool, and joins the results in order.
pub(super) fn in_chunks<T: Send>(
    count: usize,
    progress: &(dyn Fn(f64) + Sync),
    work: impl Fn(Range<usize>) -> Result<Vec<T>, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let size = (count / (4 * rayon::current_num_threads())).clamp(1, 256).next_multiple_of(LANES);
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
pub(super) struct Losses {
    pub count: usize,
    pub first: Option<Error>,
}

impl Losses {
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
        let reason = format!("all {runs} runs failed; the first: {error}");
        Err(if error.is_bad_input() {
            Error::invalid(what, reason)
        } else {
            Error::inconclusive(what, reason)
        })
    }
}
