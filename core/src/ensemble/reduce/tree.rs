//! Floating-point sums that do not depend on the order in which chunks arrive.

use std::collections::BTreeMap;

use super::Moments;

/// The moments of a set of chunks, as the largest complete subtrees of one fixed binary tree.
///
/// Two nodes merge only when they are siblings, the earlier on the left, so a node's bits depend on
/// nothing but the chunks under it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tree {
    /// Each node by its first chunk, with how many chunks it covers: a power of two that divides the first.
    pub nodes: BTreeMap<u64, (u64, Vec<Moments>)>,
}

impl Tree {
    pub fn insert(&mut self, mut first: u64, mut span: u64, mut moments: Vec<Moments>) {
        while self.nodes.get(&(first ^ span)).is_some_and(|sibling| sibling.0 == span) {
            let Some((_, mut left)) = self.nodes.remove(&(first ^ span)) else { break };
            if first & span == 0 {
                std::mem::swap(&mut left, &mut moments);
            }
            absorb(&mut left, &moments);
            (first, span, moments) = (first & !span, 2 * span, left);
        }
        self.nodes.insert(first, (span, moments));
    }

    pub fn merge(&mut self, other: Self) {
        for (first, (span, moments)) in other.nodes {
            self.insert(first, span, moments);
        }
    }

    /// The moments of everything, for each of `cells`.
    pub fn total(&self, cells: usize) -> Vec<Moments> {
        let mut total = vec![Moments::EMPTY; cells];
        for (_, moments) in self.nodes.values() {
            absorb(&mut total, moments);
        }
        total
    }
}

fn absorb(left: &mut [Moments], right: &[Moments]) {
    for (left, right) in left.iter_mut().zip(right) {
        *left = left.merge(right);
    }
}
