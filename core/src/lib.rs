//! Mechanical systems from their Lagrangians: derived at compile time, integrated on SIMD lanes.
//!
//! [`model!`] declares a system, in a small [`language`], and derives its equations. [`Simulation`] runs
//! it once, and [`Ensemble`] many times, with inputs drawn at random.
//!
//! | Feature | Gives |
//! |---|---|
//! | `std`, the default | Everything but what follows. Without it, [`model!`] gives the equations and [`control::FixedStep`]. |
//! | `files` | `AnyModel::from_file`, which compiles a model while the program runs. |

#![cfg_attr(not(feature = "std"), no_std)]
// Results must not depend on the system's maths library; see `clippy.toml`.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

#[cfg(feature = "std")]
pub mod analysis;
#[cfg(feature = "std")]
mod clock;
#[cfg(feature = "std")]
pub mod ensemble;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
mod live;
#[cfg(feature = "std")]
mod method;
#[cfg(feature = "std")]
mod model;
#[cfg(not(feature = "std"))]
#[path = "model/bare.rs"]
mod model;
#[cfg(feature = "std")]
mod number;
#[cfg(feature = "std")]
mod run;

#[cfg(feature = "std")]
pub use ensemble::Ensemble;
#[cfg(feature = "std")]
pub use error::{Cause, Error, Failure, Remedy};
#[cfg(feature = "std")]
pub use method::{
    Dop853, Euler, Gauss, Heun, Method, Radau, Rk4, Scheme, SemiImplicitEuler, Taylor, Tsit5, Vern9,
};
#[cfg(feature = "std")]
pub use model::{AnyModel, Equations, Kind, Point, Tabulated, Variable};
pub use model::{Model, State};
pub use nalgebra;
#[cfg(feature = "std")]
pub use run::{Event, Simulation, Stepper, Trajectory, Warning};
#[cfg(feature = "std")]
pub use {rand, rand_distr};

/// Systems that are written by hand, for what [`model!`] cannot say.
#[cfg(feature = "std")]
pub mod system {
    pub use crate::model::{Declarations, Mechanics, Phase, Quantity, System};
    pub use crate::number::{Number, Scalar};
}

/// What a controller needs of a model, as methods that allocate nothing.
pub mod control {
    pub use crate::model::control::{FixedStep, InverseDynamics, OutputJacobian, Outputs, Row};
}

/// How a model is drawn, and how its inputs are offered.
#[cfg(feature = "std")]
pub mod scene {
    pub use crate::model::{Figure, Hint, Shape};
}

// The manual's page, whose examples are tested with the manual. The first definition of a link counts, so
// here its links lead to items in place of other pages.
/// [files]: crate::AnyModel
/// [events]: crate::Event
/// [friction]: crate::Event::sticks
/// [noise]: crate::Model::with_table
/// [robots]: crate::control
/// [derivation]: crate::Equations
///
#[doc = include_str!("../language.md")]
#[cfg(all(feature = "std", not(doctest)))]
pub mod language {}

/// What most programs need.
pub mod prelude {
    #[cfg(feature = "std")]
    pub use rand::RngExt as _;
    #[cfg(feature = "std")]
    pub use rand::distr::Distribution as _;

    #[cfg(feature = "std")]
    pub use crate::ensemble::{Sampler, Spread};
    #[cfg(feature = "std")]
    pub use crate::{AnyModel, Ensemble, Method, Scheme, Simulation};
    #[cfg(feature = "std")]
    pub use crate::{
        Dop853, Euler, Gauss, Heun, Radau, Rk4, SemiImplicitEuler, Taylor, Tsit5, Vern9,
    };
    pub use crate::{Model, model};
}

/// Declares a model, and derives its equations of motion at compile time.
///
/// ```
/// leastaction::model! {
///     /// A bob on a rod.
///     pub struct Pendulum {
///         param m = 1, l = 0.5, g = 9.81;
///         coord theta: angle = 90 * deg;
///         mass m at l * [sin(theta), -cos(theta)];
///         gravity [0, -g];
///     }
/// }
///
/// let pendulum = Pendulum { l: 2.0, ..Default::default() };
/// let start: PendulumState = pendulum.start();
/// assert_eq!(pendulum.mass_matrix(0.0, &start)[(0, 0)], 4.0);
/// assert_eq!(start.theta_dot, 0.0);
/// ```
///
/// It makes a struct of the parameters, which is a [`Model`], and a struct of the variables, which
/// is its [`State`]. The first has the methods `start`, `derivative`, `jacobian` and `equations`,
/// and with coordinates also `mass_matrix`, `forcing`, `momenta` and `energy`. The traits in
/// [`control`] add the inverse dynamics, the outputs and a fixed step.
///
/// | For | Statements |
/// |---|---|
/// | Names | `const`, `param`, `coord`, `state`, `discrete`, `let`, `fn`, `output` |
/// | Starts and checks | `init`, `require` |
/// | Physics | `mass`, `body`, `gravity`, `kinetic`, `potential`, `lagrangian`, `dissipation`, `force`, `torque`, `constraint`, `contact`, `friction`, `der(x) = …` |
/// | Inputs | `noise`, `table` |
/// | Events | `when`, `every`, `stop` |
/// | Structure and pictures | `for`, `if`, `part`, `use`, `include`, `draw` |
///
/// The [`language`] page is the reference for each.
#[macro_export]
macro_rules! model {
    ($($declaration:tt)*) => {
        $crate::__private::model! { $crate; $($declaration)* }
    };
}

/// What generated code and `leastaction-app` call. It changes without notice, as do the hidden
/// methods of public types.
#[doc(hidden)]
#[cfg(feature = "std")]
pub mod __private {
    pub use std::borrow::Cow::Borrowed;

    #[cfg(feature = "files")]
    pub use leastaction_compiler::{export, file};
    pub use leastaction_macros::model;
    pub use leastaction_runtime::instruction::Bank;
    pub use leastaction_runtime::{
        ConstraintRow, Declaration, Description, Draw, EventRule, Figure, Hint, Inputs,
        Interpolation, Law, Listing, Lookup, Noises, Requirement, Role, Shape, Source, Support,
        TableRule, Tape, Trigger,
    };
    pub use nalgebra::{SMatrix, SVector, UnitQuaternion};

    pub use crate::ensemble::questions::split_comparison;
    pub use crate::error::instruction_set;
    pub use crate::live::Cloud;
    pub use crate::model::code::{Code, Io, Section};
    pub use crate::model::control::rk4_step;
    pub use crate::model::definition::{Definition, Lazy};
    pub use crate::model::kernel::Native;
    pub use crate::model::series::{CompiledSeries, Past, Recurrences};
    pub use crate::model::tape::{run_lanes, run_scalar};
    pub use crate::model::{Equations, typed};
    pub use crate::number::{Block, Number, Real};
    pub use crate::run::split_statistic;
}

#[doc(hidden)]
#[cfg(not(feature = "std"))]
pub mod __private {
    pub use leastaction_macros::bare_model as model;
    pub use libm;
    pub use nalgebra::{SMatrix, SVector, UnitQuaternion};

    pub use crate::model::control::rk4_step;
    pub use crate::model::{Definition, typed};
}
