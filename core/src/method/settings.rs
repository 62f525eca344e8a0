//! A scheme with its step control.

use super::Scheme;
use super::control::Tolerance;
use crate::error::{Error, Remedy, Short};

/// Below this, rounding is larger than the error asked for, and steps shrink for nothing.
const LEAST_RELATIVE: f64 = 1e-17;

/// How to integrate: a [`Scheme`], and a tolerance or a fixed step.
///
/// The default is `dop853` at a tolerance of 10⁻⁹. Values are checked when a run starts.
///
/// ```
/// use leastaction::{Dop853, Method, Scheme};
///
/// let stiff = Method::new(Scheme::Radau).rtol(1e-8).atol(1e-14);
/// assert_eq!(stiff.scheme().to_string(), "radau");
/// assert_eq!(Dop853::new(1e-12), Method::new(Scheme::Dop853).tol(1e-12));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Method {
    scheme: Scheme,
    pub(crate) tolerance: Tolerance,
    step: Option<f64>,
    substeps: u32,
    pub(crate) max_steps: u64,
}

impl Default for Method {
    fn default() -> Self {
        Self::new(Scheme::default())
    }
}

impl Method {
    /// This scheme, at a tolerance of 10⁻⁹ and with a budget of 50 million steps.
    pub fn new(scheme: Scheme) -> Self {
        let tolerance = Tolerance { relative: 1e-9, absolute: 1e-9 };
        Self { scheme, tolerance, step: None, substeps: 1, max_steps: 50_000_000 }
    }

    /// Sets both the relative and the absolute tolerance.
    pub fn tol(self, tolerance: f64) -> Self {
        self.rtol(tolerance).atol(tolerance)
    }

    /// Sets the relative tolerance: a step may err in each variable x by `atol + rtol |x|`.
    pub fn rtol(mut self, relative: f64) -> Self {
        self.tolerance.relative = relative;
        self
    }

    /// Sets the absolute tolerance.
    pub fn atol(mut self, absolute: f64) -> Self {
        self.tolerance.absolute = absolute;
        self
    }

    /// Takes steps of this length, which is positive in either direction, with no error control.
    pub fn step(mut self, length: f64) -> Self {
        self.step = Some(length);
        self
    }

    /// Divides each fixed step, such as the time of a frame, into this many.
    pub fn substeps(mut self, count: u32) -> Self {
        self.substeps = count;
        self
    }

    /// Fails a run, or a sample, that takes more steps than this.
    pub fn max_steps(mut self, budget: u64) -> Self {
        self.max_steps = budget;
        self
    }

    /// The scheme.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The length of each step taken, if that is fixed.
    pub fn fixed_step(&self) -> Option<f64> {
        self.step.map(|step| step / f64::from(self.substeps))
    }

    /// Checks the settings for a run from `from` to `until`, which may be infinite.
    pub(crate) fn check(&self, from: f64, until: f64) -> Result<(), Error> {
        let Tolerance { relative, absolute } = self.tolerance;
        for (name, value) in [("relative", relative), ("absolute", absolute)] {
            if !(value >= 0.0 && value.is_finite()) {
                return Err(Error::invalid(
                    "tolerance",
                    format!(
                        "the {name} tolerance must be finite and not negative, not {}",
                        Short(value)
                    ),
                ));
            }
        }
        if relative >= 1.0 || relative < LEAST_RELATIVE && absolute < LEAST_RELATIVE {
            let reason = format!(
                "it must be at least {LEAST_RELATIVE:e} and below 1, not {}",
                Short(relative)
            );
            return Err(Error::invalid("tolerance", reason));
        }
        if self.max_steps == 0 {
            return Err(Error::invalid("the budget of steps", "it must be at least 1")
                .offering(&[Remedy::RaiseBudget]));
        }
        if self.substeps == 0 || self.substeps > 1 && self.step.is_none() {
            return Err(Error::invalid(
                "substeps",
                "there must be at least 1, and a fixed step to divide",
            ));
        }
        match self.fixed_step() {
            None if self.scheme.is_adaptive() => Ok(()),
            None => Err(Error::invalid(
                "step",
                format!("{} needs a fixed step, where `dop853` chooses its own", self.scheme),
            )
            .offering(&[Remedy::FixStep])),
            Some(step) => self.check_step(step, from, until),
        }
    }

    fn check_step(&self, step: f64, from: f64, until: f64) -> Result<(), Error> {
        let reach = if until.is_finite() { until } else { from };
        let count = (reach - from).abs() / step;
        let reason = if !(step > 0.0 && step.is_finite()) {
            format!("it must be positive and finite, not {}", Short(step))
        } else if count > self.max_steps as f64 * (1.0 + 1e-9)
            && count > Self::default().max_steps as f64
        {
            let limit = self.max_steps;
            let reason =
                format!("the run would take {count:.3e} steps, beyond the limit of {limit}");
            return Err(Error::invalid("step", reason).offering(&[Remedy::RaiseBudget]));
        } else if step < 1024.0 * f64::EPSILON * from.abs().max(reach.abs()) {
            format!("{} is too small for the clock to resolve at these times", Short(step))
        } else {
            return Ok(());
        };
        Err(Error::invalid("step", reason))
    }
}
