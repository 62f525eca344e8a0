//! Mechanical systems from their Lagrangians: derived at compile time, integrated on SIMD lanes.
//!
//! [`model!`] declares a system and derives its equations. [`Simulation`] runs it once, and
//! [`Ensemble`] many times, with inputs drawn at random.

pub mod analysis;
pub mod ensemble;
mod error;
mod live;
mod method;
mod model;
mod number;
mod run;

pub use ensemble::Ensemble;
pub use error::{Cause, Error, Failure};
pub use live::Cloud;
pub use method::{
    Dop853, Euler, Gauss, Method, Radau, Rk4, Scheme, SemiImplicitEuler, Taylor, Tsit5, Vern9,
};
pub use model::{AnyModel, Figure, Hint, Kind, Listing, Model, Point, Shape, State, Variable};
pub use model::{Declarations, Mechanics, Phase, Quantity, System};
pub use number::{Number, Scalar};
pub use run::{Event, Simulation, Stepper, Trajectory, Warning};
pub use {nalgebra, rand, rand_distr};

/// What most programs need.
pub mod prelude {
    pub use rand::RngExt as _;
    pub use rand::distr::Distribution as _;

    pub use crate::{AnyModel, Ensemble, Method, Model, Scheme, Simulation, model};
    pub use crate::{Dop853, Euler, Gauss, Radau, Rk4, SemiImplicitEuler, Taylor, Tsit5, Vern9};
}

/// Declares a model, and derives its equations of motion at compile time.
#[macro_export]
macro_rules! model {
    ($($declaration:tt)*) => {
        $crate::__private::model! { $crate; $($declaration)* }
    };
}

/// What generated code calls. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use leastaction_macros::*;
    pub use nalgebra::{SMatrix, SVector};

    pub use crate::model::blueprint::*;
    pub use crate::model::definition::{Definition, Lazy};
    pub use crate::model::kernel::{Code, Compiled, Io};
    pub use crate::model::typed;
    pub use crate::number::{Number, Real};
}
