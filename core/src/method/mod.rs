//! The integration methods, and the choice among them.

mod bootstrap;
pub(crate) mod control;
mod dense;
mod euler;
pub(crate) mod explicit;
mod gauss;
mod radau;
mod scheme;
mod settings;
mod settling;
mod shorthand;
mod step;
mod taylor;

pub(crate) use dense::Dense;
pub use scheme::Scheme;
pub use settings::Method;
pub use shorthand::{Dop853, Euler, Gauss, Radau, Rk4, SemiImplicitEuler, Taylor, Tsit5, Vern9};
pub(crate) use step::{Integrator, Step};
