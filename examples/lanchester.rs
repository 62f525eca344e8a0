//! Fights Lanchester's battle at several skills, and draws one of them in `lanchester.png`.

use std::process::ExitCode;

use leastaction::prelude::*;
use leastaction_app::App;
use leastaction_models::Lanchester;

fn main() -> Result<ExitCode, leastaction::Error> {
    // By the square law, 60 soldiers must each be (100/60)² = 2.78 times as deadly to match 100.
    for skill in [1.0, 2.0, 2.7, 2.9, 4.0] {
        let battle = Lanchester { k1: 0.005, k2: 0.005 * skill, ..Lanchester::default() };
        let path = Simulation::new(&battle).until(1000.0)?;
        let (end, time) = (path.last(), path.times()[path.times().len() - 1]);
        let winner = if end.e1 > end.e2 { "larger" } else { "smaller" };
        let survivors = end.e1.max(end.e2);
        println!(
            "{skill} times as deadly: the {winner} army wins at t = {time:.0}, with {survivors:.1} left."
        );
    }

    let command = "run --until 1000 --every 1 --track e1 --track e2 --plot lanchester.png";
    Ok(App::new().model::<Lanchester>().run_with(command.split(' ')))
}
