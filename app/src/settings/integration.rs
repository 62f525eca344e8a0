//! The settings of a run: its interval, its method and its step control.

use leastaction::analysis::{Branch, Fit, Lyapunov, Optimize, Orbit, Poincare, Sensitivity, Sweep};
use leastaction::ensemble::Ensemble;
use leastaction::{AnyModel, Method, Scheme, Simulation};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Context, value};
use crate::error::Result;
use crate::output::{note, short};

/// Over what time to integrate, and how.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Integration")]
pub(crate) struct IntegrationFlags {
    /// The time at which to start
    #[arg(long, value_name = "T0", default_value = "0", value_parser = value::number, allow_hyphen_values = true)]
    pub from: f64,
    /// The time at which to end, which may be below T0 [default: T0 + 10; in lyapunov, poincare and
    /// chaos, T0 + 1000]
    #[arg(long, value_name = "T", value_parser = value::number, allow_hyphen_values = true)]
    until: Option<f64>,
    #[command(flatten)]
    pub stepping: Stepping,
}

/// The same for an analysis that finds the ends of its runs itself.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Integration")]
pub(crate) struct StartFlags {
    /// The time at which to start
    #[arg(long, value_name = "T0", default_value = "0", value_parser = value::number, allow_hyphen_values = true)]
    from: f64,
    #[command(flatten)]
    stepping: Stepping,
}

impl StartFlags {
    pub(crate) fn integration(&self) -> IntegrationFlags {
        IntegrationFlags { from: self.from, until: None, stepping: self.stepping.clone() }
    }
}

impl IntegrationFlags {
    /// The end of the run; without `--until`, ten units of time after its start.
    pub(crate) fn until(&self) -> f64 {
        self.until_after(10.0)
    }

    /// The end of the run, for an analysis of long-term behaviour.
    pub(crate) fn until_long_term(&self) -> f64 {
        self.until_after(1000.0)
    }

    /// The end of the run; without `--until`, this long after its start.
    pub(crate) fn until_after(&self, length: f64) -> f64 {
        self.until.unwrap_or(self.from + length)
    }

    /// Says which method and step were chosen for a model with noise, or which method stands in for the one asked for.
    pub(crate) fn announce(&self, used: Method, context: &Context) {
        let Stepping { scheme, step: given, tol, rtol, atol, .. } = &self.stepping;
        let Some(step) = used.fixed_step().filter(|_| !context.is_quiet) else { return };
        let method = format!("the model has noise, so it is integrated by `{}`", used.scheme());
        if given.is_none() {
            let has_tolerance = tol.or(*rtol).or(*atol).is_some();
            let unused = if has_tolerance { ", and a tolerance has no effect" } else { "" };
            note(format!("{method} with a step of {}{unused}; --step sets another", short(step)));
        } else if scheme.as_ref().is_some_and(|asked| asked != used.scheme().name()) {
            note(method);
        }
    }
}

/// A builder that takes a method, a starting time and the choice to project the start.
pub(crate) trait Integrate: Sized {
    fn integration(self, flags: &IntegrationFlags) -> Result<Self>;
}

macro_rules! impl_integrate {
    ($($builder:ty),*) => {$(
        impl Integrate for $builder {
            fn integration(self, flags: &IntegrationFlags) -> Result<Self> {
                let IntegrationFlags { from, stepping, .. } = flags;
                Ok(self.method(stepping.method()?).from(*from).project(stepping.project))
            }
        }
    )*};
}

impl_integrate!(
    Simulation<AnyModel>,
    Ensemble<'_, AnyModel>,
    Branch<AnyModel>,
    Fit<AnyModel>,
    Lyapunov<AnyModel>,
    Orbit<AnyModel>,
    Optimize<AnyModel>,
    Poincare<AnyModel>,
    Sensitivity<AnyModel>,
    Sweep<AnyModel>
);

/// The method and its step control, as flags, as a scenario's keys and as the viewer's JSON.
#[derive(Clone, Debug, clap::Args, Deserialize, Serialize)]
#[command(next_help_heading = "Integration")]
#[serde(deny_unknown_fields)]
pub(crate) struct Stepping {
    #[arg(long = "method", value_name = "NAME", value_parser = scheme, help = method_help())]
    #[serde(deserialize_with = "required")]
    scheme: Option<String>,
    /// The relative and absolute tolerance of an adaptive method [default: a relative 1e-9, and an
    /// absolute one that follows each variable's own size]
    #[arg(long, value_name = "X", value_parser = value::positive)]
    #[serde(skip)]
    tol: Option<f64>,
    /// The relative tolerance alone [default: 1e-9]
    #[arg(long, value_name = "X", value_parser = value::non_negative)]
    #[serde(deserialize_with = "required")]
    rtol: Option<f64>,
    /// The absolute tolerance alone, in the variables' units [default: it follows each variable's own size]
    #[arg(long, value_name = "X", value_parser = value::non_negative)]
    #[serde(deserialize_with = "Option::deserialize")]
    atol: Option<f64>,
    /// The longest step that an adaptive method may take
    #[arg(long, value_name = "H", value_parser = value::positive, conflicts_with = "step")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    max_step: Option<f64>,
    /// A fixed step, in place of a tolerance
    #[arg(long, value_name = "H", value_parser = value::positive, conflicts_with_all = ["tol", "rtol", "atol"])]
    pub step: Option<f64>,
    /// The parts that a fixed step is taken in. Only the viewer sets it.
    #[arg(skip = 1_u32)]
    pub substeps: u32,
    /// Give up after this many steps
    #[arg(long, value_name = "N", value_parser = value::count::<u64>)]
    #[serde(skip)]
    pub max_steps: Option<u64>,
    /// Move a start that is off the constraints onto them
    #[arg(long)]
    #[serde(skip)]
    project: bool,
}

