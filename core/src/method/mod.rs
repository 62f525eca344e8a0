//! The integration methods, and the choice among them.

pub(crate) mod control;
mod dense;
mod euler;
pub(crate) mod explicit;
mod scheme;
mod settings;
mod shorthand;
mod step;

pub(crate) use dense::Dense;
pub use scheme::Scheme;
pub use settings::Method;
pub use shorthand::{Dop853, Euler, Gauss, Radau, Rk4, SemiImplicitEuler, Taylor, Tsit5};
pub(crate) use step::{Integrator, Step};
