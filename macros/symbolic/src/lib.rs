//! The expression graph, algebra, derivatives and optimiser behind leastaction.
//!
//! ```
//! use leastaction_symbolic::{Function, Graph, Level};
//!
//! let mut graph = Graph::new();
//! let x = graph.symbol("x", Level::Varying);
//! let sine = graph.call(Function::Sin, x);
//! let slope = graph.gradient(sine, &[x])[0];
//! assert_eq!(slope, graph.call(Function::Cos, x));
//! ```

// Results must not depend on the system's maths library; see `clippy.toml`.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod calculus;
mod graph;
mod lower;
mod number;
mod optimise;
mod overflow;
mod print;
mod series;
mod simplify;
mod spelling;

pub use calculus::SparseRow;
pub use graph::{
    Condition, Expr, Function, Graph, HUGE, Kind, Level, NODE_LIMIT, Node, Order, Relation,
    Rotation, Size, TINY, Test,
};
pub use leastaction_runtime::instruction;
pub use number::Number;
pub use optimise::Goal;
pub use print::{Notation, Printed, Printer};
pub use series::Recurrences;
pub use simplify::Simplification;
pub use spelling::nearest_name;
