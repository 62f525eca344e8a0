//! The time of a 256 × 256 descriptor map of the unit double pendulum, to t = 100 on two threads.
//!
//! `cargo bench --bench chaos_map`; add `-- SIDE` for another size.

use std::f64::consts::PI;
use std::time::Instant;

use leastaction::analysis::{Chaos, Indicator};
use leastaction_models::DoublePendulum;

fn main() -> Result<(), leastaction::Error> {
    let mut arguments = std::env::args();
    // Under `cargo test`, which does not pass this flag, a small map shows that the benchmark runs.
    let usual = if std::env::args().any(|flag| flag == "--bench") { 256 } else { 8 };
    let side = arguments.find_map(|word| word.parse().ok()).unwrap_or(usual);
    // Unit masses and rods, at the energy of both rods level.
    for g in [1.0, 9.81] {
        let (model, reach) = (DoublePendulum { g, ..DoublePendulum::default() }, (6.0 * g).sqrt());
        let began = Instant::now();
        let census = Chaos::new(&model)
            .section("a", 0.0)
            .energy(0.0)
            .over("b", -PI..=PI)
            .over("b_momentum", -reach..=reach)
            .indicator(Indicator::Descriptor)
            .grid(side)
            .threads(2)
            .until(100.0)?;
        let (seconds, starts) = (began.elapsed().as_secs_f64(), census.orbits());
        println!(
            "g = {g}: {side} × {side} in {seconds:.2} s; {starts} starts of 5 orbits each, {:.1}% chaotic",
            100.0 * census.fraction()
        );
    }
    Ok(())
}
