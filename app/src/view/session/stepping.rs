//! The method as the page chooses it, and the limits that keep one step short.

use leastaction::{AnyModel, Method, Scheme};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::settings::MethodFlags;

const MOST_SUBSTEPS: u32 = 1000;
/// A step of a method that holds matrices or series cannot be cut short, and takes seconds past this.
const MOST_SERIES_FOR_COSTLY_METHODS: usize = 256;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stepping {
    scheme: String,
    rtol: f64,
    atol: f64,
    /// A fixed step, which is taken in `substeps` parts.
    pub step: Option<f64>,
    substeps: u32,
}

impl Default for Stepping {
    fn default() -> Self {
        Self {
            scheme: Scheme::default().to_string(),
            rtol: 1e-9,
            atol: 1e-9,
            step: None,
            substeps: 1,
        }
    }
}

impl From<&MethodFlags> for Stepping {
    fn from(flags: &MethodFlags) -> Self {
        let usual = Self::default();
        Self {
            scheme: flags.method.unwrap_or_default().to_string(),
            rtol: flags.rtol.or(flags.tol).unwrap_or(usual.rtol),
            atol: flags.atol.or(flags.tol).unwrap_or(usual.atol),
            step: flags.step,
            ..usual
        }
    }
}

impl Stepping {
    pub(super) fn method(&self, model: &AnyModel) -> Result<Method> {
        let method = Method::new(self.scheme.parse()?).rtol(self.rtol).atol(self.atol);
        if is_costly(method) && model.series().len() > MOST_SERIES_FOR_COSTLY_METHODS {
            return Err(Error::input(format!(
                "`{}` cannot keep up with a model past the limit of {MOST_SERIES_FOR_COSTLY_METHODS} series; choose `dop853`",
                self.scheme
            )));
        }
        if self.substeps > MOST_SUBSTEPS {
            return Err(Error::input(format!("sub-steps: the limit is {MOST_SUBSTEPS}")));
        }
        Ok(self.step.map_or(method, |step| method.step(step).substeps(self.substeps)))
    }

    /// The flags that differ from the defaults.
    pub(super) fn flags(&self) -> Vec<String> {
        let usual = Self::default();
        let control = match self.step {
            Some(step) => format!("--step {:?}", step / f64::from(self.substeps)),
            None if self.rtol != self.atol => {
                format!("--rtol {:e} --atol {:e}", self.rtol, self.atol)
            }
            None if self.rtol != usual.rtol => format!("--tol {:e}", self.rtol),
            None => String::new(),
        };
        let scheme = (self.scheme != usual.scheme).then(|| format!("--method {}", self.scheme));
        scheme.into_iter().chain((!control.is_empty()).then_some(control)).collect()
    }
}

pub(super) fn is_costly(method: Method) -> bool {
    matches!(method.scheme(), Scheme::Radau | Scheme::Gauss | Scheme::Taylor)
}
