//! An inverted pendulum falls to the left or to the right, and its angle's density splits in two.
//! The two peaks are a whole turn apart, so they are one state: hanging straight down.

use leastaction::prelude::*;
use leastaction::rand_distr::Normal;
use leastaction_models::InvertedPendulum;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let lean = Normal::new(0.0, 10_f64.to_radians())?;
    let cloud = Ensemble::new(&InvertedPendulum::default())
        .samples(5000)
        .seed(7)
        .vary_parameters(|rng, model| model.l = rng.random_range(0.4..0.6))
        .vary_start(|rng, start| start.theta = lean.sample(rng))
        .pdf("theta")
        .every(3.0)
        .until(30.0)?;

    let theta = cloud.series("theta")?;
    let (densities, circular_std) =
        theta.pdf().zip(theta.circular_std()).ok_or("theta is an angle with a density")?;
    println!("   t  peaks  false  spread  on the circle");
    for (k, (time, density)) in cloud.times().iter().zip(densities).enumerate() {
        let copies: usize = density.false_peaks().iter().map(|(_, peaks)| peaks.len() - 1).sum();
        let (line, circle) = (theta.std()[k].to_degrees(), circular_std[k].to_degrees());
        println!("{time:4} {:6} {copies:6} {line:6.1}° {circle:13.2}°", density.modes().len());
    }
    Ok(())
}
