//! What can go wrong.

use std::collections::HashSet;
use std::fmt;

use crate::Trajectory;

/// Bad input, or a run that failed.
///
/// Its `Debug` form is its message too, since that is what `main` and `unwrap` print.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name that nothing has.
    #[error("unknown {what} `{name}`; {help}")]
    #[non_exhaustive]
    Unknown {
        /// The kind of name, such as "method".
        what: &'static str,
        /// The name given.
        name: String,
        /// The likely name, or the known ones.
        help: String,
    },
    /// A setting or a value that makes no sense, or is past a limit.
    #[error("{setting}: {reason}")]
    #[non_exhaustive]
    Invalid {
        /// What was set.
        setting: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A `require` of the model does not hold.
    #[error("the model requires {condition}{}", Values(values))]
    #[non_exhaustive]
    Requirement {
        /// The condition as written.
        condition: String,
        /// What it reads.
        values: Vec<(String, f64)>,
    },
    /// The start does not meet a constraint.
    #[error("the starting {} are off the constraint `{constraint}` by {residual:.3e}; {advice}", if *velocities { "velocities" } else { "positions" })]
    #[non_exhaustive]
    OffConstraint {
        /// Its name or text.
        constraint: String,
        /// Whether the fault is in the velocities.
        velocities: bool,
        /// Its left side less its right.
        residual: f64,
        /// What to change.
        advice: String,
    },
    /// A method or an analysis that cannot serve this model.
    #[error("{what} cannot serve this model: {reason}")]
    #[non_exhaustive]
    Unsupported {
        /// The method or analysis.
        what: String,
        /// Why not, and what can.
        reason: String,
    },
    /// Every sample of an ensemble failed.
    #[error("all {samples} samples failed, such as sample {sample}: {reason}")]
    #[non_exhaustive]
    NoSurvivor {
        /// How many there were.
        samples: u64,
        /// The first that failed for the commonest reason.
        sample: u64,
        /// Its error.
        reason: String,
        /// Whether each was refused for its inputs.
        bad_input: bool,
    },
    /// An analysis that ran, and came to no answer that can be trusted.
    #[error("{what} has no answer: {reason}")]
    #[non_exhaustive]
    Inconclusive {
        /// The analysis.
        what: &'static str,
        /// Why not, and what to change.
        reason: String,
    },
    /// A run that began and could not go on.
    #[error(transparent)]
    Failed(Box<Failure>),
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// Whether the fault was in what was asked for, rather than in a computation that followed.
    pub fn is_bad_input(&self) -> bool {
        !matches!(
            self,
            Self::Failed(_) | Self::Inconclusive { .. } | Self::NoSurvivor { bad_input: false, .. }
        )
    }

    pub(crate) fn invalid(setting: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::Invalid { setting: setting.into(), reason: reason.into() }
    }

    pub(crate) fn not_finite(setting: impl Into<String>, value: f64) -> Self {
        Self::invalid(setting, format!("{value} is not a finite number"))
    }

    pub(crate) fn unsupported(what: impl fmt::Display, reason: impl Into<String>) -> Self {
        Self::Unsupported { what: what.to_string(), reason: reason.into() }
    }

    pub(crate) fn inconclusive(what: &'static str, reason: impl Into<String>) -> Self {
        Self::Inconclusive { what, reason: reason.into() }
    }

    pub(crate) fn failed(time: f64, cause: Cause) -> Self {
        Self::Failed(Box::new(Failure { time, cause, so_far: None }))
    }

    #[doc(hidden)]
    pub fn unknown<'a>(
        what: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut seen = HashSet::new();
        let known: Vec<&str> = known.filter(|name| seen.insert(*name)).collect();
        let lower: String = name.chars().take(200).flat_map(char::to_lowercase).collect();
        let distances =
            known.iter().map(|known| (strsim::osa_distance(&lower, &known.to_lowercase()), known));
        let member = known.iter().find(|known| family_of(known) == name);
        let help = match (member, distances.min_by_key(|(distance, _)| *distance)) {
            (Some(member), _) => format!("it is a family; name one member, such as `{member}`"),
            (_, Some((distance, likely))) if 3 * distance <= lower.chars().count() => {
                format!("did you mean `{likely}`?")
            }
            _ => format!("there are: {}", one_of_each_family(known).join(", ")),
        };
        Self::Unknown { what, name: name.into(), help }
    }
}

fn family_of(name: &str) -> &str {
    name.split_once('[').map_or(name, |(family, _)| family)
}

fn one_of_each_family(mut names: Vec<&str>) -> Vec<&str> {
    const MOST_LISTED: usize = 16;
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(family_of(name)));
    if names.len() > MOST_LISTED {
        names.splice(MOST_LISTED.., ["…"]);
    }
    names
}

