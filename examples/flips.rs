//! A reducer of one's own: how often does a double pendulum's lower rod flip over, and which does so first?

use std::f64::consts::PI;

use leastaction::ensemble::{Sampler, Spread};
use leastaction::prelude::*;
use leastaction_models::DoublePendulum;

fn main() -> Result<(), leastaction::Error> {
    let study = Ensemble::new(&DoublePendulum::default())
        .samples(4096)
        .sampler(Sampler::Sobol)
        .vary("a", Spread::uniform(-2.0, 2.0)?)
        .vary("b", Spread::uniform(-2.0, 2.0)?)
        .track("b")
        .every(0.02)
        .study(10.0)?;

    let (flips, earliest) = study.fold((0, None), |(flips, earliest), sample| {
        match sample.columns().flatten().position(|b| b.abs() > PI) {
            Some(k) => (flips + 1, earliest.into_iter().chain([(k, sample.number())]).min()),
            None => (flips, earliest),
        }
    });
    println!("{flips} of {} flip within 10 s", study.samples());

    if let Some((k, number)) = earliest {
        let path = study.sample(number)?;
        let (a, b) = (path.series("a")?[0], path.series("b")?[0]);
        println!(
            "sample {number}, from a = {a:.3} and b = {b:.3}, is first, by t = {:.2}",
            path.times()[k]
        );
    }
    Ok(())
}
