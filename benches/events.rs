//! An ensemble of shots that stop on landing: on lanes, and one at a time.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use leastaction::prelude::*;

model! {
    struct Shot {
        param v = 0.55, phi = 0, g = 0.003, drag = 0.005;
        coord x = 0, y = 20;
        init der(x) = v * cos(phi), der(y) = v * sin(phi);
        mass 1 at [x, y];
        gravity [0, -g];
        force -drag * der([x, y]) at [x, y];
        when y <= 0 { stop; }
    }
}

const SAMPLES: u64 = 50_000;

fn shots(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("cannon");
    group.sample_size(10).throughput(Throughput::Elements(SAMPLES));
    for (name, lanes) in [("lanes", true), ("one at a time", false)] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let shots =
                    Ensemble::new(&Shot::default()).samples(SAMPLES).threads(1).lanes(lanes);
                let shots =
                    shots.vary_parameters(|rng, shot| shot.phi = rng.random_range(0.0..1.5));
                shots.track("x").every(1000.0).until(1000.0).expect("every shot lands")
            });
        });
    }
    group.finish();
}

criterion_group!(benches, shots);
criterion_main!(benches);
