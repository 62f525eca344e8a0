//! Solving for the accelerations in straight-line code.

mod elimination;
mod linkage;
mod network;
mod pivoting;
mod reflected;
mod saddle;
mod symmetric;

pub(super) use linkage::Linkage;
pub(super) use network::Network;
pub(super) use reflected::inertias;
pub(super) use saddle::Saddle;
pub(crate) use symmetric::Symmetric;
