//! Measures how much smoothing weakens a wave, and draws the signals in `signals.png`.

use std::process::ExitCode;

use leastaction::prelude::*;
use leastaction_app::App;
use leastaction_models::Signals;

fn main() -> Result<ExitCode, leastaction::Error> {
    for a in [0.5, 0.9, 0.99] {
        let signals = Signals { a, ..Signals::default() };
        let path = Simulation::new(&signals).every(1.0).until(2000.0)?;
        let settled = &path.series("smoothed")?[1500..];
        let peak = settled.iter().copied().fold(f64::MIN, f64::max);
        let measured = (peak - signals.level) / signals.swing;
        // The gain of a first-order filter, at 0.1 rad a step.
        let theory = (1.0 - a) / (1.0 - 2.0 * a * 0.1_f64.cos() + a * a).sqrt();
        println!("a = {a}: the wave keeps {measured:.3} of its swing; theory gives {theory:.3}.");
    }

    let signals = Signals { a: 0.9, lag: 20.0, ..Signals::default() };
    let command = "run --until 150 --every 0.1 --plot signals.png";
    Ok(App::new().instance(&signals).run_with(command.split(' ')))
}
