//! Runs a model through time: one driver, for one trajectory or for a block of lanes.

mod batch;
pub(crate) mod clock;
mod engine;
pub(crate) mod events;
mod failure;
mod field;
mod first_step;
mod plan;
pub(crate) mod projection;
mod recorder;
mod rows;
mod simulation;
mod stepper;
mod trajectory;

pub(crate) use batch::{Batch, Outcome};
pub(crate) use engine::{Ending, Engine, Passage};
pub(crate) use field::Field;
pub(crate) use plan::Plan;
pub use simulation::Simulation;
pub use stepper::Stepper;
pub use trajectory::{Event, Trajectory, Warning};