const DEFAULT_TOLERANCE: f64 = 1e-9;

impl Default for Stepping {
    fn default() -> Self {
        let (scheme, rtol) = (Some(Scheme::default().to_string()), Some(DEFAULT_TOLERANCE));
        let (tol, atol, max_step, step, max_steps) = (None, None, None, None, None);
        Self { scheme, tol, rtol, atol, max_step, step, substeps: 1, max_steps, project: false }
    }
}

impl Stepping {
    /// The name of the method.
    pub(crate) fn scheme(&self) -> &str {
        self.scheme.as_deref().unwrap_or(Scheme::default().name())
    }

    /// The relative tolerance, and the absolute one if the user has given it.
    fn tolerances(&self) -> (f64, Option<f64>) {
        (self.rtol.or(self.tol).unwrap_or(DEFAULT_TOLERANCE), self.atol.or(self.tol))
    }

    pub(crate) fn method(&self) -> Result<Method> {
        let (rtol, atol) = self.tolerances();
        let method =
            atol.into_iter().fold(Method::new(self.scheme().parse()?).rtol(rtol), Method::atol);
        let method = match self.step {
            Some(step) => method.step(step).substeps(self.substeps),
            None => self.max_step.into_iter().fold(method, Method::max_step),
        };
        Ok(self.max_steps.into_iter().fold(method, Method::max_steps))
    }

    /// As the viewer holds it: with `--tol` written out as its two parts, and no budget of steps.
    pub(crate) fn for_viewer(&self) -> Self {
        let (rtol, atol) = self.tolerances();
        let scheme = Some(self.scheme().to_owned());
        Self { scheme, tol: None, rtol: Some(rtol), atol, max_steps: None, ..self.clone() }
    }

    /// Takes on the method and the step that an endless run of a model with noise would get.
    pub(crate) fn suit(&mut self, model: &AnyModel) -> Result {
        let used = self.method()?.for_model(model, 0.0, f64::INFINITY)?;
        self.scheme = Some(used.scheme().to_string());
        self.step = self.step.or(used.fixed_step());
        Ok(())
    }

    /// The flags that differ from the defaults.
    pub(crate) fn flags(&self) -> impl Iterator<Item = String> {
        let control = match (self.step, self.tolerances()) {
            (Some(step), _) => Some(format!("--step {:?}", step / f64::from(self.substeps))),
            (None, (rtol, Some(atol))) if rtol == atol => Some(format!("--tol {rtol:e}")),
            (None, (rtol, Some(atol))) => Some(format!("--rtol {rtol:e} --atol {atol:e}")),
            (None, (rtol, None)) => (rtol != DEFAULT_TOLERANCE).then(|| format!("--rtol {rtol:e}")),
        };
        let longest = self.max_step.filter(|_| self.step.is_none());
        let is_default = self.scheme() == Scheme::default().name();
        let scheme = (!is_default).then(|| format!("--method {}", self.scheme()));
        [scheme, control, longest.map(|step| format!("--max-step {step:?}"))].into_iter().flatten()
    }
}

fn required<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

fn scheme(name: &str) -> Result<String, leastaction::Error> {
    Ok(name.trim().to_lowercase().replace('_', "-").parse::<Scheme>()?.to_string())
}

fn method_help() -> String {
    let names: Vec<_> = Scheme::ALL.iter().map(Scheme::to_string).collect();
    format!(
        "The integrator: {} [default: {}; with noise, heun]",
        names.join(", "),
        Scheme::default()
    )
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn typed(flags: &str) -> Stepping {
        let grammar = Stepping::augment_args(Command::new("").no_binary_name(true));
        Stepping::from_arg_matches(&grammar.get_matches_from(flags.split_whitespace())).unwrap()
    }

    #[test]
    fn the_library_is_told_only_what_the_user_gave() {
        let default = Method::default();
        assert_eq!(Stepping::default().method().unwrap(), default);
        for (flags, wanted) in [
            ("", default),
            ("--rtol 1e-6", default.rtol(1e-6)),
            ("--tol 1e-9", default.tol(1e-9)),
            ("--rtol 1e-9 --atol 1e-3", default.atol(1e-3)),
            ("--max-step 0.5", default.max_step(0.5)),
        ] {
            let sent = serde_json::to_value(typed(flags).for_viewer()).unwrap();
            let returned: Stepping = serde_json::from_value(sent).unwrap();
            assert_eq!([typed(flags).method().unwrap(), returned.method().unwrap()], [wanted; 2]);
            assert_eq!(returned.flags().collect::<Vec<_>>().join(" "), flags);
        }
    }
}
