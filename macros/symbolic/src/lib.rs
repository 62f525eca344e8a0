//! The expression graph, algebra, derivatives and optimiser behind leastaction.

pub mod instruction;
