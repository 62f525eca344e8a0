//! Whether a tree moves the bodies as they were written to move.
//!
//! Each body is placed from the one before it, so that a small link on a long arm is held to its own size.

use super::samples::{POINTS, Samples, Values};
use super::topology::set_to_zero;
use super::transform::Transform;
use super::{Attachment, Joint, Link, Pose, Tree};
use crate::vector::{self, IDENTITY, Matrix, Vector, ZERO, compose};
use leastaction_symbolic::{Expr, Graph};

pub(super) fn agrees(
    graph: &mut Graph,
    samples: &Samples,
    poses: &[Pose],
    positions: &[Expr],
    tree: &Tree,
) -> bool {
    let mut samples = points(graph, samples, positions, tree);
    let frames = frames(graph, tree);
    let arm =
        |graph: &mut Graph, at: &Attachment| vector::apply(graph, frames[at.link].0, at.centre);
    let mut first_bodies: Vec<Option<(usize, &Attachment)>> = vec![None; tree.links.len()];
    let bodies =
        || tree.attachments.iter().enumerate().filter_map(|(i, at)| Some((i, at.as_ref()?)));
    bodies().for_each(|body| _ = first_bodies[body.1.link].get_or_insert(body));

    bodies().all(|(body, attachment)| {
        let (mut pieces, mut before) = (vec![arm(graph, attachment)], None);
        for link in tree.path(attachment.link) {
            before = first_bodies[link].filter(|other| other.0 != body);
            match before {
                Some((_, other)) => pieces.push(arm(graph, other).map(|x| -x)),
                None => pieces.extend(frames[link].1),
            }
            if before.is_some() {
                break;
            }
        }
        let Pose { position, rotation } = poses[body];
        let written = [0, 1, 2].map(|i| match before {
            Some((other, _)) => graph.difference(position[i], poses[other].position[i]),
            None => graph.moving_part(position[i]),
        });
        let mut error = pieces.iter().fold(written, |rest, &piece| vector::sub(graph, rest, piece));
        if before.is_none() {
            // It does not matter where the root is, only that it stays there.
            let mut root = [error];
            set_to_zero(graph, &mut root, positions);
            error = vector::sub(graph, error, root[0]);
        }
        let size = samples.size(graph, &pieces);
        let mut errors: Vec<(Vector, Values)> = vec![(error, size)];
        if let Some(rotation) = rotation {
            let found = compose(graph, frames[attachment.link].0, attachment.attitude);
            errors.extend(
                [0, 1, 2].map(|i| (vector::sub(graph, found[i], rotation[i]), [1.0; POINTS])),
            );
        }
        errors
            .into_iter()
            .all(|(error, size)| error.iter().all(|&x| samples.vanishes(graph, x, size)))
    })
}

/// Points at which every hinge has turned far. The slides are at zero in every other one, and
/// elsewhere as far out as the mechanism is long.
fn points(graph: &mut Graph, samples: &Samples, positions: &[Expr], tree: &Tree) -> Samples {
    let centres = tree.attachments.iter().flatten().map(|attachment| attachment.centre);
    let lengths: Vec<Vector> = tree.links.iter().map(|link| link.offset).chain(centres).collect();
    let reach = samples.with_ranges(Default::default()).size(graph, &lengths);
    let range = |link: &Link| {
        let travel = |k: usize| match link.joint {
            Joint::Hinge | Joint::Ball(_) => 1.0,
            Joint::Slide if k.is_multiple_of(2) => 0.0,
            Joint::Slide if reach[k] > 0.0 => reach[k],
            Joint::Slide => 1.0,
        };
        (positions[link.coordinate], std::array::from_fn(|k| travel(k) / link.ratio))
    };
    samples.with_ranges(tree.links.iter().map(range).collect())
}

/// For each link, in the world's axes: its rotation, its offset from its parent, and its slide.
fn frames(graph: &mut Graph, tree: &Tree) -> Vec<(Matrix, [Vector; 2])> {
    let mut frames: Vec<(Matrix, [Vector; 2])> = Vec::with_capacity(tree.links.len());
    for link in &tree.links {
        let inner = link.parent.map_or(IDENTITY, |parent| frames[parent].0);
        let rotation = link.turns.iter().fold(inner, |rows, step| step.after(graph, rows));
        let slide = match link.turns.last() {
            Some(&Transform::Shift(travel)) => vector::apply(graph, rotation, travel),
            _ => ZERO,
        };
        frames.push((rotation, [vector::apply(graph, inner, link.offset), slide]));
    }
    frames
}
