//! The settings that every kind of run shares.

use crate::Method;

/// How a run starts and is integrated, for a simulation, an ensemble or an analysis.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RunSettings {
    pub method: Method,
    pub from: f64,
    /// Whether a start that is off the constraints is moved onto them.
    pub project: bool,
}

/// Gives a builder whose [`RunSettings`] are at `self.$owner.run` the named methods.
macro_rules! run_settings {
    ($owner:ident: $($method:ident),*) => { $($crate::run::run_settings!(@ $owner $method);)* };
    (@ $owner:ident method) => {
        /// Integrates with this method.
        pub fn method(mut self, method: impl Into<$crate::Method>) -> Self {
            self.$owner.run.method = method.into();
            self
        }
    };
    (@ $owner:ident from) => {
        /// Starts at this time.
        pub fn from(mut self, time: f64) -> Self {
            self.$owner.run.from = time;
            self
        }
    };
    (@ $owner:ident project) => {
        /// Moves a start that is off the constraints onto them. Otherwise its run is refused.
        pub fn project(mut self, project: bool) -> Self {
            self.$owner.run.project = project;
            self
        }
    };
}
pub(crate) use run_settings;
