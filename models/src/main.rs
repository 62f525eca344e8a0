//! The `leastaction` program: every command, over the catalogue.

use std::process::ExitCode;

use leastaction_app::App;
use leastaction_models as models;

fn main() -> ExitCode {
    App::new()
        .model::<models::InvertedPendulum>()
        .model::<models::DoublePendulum>()
        .model::<models::Chain3>()
        .model::<models::Chain4>()
        .model::<models::Chain5>()
        .model::<models::Chain10>()
        .family("chain", 1..=1000, |links| models::chain(links).expect("a chain has a link"))
        .model::<models::SpringPendulum>()
        .model::<models::SphericalPendulum>()
        .model::<models::CartPole>()
        .model::<models::Kapitza>()
        .model::<models::HeavyTop>()
        .model::<models::SliderCrank>()
        .model::<models::ThreeBody>()
        .model::<models::HenonHeiles>()
        .model::<models::Lorenz>()
        .model::<models::MassSpring>()
        .model::<models::Cannon>()
        .model::<models::Lanchester>()
        .model::<models::PredatorPrey>()
        .model::<models::Billiards>()
        .model::<models::Signals>()
        .run()
}