struct Values<'a>(&'a [(String, f64)]);

impl fmt::Display for Values<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (i, (name, value)) in self.0.iter().enumerate() {
            write!(f, "{} {name} = {}", if i == 0 { ", but" } else { "," }, Short(*value))?;
        }
        Ok(())
    }
}

/// A number in full, with an exponent where it would otherwise be very long.
pub(crate) struct Short(pub f64);

impl fmt::Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0.0 || (1e-5..1e15).contains(&self.0.abs()) {
            write!(f, "{}", self.0)
        } else {
            write!(f, "{:e}", self.0)
        }
    }
}

/// A run that could not go on: when, why, and what it had found.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the run failed at t = {}: {cause}", Short(*time))]
pub struct Failure {
    time: f64,
    cause: Cause,
    pub(crate) so_far: Option<Trajectory>,
}

impl Failure {
    /// The last time that was reached.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Why it failed.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// The results up to then, where a [`Simulation`](crate::Simulation) had begun to record them.
    pub fn so_far(&self) -> Option<&Trajectory> {
        self.so_far.as_ref()
    }
}

/// Why a run failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// Some motion has no inertia.
    #[error("the mass matrix is singular: a motion of {} has no inertia; check the masses, or choose coordinates that are regular here", coordinates.join(" and "))]
    #[non_exhaustive]
    SingularMassMatrix {
        /// The coordinates that take part in that motion.
        coordinates: Vec<String>,
    },
    /// A value overflowed, or a function left its domain.
    #[error(
        "{name} is not finite: the solution blows up, a divisor is zero or a function leaves its domain (with a fixed step, a smaller one may help)"
    )]
    #[non_exhaustive]
    NotFinite {
        /// The series or rate.
        name: String,
    },
    /// No step that the clock can resolve meets the tolerance.
    #[error(
        "the step size underflowed where {name} changes fastest: the solution probably blows up or is singular here"
    )]
    #[non_exhaustive]
    StepUnderflow {
        /// The variable whose rate is largest for its tolerance.
        name: String,
    },
    /// The budget of steps is spent.
    #[error(
        "the budget of {steps} steps is spent; raise it (--max-steps), loosen the tolerance, or try `radau` if the model is stiff"
    )]
    #[non_exhaustive]
    StepBudget {
        /// The budget.
        steps: u64,
    },
    /// The run was given up early, since it was heading for over a thousand times its budget of steps.
    #[error(
        "at this pace the run needs over a thousand times its budget of {steps} steps; shorten it, raise the budget (--max-steps), or try `radau` if the model is stiff or comes to rest"
    )]
    #[non_exhaustive]
    TooSlow {
        /// The budget.
        steps: u64,
    },
    /// A run that records every step has taken more than fit.
    #[error(
        "recording every step has reached its limit of {rows} rows; report less often (--every), or try `radau` if the model is stiff"
    )]
    #[non_exhaustive]
    TooManyRows {
        /// The limit for this model.
        rows: usize,
    },
    /// The equations of an implicit step with a fixed size could not be solved.
    #[error("the implicit equations of the step did not converge; take a smaller step")]
    #[non_exhaustive]
    NoConvergence,
    /// The constraints can no longer all be met.
    #[error(
        "the constraint `{constraint}` can no longer be met: the mechanism locks, or its constraints conflict (with a fixed step, a smaller one may help)"
    )]
    #[non_exhaustive]
    ConstraintLost {
        /// Its name or text.
        constraint: String,
    },
    /// A jump has put the state on the wrong side of a contact.
    #[error("a jump has broken `{contact}` by {depth:.3e}")]
    #[non_exhaustive]
    Overlap {
        /// Its name or text.
        contact: String,
        /// How far.
        depth: f64,
    },
    /// An impact has no outcome.
    #[error(
        "`{contact}` has restitution {value}: it must not be negative, and an impact with 0 cannot be run backward"
    )]
    #[non_exhaustive]
    Restitution {
        /// Its name or text.
        contact: String,
        /// Its restitution.
        value: f64,
    },
    /// An event fires without end while time stands still.
    #[error(
        "`{event}` fires without end as the time between its firings vanishes; for bounces that die out, use `contact`"
    )]
    #[non_exhaustive]
    PileUp {
        /// Its name or text.
        event: String,
    },
    /// A condition in the equations turns back and forth without end.
    #[error(
        "`{switch}` chatters: the motion is driven onto it from both sides, as by dry friction; smooth it, as with tanh(v / 1e-4) for sign(v)"
    )]
    #[non_exhaustive]
    Chatter {
        /// Its text.
        switch: String,
    },
}
