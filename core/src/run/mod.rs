//! Runs a model through time: one engine, for one trajectory or for a block of lanes.

mod batch;
mod enclosure;
mod engine;
mod events;
mod failure;
mod noise_step;
mod objective;
mod plan;
pub(crate) mod profile;
mod recorder;
mod running;
mod scheduler;
mod settings;
mod simulation;
mod stepper;
mod trajectory;
pub(crate) mod uncertainty;

pub(crate) use batch::{Batch, Outcome};
pub(crate) use engine::{Ending, Engine, Transition};
pub(crate) use events::{MOST_LOGGED, refine_bracket};
pub(crate) use objective::Objective;
pub(crate) use plan::Plan;
pub use running::split_statistic;
pub(crate) use running::{Accumulator, Running, Statistic};
pub(crate) use scheduler::{Observer, Prepare, Scheduler};
pub(crate) use settings::{RunSettings, run_settings};
pub use simulation::Simulation;
pub use stepper::Stepper;
pub(crate) use trajectory::Action;
pub use trajectory::{Event, Trajectory, Warning};
