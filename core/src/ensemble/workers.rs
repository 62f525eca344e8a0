//! Runs chunks of samples on every thread.
//!
//! No worker waits for another. On a pool that others use too, the one that it waited for could be
//! further down its own stack. A worker with nothing to do leaves, and is replaced when there is work.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::Scope;

use super::reduce::{BLANK, Reducer};
use super::{Pool, Study};
use crate::AnyModel;
use crate::run::{Batch, Outcome};

/// For each worker, how many chunks may be begun and not yet seen in order. It bounds the memory.
const LEAD: u64 = 2;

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

/// What the workers share.
struct Crew<'c, 'j> {
    study: &'c Study<'c>,
    sample_at: &'j (dyn Fn(u64) -> u64 + Sync),
    any_order: &'j (dyn Fn(u64, &mut Chunk, &mut Reducer) + Sync),
    counted: bool,
    ordered: bool,
    size: usize,
    queue: Mutex<Queue<'j>>,
}

struct Queue<'j> {
    chunks: Range<u64>,
    deadline: Option<Instant>,
    /// The next chunk to begin.
    next: u64,
    ready: BTreeMap<u64, Chunk>,
    /// The next chunk to be seen in order, and those that wait for their turn.
    turn: u64,
    waiting: BTreeMap<u64, Chunk>,
    /// Absent while a worker has it.
    visitor: Option<InOrder<'j>>,
    /// Chunks whose memory can be used again.
    spare: Vec<Chunk>,
    workers: usize,
    ended: bool,
}

enum Task<'j> {
    Run { number: u64, chunk: Chunk, is_ready: bool },
    Visit { number: u64, chunk: Chunk, visitor: InOrder<'j> },
}

impl Job<'_> {
    /// Returns the first chunk that was not done.
    pub fn run(self, study: &Study<'_>) -> u64 {
        let Self { chunks, sample_at, ready, deadline, counted, in_order, any_order } = self;
        let (first, ordered) = (chunks.start, in_order.is_some());
        let most = usize::try_from(chunks.end.saturating_sub(first)).unwrap_or(usize::MAX).max(1);
        let queue = Mutex::new(Queue {
            chunks,
            deadline,
            next: first,
            ready,
            turn: first,
            waiting: BTreeMap::new(),
            visitor: in_order,
            spare: Vec::new(),
            workers: 1,
            ended: false,
        });
        let mut crew = Crew { study, sample_at, any_order, counted, ordered, size: 1, queue };
        match Pool::of(study.threads) {
            Ok(pool) => pool.install(|| {
                crew.size = rayon::current_num_threads().min(most);
                rayon::scope(|scope| {
                    (1..crew.size).for_each(|_| crew.recruit(scope));
                    crew.work(Some(scope));
                });
            }),
            // One thread gives the same results.
            Err(_) => crew.work(None),
        }
        let queue = lock(&crew.queue);
        if ordered { queue.turn } else { queue.next }
    }
}

impl<'j> Crew<'_, 'j> {
    /// Adds a worker, if there is room for one.
    fn recruit<'s>(&'s self, scope: &Scope<'s>) {
        let mut queue = lock(&self.queue);
        if queue.workers < self.size {
            queue.workers += 1;
            scope.spawn(|scope| self.work(Some(scope)));
        }
    }

    fn work<'s>(&'s self, scope: Option<&Scope<'s>>) {
        let _alarm = EndOnPanic(&self.queue);
        let (mut batch, mut reducer, mut used) = (None, None, None);
        while let Some(task) = self.take(used.take()) {
            let (number, mut chunk) = match task {
                Task::Run { number, mut chunk, is_ready } => {
                    if !is_ready {
                        self.run_chunk(&mut batch, number, &mut chunk);
                    }
                    chunk.blank(self.study.layout.times.len());
                    if self.ordered {
                        lock(&self.queue).waiting.insert(number, chunk);
                        continue;
                    }
                    (number, chunk)
                }
                Task::Visit { number, chunk, visitor } => {
                    if visitor(number, &chunk).is_break() {
                        lock(&self.queue).ended = true;
                        continue;
                    }
                    lock(&self.queue).pass_turn(visitor);
                    scope.into_iter().for_each(|scope| self.recruit(scope));
                    (number, chunk)
                }
            };
            let reducer = reducer.get_or_insert_with(|| Reducer::new(self.study.layout.angles()));
            (self.any_order)(number, &mut chunk, reducer);
            used = Some(chunk);
        }
    }

    /// A worker's next task; without one it leaves. It hands back the chunk that it has `used`.
    fn take(&self, used: Option<Chunk>) -> Option<Task<'j>> {
        let mut queue = lock(&self.queue);
        queue.spare.extend(used);
        let lead = if self.ordered { LEAD * self.size as u64 } else { u64::MAX };
        let task = if queue.ended { None } else { queue.visit().or_else(|| queue.begin(lead)) };
        queue.workers -= usize::from(task.is_none());
        task
    }

    fn run_chunk(&self, batch: &mut Option<Batch>, number: u64, chunk: &mut Chunk) {
        let study = self.study;
        let batch = batch.get_or_insert_with(|| {
            Batch::new(&study.model, &study.plan, study.lanes)
                .expect("the plan has tried the method")
        });
        integrate(study, batch, study.layout.samples_of(number..number + 1), self.sample_at, chunk);
        if let Some(advanced) = study.progress.as_ref().filter(|_| self.counted) {
            advanced(chunk.outcomes.len() as u64);
        }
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

impl<'j> Queue<'j> {
    /// The next chunk, unless it is `lead` or more ahead of the one whose turn it is.
    fn begin(&mut self, lead: u64) -> Option<Task<'j>> {
        let number = self.next;
        let is_ready = self.ready.contains_key(&number);
        let late = !is_ready
            && number > self.chunks.start
            && self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if late || number >= self.chunks.end || number - self.turn >= lead {
            return None;
        }
        self.next += 1;
        let spare = self.spare.pop();
        let chunk = self.ready.remove(&number).or(spare).unwrap_or_default();
        Some(Task::Run { number, chunk, is_ready })
    }

    /// The chunk whose turn it is, if it has been run and no other worker is showing it.
    fn visit(&mut self) -> Option<Task<'j>> {
        let chunk = self.waiting.remove(&self.turn)?;
        Some(Task::Visit { number: self.turn, chunk, visitor: self.visitor.take()? })
    }

    fn pass_turn(&mut self, visitor: InOrder<'j>) {
        self.turn += 1;
        self.visitor = Some(visitor);
    }
}

/// Keeps a panic in a user's closure from leaving the other threads at work.
struct EndOnPanic<'q, 'j>(&'q Mutex<Queue<'j>>);

impl Drop for EndOnPanic<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(self.0).ended = true;
        }
    }
}
