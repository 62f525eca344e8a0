//! The limits on a method that keep one step short.

use leastaction::{AnyModel, Method, Scheme};

use crate::error::{Error, Result};
use crate::settings::Stepping;

const MOST_SUBSTEPS: u32 = 1000;
/// A step of a method that holds matrices or series cannot be cut short, and takes seconds past this.
const MOST_SERIES_FOR_COSTLY_METHODS: usize = 256;

/// The method, unless one of its steps would take too long for this model.
pub(super) fn checked_method(stepping: &Stepping, model: &AnyModel) -> Result<Method> {
    let method = stepping.method()?;
    if is_costly(method) && model.series().len() > MOST_SERIES_FOR_COSTLY_METHODS {
        return Err(Error::input(format!(
            "`{}` cannot keep up with a model past the limit of {MOST_SERIES_FOR_COSTLY_METHODS} series; choose `dop853`",
            stepping.scheme()
        )));
    }
    if stepping.substeps > MOST_SUBSTEPS {
        return Err(Error::input(format!("sub-steps: the limit is {MOST_SUBSTEPS}")));
    }
    Ok(method)
}

pub(super) fn is_costly(method: Method) -> bool {
    matches!(method.scheme(), Scheme::Radau | Scheme::Gauss | Scheme::Taylor)
}
