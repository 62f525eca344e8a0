//! The trade-off between several objectives, by generalised differential evolution (Kukkonen and
//! Lampinen, 2005): the members that none beats survive, and the most crowded go first.

use super::evolution::offspring;
use super::problem::{Candidate, Problem};
use crate::Error;
use crate::ensemble::SampleRng;

const MEMBERS: usize = 96;

fn dominates(a: &Candidate, b: &Candidate) -> bool {
    a.costs != b.costs && a.costs.iter().zip(&b.costs).all(|(a, b)| a <= b)
}

/// Takes out those that no other dominates.
fn take_front(pool: &mut Vec<Candidate>) -> Vec<Candidate> {
    // In this order a member can be dominated only by one before it.
    pool.sort_by(|a, b| a.costs.partial_cmp(&b.costs).unwrap_or(std::cmp::Ordering::Equal));
    pool.dedup_by(|a, b| a.costs == b.costs);
    let mut front: Vec<Candidate> = Vec::new();
    for member in std::mem::take(pool) {
        let is_beaten = front.iter().rev().any(|other| dominates(other, &member));
        if is_beaten { pool.push(member) } else { front.push(member) }
    }
    front
}

/// Drops the members that are nearest their neighbours, until `count` are left.
fn thin(front: &mut Vec<Candidate>, count: usize) {
    while front.len() > count {
        let mut room = vec![0.0; front.len()];
        let mut order: Vec<usize> = (0..front.len()).collect();
        for objective in 0..front[0].costs.len() {
            let cost = |i: usize| front[i].costs[objective];
            order.sort_by(|&a, &b| cost(a).total_cmp(&cost(b)));
            let (first, last) = (order[0], order[front.len() - 1]);
            let range = (cost(last) - cost(first)).max(f64::MIN_POSITIVE);
            order
                .windows(3)
                .for_each(|near| room[near[1]] += (cost(near[2]) - cost(near[0])) / range);
            (room[first], room[last]) = (f64::INFINITY, f64::INFINITY);
        }
        // A large surplus goes in batches, since each round costs a sort.
        order.sort_by(|&a, &b| room[a].total_cmp(&room[b]));
        let mut crowded = order[..((front.len() - count) / MEMBERS).max(1)].to_vec();
        crowded.sort_unstable();
        crowded.into_iter().rev().for_each(|i| drop(front.remove(i)));
    }
}

fn survivors(mut pool: Vec<Candidate>) -> Vec<Candidate> {
    pool.retain(|member| !member.has_failed());
    let mut members = Vec::new();
    while members.len() < MEMBERS && !pool.is_empty() {
        let mut front = take_front(&mut pool);
        thin(&mut front, MEMBERS - members.len());
        members.append(&mut front);
    }
    members
}

/// The front that evolves from `pool`, in ascending order of the first cost.
pub(super) fn front(
    problem: &Problem<'_>,
    pool: Vec<Candidate>,
    rng: &mut SampleRng,
    progress: impl Fn(f64),
) -> Result<Vec<Candidate>, Error> {
    let (mut members, generations) = (survivors(pool), 60 + 40 * problem.spans.len().min(16));
    for generation in 0..generations {
        members.extend(problem.try_all(offspring(&members, rng))?);
        members = survivors(members);
        progress(generation as f64 / generations as f64);
    }
    Ok(take_front(&mut members))
}
