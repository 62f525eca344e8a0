//! Runs chunks of samples on every thread.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Study;
use super::reduce::{BLANK, Reducer};
use crate::run::{Batch, Outcome};
use crate::{AnyModel, Error};

const MOST_THREADS: usize = 4096;

pub(crate) fn pool(threads: usize) -> Result<ThreadPool, Error> {
    if threads > MOST_THREADS {
        return Err(Error::invalid(
            "threads",
            format!("{threads} is past the limit of {MOST_THREADS}"),
        ));
    }
    // Events and implicit methods get as much stack as they have on a main thread.
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20);
    builder
        .build()
        .map_err(|error| Error::invalid("threads", format!("they cannot be started: {error}")))
}

/// A lock that a panic elsewhere does not spoil; the pool passes that panic on.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The results of some samples: a row of cells for each, and how each ended.
#[derive(Default)]
pub(super) struct Chunk {
    pub values: Vec<f64>,
    pub outcomes: Vec<Outcome>,
}

impl Chunk {
    /// Blanks the values of each failed sample from its failure on.
    pub fn blank(&mut self, times: usize) {
        let cells = self.values.len() / self.outcomes.len();
        for (row, outcome) in self.values.chunks_exact_mut(cells).zip(&self.outcomes) {
            if outcome.error.is_some() {
                row.chunks_exact_mut(times).for_each(|series| series[outcome.valid..].fill(BLANK));
            }
        }
    }

    pub fn has_gaps(&self) -> bool {
        self.outcomes.iter().any(|outcome| outcome.error.is_some())
    }
}

pub(super) type InOrder<'j> = &'j mut (dyn FnMut(u64, &Chunk) -> ControlFlow<()> + Send);

/// Chunks to run, and what to do with each.
pub(super) struct Job<'j> {
    pub chunks: Range<u64>,
    /// The sample to run at each place in the chunks.
    pub sample_at: &'j (dyn Fn(u64) -> u64 + Sync),
    /// Chunks that have been run already.
    pub ready: BTreeMap<u64, Chunk>,
    /// After this, no more chunks are begun, though one always is.
    pub deadline: Option<Instant>,
    /// Whether the samples count as progress.
    pub counted: bool,
    /// Sees each chunk in turn. A chunk at which it breaks is dropped, with all that follow.
    pub in_order: Option<InOrder<'j>>,
    /// Then has each chunk, on whichever thread ran it.
    pub any_order: &'j (dyn Fn(u64, &mut Chunk, &mut Reducer) + Sync),
}

/// What the threads share.
struct Queue<'j> {
    /// The next chunk to begin, and those that need no running.
    waiting: Mutex<(u64, BTreeMap<u64, Chunk>)>,
    turn: Mutex<Turn<'j>>,
    turn_passed: Condvar,
}

struct Turn<'j> {
    chunk: u64,
    visit: Option<InOrder<'j>>,
    ended: bool,
}

impl Job<'_> {
    /// Returns the first chunk that was not done.
    pub fn run(mut self, study: &Study<'_>) -> u64 {
        let (first, ordered) = (self.chunks.start, self.in_order.is_some());
        let queue = Queue {
            waiting: Mutex::new((first, std::mem::take(&mut self.ready))),
            turn: Mutex::new(Turn { chunk: first, visit: self.in_order, ended: false }),
            turn_passed: Condvar::new(),
        };
        let Self { chunks, sample_at, deadline, counted, any_order, .. } = self;
        study.pool.broadcast(|_| {
            let _alarm = EndOnPanic(&queue);
            let (mut batch, mut reducer, mut chunk) = (None, None, Chunk::default());
            while let Some((number, ready)) = queue.take(&chunks, deadline) {
                if let Some(ready) = ready {
                    chunk = ready;
                } else {
                    let batch = batch.get_or_insert_with(|| {
                        Batch::new(&study.model, &study.plan, study.lanes)
                            .expect("the plan has tried the method")
                    });
                    integrate(
                        study,
                        batch,
                        study.layout.samples_of(number..number + 1),
                        sample_at,
                        &mut chunk,
                    );
                    study
                        .progress
                        .iter()
                        .filter(|_| counted)
                        .for_each(|advanced| advanced(chunk.outcomes.len() as u64));
                }
                chunk.blank(study.layout.times.len());
                if ordered && queue.visit(number, &chunk).is_break() {
                    break;
                }
                any_order(
                    number,
                    &mut chunk,
                    reducer.get_or_insert_with(|| Reducer::new(study.layout.angles())),
                );
            }
        });
        if ordered { lock(&queue.turn).chunk } else { lock(&queue.waiting).0 }
    }
}

fn integrate(
    study: &Study<'_>,
    batch: &mut Batch,
    places: Range<u64>,
    sample_at: &dyn Fn(u64) -> u64,
    chunk: &mut Chunk,
) {
    let count = (places.end - places.start) as usize;
    if chunk.values.len() != count * study.layout.cells() {
        chunk.values = vec![0.0; count * study.layout.cells()];
    }
    let mut draw = |i: usize, model: &mut AnyModel| {
        study.draws.apply(sample_at(places.start + i as u64), model)
    };
    chunk.outcomes = batch.run(count, &mut draw, &mut chunk.values);
}

impl Queue<'_> {
    fn take(&self, chunks: &Range<u64>, deadline: Option<Instant>) -> Option<(u64, Option<Chunk>)> {
        let mut waiting = lock(&self.waiting);
        let number = waiting.0;
        let ready = waiting.1.remove(&number);
        let late = ready.is_none()
            && number > chunks.start
            && deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if late || number >= chunks.end {
            return None;
        }
        waiting.0 += 1;
        Some((number, ready))
    }

    /// Waits for the chunk's turn, and shows it to the visitor.
    fn visit(&self, number: u64, chunk: &Chunk) -> ControlFlow<()> {
        let waited = self
            .turn_passed
            .wait_while(lock(&self.turn), |turn| !turn.ended && turn.chunk != number);
        let Ok(mut turn) = waited else { return ControlFlow::Break(()) };
        turn.ended =
            turn.ended || turn.visit.as_mut().is_some_and(|visit| visit(number, chunk).is_break());
        turn.chunk += u64::from(!turn.ended);
        self.turn_passed.notify_all();
        if turn.ended { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Keeps a panic in a user's closure from leaving the other threads at work, or waiting for ever.
struct EndOnPanic<'q, 'j>(&'q Queue<'j>);

impl Drop for EndOnPanic<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(&self.0.waiting).0 = u64::MAX;
            lock(&self.0.turn).ended = true;
            self.0.turn_passed.notify_all();
        }
    }
}
