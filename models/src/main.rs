//! The `leastaction` program: every command, over the catalogue.

use std::process::ExitCode;

use leastaction_app::App;
use leastaction_models as models;

fn main() -> ExitCode {
    let app = models::all().iter().fold(App::new(), App::instance);
    app.family("chain", 1..=1000, |links| models::chain(links).expect("a chain has a link")).run()
}
