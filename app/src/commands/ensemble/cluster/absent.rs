//! A build without MPI, in which there is never a cluster.

use std::io::{self, Read, Write};

use crate::commands::launcher;
use crate::error::Result;

pub(crate) enum Cluster {}

impl Cluster {
    pub fn join() -> Result<Option<Self>> {
        launcher::warn_of_repeats(launcher::UNSHARED);
        Ok(None)
    }

    pub fn place(&self) -> (u32, u32) {
        match *self {}
    }

    pub fn agree<T>(&self, _: Result<T>) -> Result<Option<T>> {
        match *self {}
    }

    pub fn is_as_on_first(&self, _: &[u8]) -> bool {
        match *self {}
    }

    pub fn send(&self, _: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        match *self {}
    }

    pub fn receive(&self) -> Vec<Box<dyn Read + '_>> {
        match *self {}
    }
}
