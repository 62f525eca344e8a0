//! Ensembles with events: shots that stop on landing, on lanes and one at a time, and an oscillator
//! that is kicked by an `every`, with and without a thousand parameters that it does not read.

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

macro_rules! kicked {
    ($name:ident, $unread:tt) => {
        model! {
            struct $name {
                param k = 1, unread[$unread] = 0;
                coord x = 1;
                lagrangian (der(x)^2 - k * x^2) / 2;
                every 0.1 { der(x) += 0.01 * x; }
            }
        }
    };
}
kicked!(Kicked, 1);
kicked!(Laden, 1000);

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

fn kicks(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kicks");
    group.sample_size(10).throughput(Throughput::Elements(SAMPLES / 10));
    for (name, model) in [
        ("1 unread parameter", AnyModel::new(&Kicked::default())),
        ("1000 unread parameters", AnyModel::new(&Laden::default())),
    ] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let stiffness = Spread::uniform(1.0, 2.0).expect("the ends are in order");
                let runs = Ensemble::new(&model).samples(SAMPLES / 10).threads(1);
                runs.vary("k", stiffness).every(10.0).until(10.0).expect("no run fails")
            });
        });
    }
    group.finish();
}

criterion_group!(benches, shots, kicks);
criterion_main!(benches);
