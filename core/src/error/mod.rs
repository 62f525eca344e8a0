//! What can go wrong, as data: the cause, and the settings that may mend it.

mod failure;
mod remedy;

use std::collections::HashSet;
use std::fmt;

use leastaction_symbolic::nearest_name;

pub use failure::{Cause, Failure};
use remedy::Advice;
pub use remedy::Remedy;

use crate::number::InstructionSet;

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
        /// The known name that was probably meant.
        likely: Option<String>,
        /// That in words, or else the known names.
        help: String,
    },
    /// A setting or a value that makes no sense, or is past a limit.
    #[error("{setting}: {reason}{}", Advice(remedies))]
    #[non_exhaustive]
    Invalid {
        /// What was set.
        setting: String,
        /// What is wrong with it.
        reason: String,
        /// What to change.
        remedies: Vec<Remedy>,
    },
    /// Mistakes in a model file.
    #[error("{}", reports.join("\n\n").trim_start_matches("error: "))]
    #[non_exhaustive]
    Source {
        /// Each as rustc would word it, with the line and a mark under the tokens.
        reports: Vec<String>,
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
        /// The settings that the advice names.
        remedies: Vec<Remedy>,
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
        /// The remedies of that error.
        remedies: Vec<Remedy>,
    },
    /// An analysis that ran, and came to no answer that can be trusted.
    #[error("{what} has no answer: {reason}{}", Advice(remedies))]
    #[non_exhaustive]
    Inconclusive {
        /// The analysis.
        what: &'static str,
        /// Why not.
        reason: String,
        /// What to change.
        remedies: Vec<Remedy>,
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

    /// The settings that may mend it, in the order in which the message offers them.
    pub fn remedies(&self) -> &[Remedy] {
        match self {
            Self::Invalid { remedies, .. }
            | Self::OffConstraint { remedies, .. }
            | Self::NoSurvivor { remedies, .. }
            | Self::Inconclusive { remedies, .. } => remedies,
            Self::Failed(failure) => failure.cause.remedies(),
            _ => &[],
        }
    }

    /// Adds remedies to an [`invalid`](Self::invalid) or [`inconclusive`](Self::inconclusive) error.
    pub(crate) fn offering(mut self, offered: &[Remedy]) -> Self {
        if let Self::Invalid { remedies, .. } | Self::Inconclusive { remedies, .. } = &mut self {
            remedies.extend(offered);
        }
        self
    }

    /// The same error from the analysis `name`, which took a step of another's.
    pub(crate) fn of_analysis(mut self, name: &'static str) -> Self {
        match &mut self {
            Self::Unsupported { what, .. } => *what = name.into(),
            Self::Inconclusive { what, .. } => *what = name,
            _ => {}
        }
        self
    }

    /// The message, less the remedies at its end.
    pub(crate) fn without_remedies(&self) -> String {
        self.to_string().trim_end_matches(&Advice(self.remedies()).to_string()).into()
    }

    /// The same, less the name of an analysis at its start: for a message that goes on with it.
    pub(crate) fn reason(&self) -> String {
        match self {
            Self::Inconclusive { reason, .. } => reason.clone(),
            _ => self.without_remedies(),
        }
    }

    pub(crate) fn invalid(setting: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::Invalid { setting: setting.into(), reason: reason.into(), remedies: Vec::new() }
    }

    pub(crate) fn not_finite(setting: impl Into<String>, value: f64) -> Self {
        Self::invalid(setting, format!("{value} is not a finite number"))
    }

    pub(crate) fn unsupported(what: impl fmt::Display, reason: impl Into<String>) -> Self {
        Self::Unsupported { what: what.to_string(), reason: reason.into() }
    }

    pub(crate) fn inconclusive(what: &'static str, reason: impl Into<String>) -> Self {
        Self::Inconclusive { what, reason: reason.into(), remedies: Vec::new() }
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
        let typed: String = name.chars().take(200).collect();
        let begins = |long: &str, short: &str| short.len() >= 3 && long.starts_with(short);
        let member = known.iter().copied().find(|known| family_of(known) == name);
        let likely = member
            .or_else(|| nearest_name(&typed, known.iter().copied(), typed.chars().count() / 3))
            .or_else(|| {
                known.iter().copied().find(|known| begins(known, name) || begins(name, known))
            });
        let help = match likely {
            Some(member) if family_of(member) == name => {
                format!("it is a family; name one member, such as `{member}`")
            }
            Some(likely) => format!("did you mean `{likely}`?"),
            None if known.is_empty() => "the model has none".into(),
            None => format!("there are: {}", one_of_each_family(known).join(", ")),
        };
        Self::Unknown { what, name: name.into(), likely: likely.map(Into::into), help }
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

/// The name of the instruction set that this process uses, unless `LEASTACTION_SIMD` names none.
pub fn instruction_set() -> Result<&'static str, Error> {
    let known = InstructionSet::ALL.into_iter().map(InstructionSet::name);
    InstructionSet::cap()
        .map(|_| InstructionSet::chosen().name())
        .map_err(|text| Error::unknown(InstructionSet::VARIABLE, text, known))
}
