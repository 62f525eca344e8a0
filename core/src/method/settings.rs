//! A scheme with its step control.

use super::Scheme;
use super::control::Tolerance;
use crate::error::{Error, Remedy, Short};

/// Below this, rounding is larger than the error asked for, and steps shrink for nothing.
const LEAST_RELATIVE: f64 = 1e-17;

/// How to integrate: a [`Scheme`], and a tolerance or a fixed step.
///
/// The default is `dop853` at a relative tolerance of 10⁻⁹, and an absolute one that follows each
/// variable's own size. Values are checked when a run starts.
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
    /// Whether the caller has set the absolute tolerance.
    has_absolute: bool,
    step: Option<f64>,
    pub(crate) max_step: f64,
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
        Self {
            scheme,
            tolerance,
            has_absolute: false,
            step: None,
            max_step: f64::INFINITY,
            substeps: 1,
            max_steps: 50_000_000,
        }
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

    /// Sets the absolute tolerance, which is then one number for all variables, in their own units.
    ///
    /// Unless it is set, each variable's is 10⁻⁹, or the relative tolerance if that is less, times the
    /// largest magnitude that the variable has had so far.
    pub fn atol(mut self, absolute: f64) -> Self {
        (self.tolerance.absolute, self.has_absolute) = (absolute, true);
        self
    }

    /// Keeps every step of an adaptive method within this length.
    pub fn max_step(mut self, length: f64) -> Self {
        self.max_step = length;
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

    /// The same with this scheme, and with this step in place of any other control.
    pub(crate) fn with_fixed_step(self, scheme: Scheme, step: f64) -> Self {
        let max_step = if self.step.is_some() { self.max_step } else { f64::INFINITY };
        Self { scheme, step: Some(step), substeps: 1, max_step, ..self }
    }

    /// Whether the absolute tolerance of each variable follows its size.
    pub(crate) fn follows_sizes(&self) -> bool {
        !self.has_absolute
    }

    /// The absolute tolerance of a variable is the first of these, plus the second times its size.
    pub(crate) fn absolute_tolerance(&self) -> [f64; 2] {
        if self.has_absolute {
            return [self.tolerance.absolute, 0.0];
        }
        [0.0, self.tolerance.absolute.min(self.tolerance.level())]
    }

    /// The same with both tolerances multiplied by `factor`.
    pub(crate) fn scaled(mut self, factor: f64) -> Self {
        self.tolerance.relative *= factor;
        self.tolerance.absolute *= factor;
        self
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
        if self.max_step != f64::INFINITY {
            self.check_max_step(from, until)?;
        }
        match self.fixed_step() {
            None if self.scheme.is_adaptive() => Ok(()),
            None => Err(Error::invalid(
                "step",
                format!("{} does not choose its own steps", self.scheme),
            )
            .offering(&[Remedy::FixStep])),
            Some(step) => self.check_step("step", step, from, until),
        }
    }

    fn check_max_step(&self, from: f64, until: f64) -> Result<(), Error> {
        if self.step.is_some() {
            return Err(Error::invalid(
                "max step",
                "it limits an adaptive method, and this step is fixed",
            ));
        }
        self.check_step("max step", self.max_step, from, until)
    }

    fn check_step(&self, name: &str, step: f64, from: f64, until: f64) -> Result<(), Error> {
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
            return Err(Error::invalid(name, reason).offering(&[Remedy::RaiseBudget]));
        } else if step < 1024.0 * f64::EPSILON * from.abs().max(reach.abs()) {
            format!("{} is too small for the clock to resolve at these times", Short(step))
        } else {
            return Ok(());
        };
        Err(Error::invalid(name, reason))
    }
}
