//! Finds the angle of the longest flight under drag, and draws that shot in `cannon.png`.

use std::process::ExitCode;

use leastaction::prelude::*;
use leastaction_app::App;
use leastaction_models::Cannon;

fn flight(phi: f64) -> Result<f64, leastaction::Error> {
    let cannon = Cannon { phi, ..Cannon::default() };
    Ok(Simulation::new(&cannon).method(Dop853::new(1e-12)).until(2000.0)?.last().flight)
}

fn main() -> Result<ExitCode, leastaction::Error> {
    // The flight has one maximum, so each comparison rules out a third of the angles.
    let (mut low, mut high) = (0.0, 1.5);
    while high - low > 1e-5 {
        let third = (high - low) / 3.0;
        if flight(low + third)? < flight(high - third)? {
            low += third;
        } else {
            high -= third;
        }
    }
    println!("The longest flight is {:.4}, at {:.2}°.", flight(low)?, f64::to_degrees(low));

    let best = Cannon { phi: low, ..Cannon::default() };
    let command = "run --until 2000 --every 2 --phase x,y --plot cannon.png";
    Ok(App::new().instance(&best).run_with(command.split(' ')))
}
