//! A command line, plots and a live viewer for any leastaction model.
//!
//! One statement gives a model every command:
//!
//! ```no_run
//! leastaction::model! {
//!     /// A mass on a spring.
//!     pub struct Oscillator {
//!         param m = 1, k = 4;
//!         coord x = 1;
//!         mass m at [x];
//!         potential k * x^2 / 2;
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     leastaction_app::App::new().model::<Oscillator>().run()
//! }
//! ```

// Results must not depend on the system's maths library; see `clippy.toml`.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod catalogue;
mod commands;
mod error;
mod output;
#[allow(clippy::disallowed_methods, reason = "it only draws")]
mod plot;
mod remedy;
#[allow(clippy::disallowed_methods, reason = "it only draws")]
mod scene;
mod settings;
mod suggestion;
mod view;

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::process::ExitCode;

use leastaction::{AnyModel, Model};

use catalogue::Catalogue;

/// A program with every command, over the models that it is given.
#[derive(Default)]
#[must_use = "an App does nothing until it is run"]
pub struct App {
    catalogue: Catalogue,
}

impl App {
    /// A program that holds no model yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a model with its default parameters, under its name in kebab case.
    pub fn model<M: Model + Default>(self) -> Self {
        self.instance(&M::default())
    }

    /// Adds a model whose present parameters become the defaults. It replaces one of the same name.
    pub fn instance(mut self, model: &impl Model) -> Self {
        self.catalogue.add(AnyModel::new(model));
        self
    }

    /// Adds the models `STEM-N` for every N in `sizes`, each built when it is asked for.
    ///
    /// A model that was added under one of those names is used in place of the family's.
    pub fn family<M: Model>(
        mut self,
        stem: &str,
        sizes: RangeInclusive<usize>,
        build: impl Fn(usize) -> M + Send + Sync + 'static,
    ) -> Self {
        self.catalogue.add_family(stem, sizes, move |size| AnyModel::new(&build(size)));
        self
    }

    /// Runs the command that the process was started with.
    ///
    /// The status is 0 for success, 2 for bad input and 1 for a run that failed.
    pub fn run(self) -> ExitCode {
        self.run_with(std::env::args_os().skip(1))
    }

    /// Runs the command in `arguments`, which leave out the program's name.
    ///
    /// ```
    /// # leastaction::model! { pub struct Decay { state x = 1; der(x) = -x; } }
    /// let app = leastaction_app::App::new().model::<Decay>();
    /// let status = app.run_with(["run", "--until", "2", "--every", "0.5"]);
    /// assert_eq!(status, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn run_with(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        let arguments = arguments.into_iter().map(Into::into).collect();
        match commands::execute(&self.catalogue, arguments) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => error.report(),
        }
    }
}

impl std::fmt::Debug for App {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("App").field("models", &self.catalogue.names()).finish()
    }
}
