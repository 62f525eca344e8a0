//! The Rust interface on one page: the equations of a double pendulum, one run, and a thousand.

use leastaction::prelude::*;

model! {
    /// Two point masses on rigid rods, with angles from the downward vertical.
    struct DoublePendulum {
        param m1 = 1, m2 = 1, l1 = 1, l2 = 1, g = 9.81;
        coord a: angle = 120 * deg, b: angle = 0;

        let upper = l1 * [sin(a), -cos(a)];
        let lower = upper + l2 * [sin(b), -cos(b)];
        mass m1 at upper;
        mass m2 at lower;
        gravity [0, -g];
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("{}", DoublePendulum::equations());

    let model = DoublePendulum { m2: 0.5, ..Default::default() };
    let mut start = model.start();
    start.a = 2.0;
    println!("M at the start:{:.4}", model.mass_matrix(0.0, &start));

    let path =
        Simulation::new(&model).start(start).method(Dop853::new(1e-12)).every(0.01).until(10.0)?;
    let drift = model.energy(10.0, &path.last()) - model.energy(0.0, &start);
    println!(
        "After 10 s and {} steps, a = {:.6} and the energy is off by {drift:.1e}.",
        path.steps(),
        path.last().a
    );

    let nudge = leastaction::rand_distr::Normal::new(0.0, 1e-6)?;
    let cloud = Ensemble::new(&model)
        .start(start)
        .vary_start(|rng, start| start.a += nudge.sample(rng))
        .every(2.0)
        .until(20.0)?;
    println!("\nStarts a microradian apart spread out:");
    for (time, spread) in cloud.times().iter().zip(cloud.series("b")?.std()) {
        println!("  t = {time:>2}: {spread:.1e} rad");
    }
    Ok(())
}
