//! A double-pendulum ensemble: lanes against one sample at a time, and two threads against one.

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use leastaction::prelude::*;
use leastaction_models::DoublePendulum;

const SAMPLES: u64 = 8192;

fn double_pendulum(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("double-pendulum ensemble");
    group
        .throughput(Throughput::Elements(SAMPLES))
        .sampling_mode(SamplingMode::Flat)
        .sample_size(10);
    for (name, lanes, threads) in
        [("one at a time", false, 1), ("lanes", true, 1), ("lanes on two threads", true, 2)]
    {
        let study = Ensemble::new(&DoublePendulum::default())
            .samples(SAMPLES)
            .vary_start(|rng, start| {
                (start.a, start.b) = (rng.random_range(-2.0..2.0), rng.random_range(-2.0..2.0))
            })
            .lanes(lanes)
            .threads(threads)
            .every(10.0)
            .study(10.0)
            .expect("the settings are valid");
        group
            .bench_function(name, |bencher| bencher.iter(|| study.run().expect("no sample fails")));
    }
    group.finish();
}

criterion_group!(benches, double_pendulum);
criterion_main!(benches);
