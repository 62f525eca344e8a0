//! Whatever interrupts smooth motion: `when`, `every`, contacts, switches and delays.
//!
//! Each condition is a *gap*, a function of the state whose sign is watched. A step is screened on
//! lanes with interval arithmetic. Only a lane that cannot be cleared is searched, alone, and its
//! step is cut at the first crossing. An [`Instant`] then does everything that is due there.

pub(crate) mod contact;
pub(super) mod history;
mod impact;
mod instant;
mod meter;
mod release;
pub(crate) mod root;
mod schedule;
mod screen;
mod search;
mod watch;

pub(crate) use instant::MOST_LOGGED;
pub(super) use instant::{Instant, Occasion};
pub(super) use meter::Meter;
pub(super) use release::find_release;
pub(super) use schedule::Schedule;
pub(super) use screen::Screen;
pub(super) use search::{Path, Search};
pub(super) use watch::{Crossing, Watch};

use crate::model::Definition;

/// What one lane remembers between steps.
#[derive(Clone, Debug)]
pub(super) struct Memory {
    /// One for each event and then each switch.
    pub watches: Vec<Watch>,
    pub schedule: Schedule,
    /// The gaps that cross where the open step has been cut.
    pub crossings: Vec<Crossing>,
    /// The contact that lets go there. The instant is told, since projection can put its force
    /// back on the pressing side, where it would be found to let go again for ever.
    pub released: Option<usize>,
    /// How much of the open step lies before the cut.
    pub elapsed: f64,
}

impl Memory {
    pub fn new(definition: &Definition) -> Self {
        let watches = vec![Watch::default(); definition.events.len() + definition.switches.len()];
        Self {
            watches,
            schedule: Schedule::default(),
            crossings: Vec::new(),
            released: None,
            elapsed: 0.0,
        }
    }
}
