//! How much of a double pendulum's motion is chaotic, against its energy and its proportions.
//!
//! The rods are 1 long together, the masses 1 together, and g = 1. Energy is measured from rest, in
//! units of what it takes to stand both rods upright. Starts lie on the section a = 0, uniformly in
//! b and its momentum.
//!
//! `cargo run --release --example chaotic_fraction [ORBITS]`

use std::error::Error;
use std::f64::consts::PI;

use leastaction::Dop853;
use leastaction::analysis::{Census, Chaos, Indicator};
use leastaction_models::DoublePendulum;

const MASS_RATIOS: [f64; 3] = [0.25, 1.0, 4.0];
const LENGTH_RATIOS: [f64; 5] = [0.25, 0.5, 1.0, 2.0, 4.0];
const ENERGIES: [f64; 5] = [0.15, 0.3, 0.5, 1.0, 2.0];
const DURATION: f64 = 300.0;

/// The ratios are those of the lower link to the upper.
fn pendulum(mass_ratio: f64, length_ratio: f64) -> DoublePendulum {
    let (m1, l1) = (1.0 / (1.0 + mass_ratio), 1.0 / (1.0 + length_ratio));
    DoublePendulum { m1, m2: 1.0 - m1, l1, l2: 1.0 - l1, g: 1.0 }
}

fn census(
    model: &DoublePendulum,
    energy: f64,
    orbits: usize,
) -> Result<Census, leastaction::Error> {
    let depth = model.l1 + model.m2 * model.l2;
    let most_kinetic = 2.0 * depth * energy;
    let most_momentum = model.l2 * (2.0 * model.m2 * most_kinetic).sqrt();
    Chaos::new(model)
        .section("a", 0.0)
        .energy(most_kinetic - depth)
        .over("b", -PI..=PI)
        .over("b_momentum", -most_momentum..=most_momentum)
        .indicator(Indicator::Ftle)
        .method(Dop853::new(1e-7))
        .samples(orbits)
        .until(DURATION)
}

fn main() -> Result<(), Box<dyn Error>> {
    let orbits = std::env::args().nth(1).map_or(Ok(96), |count| count.parse())?;
    println!(
        "percent chaotic by FTLE, of {orbits} orbits to t = {DURATION}; * where the run is too short"
    );
    let mut widest = 0.0_f64;
    for mass_ratio in MASS_RATIOS {
        println!("\nm2/m1 = {mass_ratio}");
        println!(
            "l2/l1 \\ energy{}   mean",
            ENERGIES.map(|energy| format!("{energy:>6} ")).concat()
        );
        for length_ratio in LENGTH_RATIOS {
            let (mut row, mut sum) = (format!("{length_ratio:>14}"), 0.0);
            for energy in ENERGIES {
                let found = census(&pendulum(mass_ratio, length_ratio), energy, orbits)?;
                let mark = if found.is_resolved() { ' ' } else { '*' };
                row += &format!("{:6.0}{mark}", 100.0 * found.fraction());
                sum += found.fraction();
                widest = widest.max(found.interval().1 - found.interval().0);
            }
            println!("{row}{:7.0}", 100.0 * sum / ENERGIES.len() as f64);
        }
    }
    println!("\nthe widest 95% interval is ± {:.0} points", 50.0 * widest);
    Ok(())
}
