//! Lists every impact of one shot, and draws the cue ball's path in `billiards.png`.

use std::process::ExitCode;

use leastaction::prelude::*;
use leastaction_app::App;
use leastaction_models::Billiards;

fn main() -> Result<ExitCode, leastaction::Error> {
    let shot = Billiards { speed: 8.0, direction: -0.03, ..Billiards::default() };
    for event in Simulation::new(&shot).until(1000.0)?.events() {
        println!("t = {:7.3}  {}", event.time(), event.name());
    }

    let command = "run --until 1000 --every 0.05 --phase x[0],y[0] --plot billiards.png";
    Ok(App::new().instance(&shot).run_with(command.split(' ')))
}
