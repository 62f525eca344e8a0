//! How many samples failed, why, and which.

use std::collections::BTreeMap;

use crate::{Error, Remedy};

/// How many samples of each group are listed.
const LISTED: usize = 20;

/// The samples that failed for one kind of reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailureGroup {
    pub(super) count: u64,
    pub(super) samples: Vec<u64>,
    pub(super) reason: String,
    pub(super) remedies: Vec<Remedy>,
    pub(super) bad_input: bool,
}

impl FailureGroup {
    /// How many there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The numbers of the first twenty, for [`Study::sample`](super::Study::sample) to rerun.
    pub fn samples(&self) -> &[u64] {
        &self.samples
    }

    /// The error of the first.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The remedies of that error.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }
}

/// The groups by their kind of reason. The order in which failures are added changes nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Failures(pub BTreeMap<String, FailureGroup>);

impl Failures {
    pub fn add(&mut self, sample: u64, error: &Error) {
        let kind = match error {
            Error::Requirement { condition: what, .. }
            | Error::OffConstraint { constraint: what, .. }
            | Error::Invalid { setting: what, .. } => what.clone(),
            Error::Failed(failure) => failure.cause().key().into(),
            _ => String::new(),
        };
        match self.0.get_mut(&kind) {
            Some(group) if group.samples.get(LISTED - 1).is_some_and(|&last| last < sample) => {
                group.count += 1
            }
            _ => self.join(
                kind,
                FailureGroup {
                    count: 1,
                    samples: vec![sample],
                    reason: error.to_string(),
                    remedies: error.remedies().into(),
                    bad_input: error.is_bad_input(),
                },
            ),
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(kind, group)| self.join(kind, group));
    }

    fn join(&mut self, kind: String, mut group: FailureGroup) {
        if let Some(mut known) = self.0.remove(&kind) {
            if known.samples < group.samples {
                std::mem::swap(&mut known, &mut group);
            }
            group.count += known.count;
            group.samples.extend(known.samples);
            group.samples.sort_unstable();
            group.samples.truncate(LISTED);
        }
        self.0.insert(kind, group);
    }

    /// The commonest first.
    pub fn into_groups(self) -> Vec<FailureGroup> {
        let mut groups: Vec<_> = self.0.into_values().collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.count));
        groups
    }
}
