//! The compiler from leastaction's model language to equations of motion.

pub mod derive;
pub mod listing;
pub mod mechanism;
