//! From a mechanism to the kernels of its equations of motion.

mod error;
mod kernel;

pub use error::DeriveError;
pub use kernel::{Derived, Role, Row};

use crate::mechanism::Mechanism;

/// Derives every kernel of a model.
///
/// # Errors
/// Every mistake that is found.
pub fn derive(_mechanism: &mut Mechanism) -> Result<Derived, Vec<DeriveError>> {
    Err(vec![DeriveError::TooLarge])
}
