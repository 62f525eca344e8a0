//! From a derived model to Rust.

mod blueprint;
mod dependencies;
mod items;
mod kernels;
mod literal;
mod native;
mod series;

pub(crate) use blueprint::module;
pub(crate) use dependencies::add_derived;
pub(crate) use items::{Backing, items};
