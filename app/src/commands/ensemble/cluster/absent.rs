//! A build without MPI, in which there is never a cluster.

use std::io::{self, Read, Write};

use crate::error::Result;
use crate::output::warn;

pub(crate) enum Cluster {}

impl Cluster {
    pub fn join() -> Result<Option<Self>> {
        if super::announced_ranks().is_some_and(|ranks| ranks > 1) {
            warn(
                "this program was built without the cargo feature `mpi`, so every rank runs every sample",
            );
        }
        Ok(None)
    }

    pub fn place(&self) -> (u32, u32) {
        match *self {}
    }

    pub fn agree<T>(&self, _: Result<T>) -> Result<Option<T>> {
        match *self {}
    }

    pub fn send(&self, _: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        match *self {}
    }

    pub fn receive(&self) -> Vec<Box<dyn Read + '_>> {
        match *self {}
    }
}
