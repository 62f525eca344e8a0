//! A model's Taylor coefficients, from recurrences that are generated Rust or tapes.

mod coefficients;
mod compiled;
mod histories;
mod interpreted;

pub(crate) use coefficients::{Coefficients, MOST_ORDER};
pub use compiled::{CompiledSeries, Recurrences};
pub use histories::Past;
pub(crate) use interpreted::Interpreted;
