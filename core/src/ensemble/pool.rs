//! Which threads do the work of an ensemble or an analysis.

use std::cell::RefCell;
use std::rc::Rc;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;

const MOST_THREADS: usize = 4096;

/// A pool, with the number of threads that was asked for.
type Started = (usize, Rc<ThreadPool>);

thread_local! {
    /// The pools that this thread last used: of the default size, and of a chosen one. Callers on
    /// different threads share none, so that a long study of one cannot hold up those of another.
    static STARTED: RefCell<[Option<Started>; 2]> = const { RefCell::new([None, None]) };
}

/// Threads of our own, or none where the caller's will do.
pub(crate) struct Pool(Option<Rc<ThreadPool>>);

impl Pool {
    /// This many threads. With 0, those of the `rayon` pool that the caller is in, or else one for each core.
    pub fn of(threads: usize) -> Result<Self, Error> {
        if threads == 0 && rayon::current_thread_index().is_some() {
            return Ok(Self(None));
        }
        STARTED.with_borrow_mut(|started| {
            let (_, pool) = match &mut started[usize::from(threads > 0)] {
                Some(known) if known.0 == threads => known,
                slot => slot.insert((threads, Rc::new(start(threads)?))),
            };
            Ok(Self(Some(pool.clone())))
        })
    }

    /// Does `work`, whose parallel iterators and scopes then run on these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

fn start(threads: usize) -> Result<ThreadPool, Error> {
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
