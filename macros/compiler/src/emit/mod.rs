//! From a derived model to Rust.

mod control;
mod field;
mod items;
mod kernels;
mod literal;
mod module;
mod native;
mod record;
mod series;
mod steps;

pub(crate) use items::items;
pub(crate) use kernels::{NativeCode, native_code};
pub(crate) use module::{module, readable};
