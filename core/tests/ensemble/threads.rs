//! Which threads a study runs on.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use leastaction::analysis::Sweep;
use leastaction::ensemble::Study;
use leastaction::prelude::*;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::Oscillator;

/// The threads that have done some work.
#[derive(Clone, Default)]
struct Seen(Arc<Mutex<HashSet<ThreadId>>>);

impl Seen {
    fn note(&self) {
        self.0.lock().unwrap().insert(thread::current().id());
    }

    fn threads(&self) -> HashSet<ThreadId> {
        self.0.lock().unwrap().clone()
    }

    fn study(&self, seed: u64, threads: usize) -> Study<'_> {
        let ensemble =
            Ensemble::new(&Oscillator::default()).vary("k", Spread::uniform(1.0, 2.0).unwrap());
        let ensemble = ensemble.samples(300).seed(seed).every(0.25).threads(threads);
        ensemble.on_samples(|_| self.note()).study(0.5).unwrap()
    }
}

#[test]
fn within_a_pool_ensembles_and_analyses_use_its_threads() {
    for size in [1, 3] {
        let (pool, seen) =
            (ThreadPoolBuilder::new().num_threads(size).build().unwrap(), Seen::default());
        let made_outside: Vec<_> = (0..40).map(|seed| seen.study(seed, 0)).collect();
        pool.install(|| {
            made_outside.par_iter().zip(0..40_u32).for_each(|(study, seed)| {
                let alone = Seen::default().study(seed.into(), 1).run().unwrap();
                assert_eq!(study.run().unwrap(), alone);
                let seen = seen.clone();
                let sweep = Sweep::new(&Oscillator::default()).over("k", 1.0..=2.0).report("x");
                sweep.on_progress(move |_| seen.note()).until(0.5).unwrap();
            });
        });
        let own = pool.broadcast(|_| thread::current().id()).into_iter().collect();
        assert!(seen.threads().is_subset(&own));
    }
}

#[test]
fn a_fold_whose_closures_use_the_pool_too_sees_every_sample_in_order() {
    let busy = || assert_eq!((0..64).into_par_iter().with_max_len(1).sum::<u32>(), 2016);
    let fold = |seed| {
        let ensemble = Ensemble::new(&Oscillator::default()).vary_start(|_, _| busy());
        let study = ensemble.samples(200).seed(seed).every(0.5).study(0.5).unwrap();
        study.fold(0, |count, sample| {
            busy();
            assert_eq!(sample.number(), count);
            count + 1
        })
    };
    let pool = ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    assert_eq!(pool.install(|| (0..20_u64).into_par_iter().map(fold).sum::<u64>()), 4000);
    assert_eq!(fold(0), 200);
}

#[test]
fn a_number_of_threads_is_kept_within_a_pool() {
    let (pool, seen) = (ThreadPoolBuilder::new().num_threads(3).build().unwrap(), Seen::default());
    pool.install(|| seen.study(0, 1).run().unwrap());
    assert_eq!(seen.threads().len(), 1);
}

#[test]
fn studies_one_after_another_share_their_threads() {
    let seen = Seen::default();
    for seed in 0..200 {
        seen.study(seed, if seed % 2 == 0 { 0 } else { 2 }).run().unwrap();
    }
    assert!(seen.threads().len() <= rayon::current_num_threads() + 2);
}
