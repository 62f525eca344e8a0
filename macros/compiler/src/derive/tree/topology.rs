//! Which coordinate carries which, and how each moves the nearest body.

use super::samples::Samples;
use super::{Joint, Pose};
use crate::vector::{self, IDENTITY, Vector, ZERO, add_cross, others};
use leastaction_symbolic::{Expr, Function, Graph, Kind, Level, Order};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// The most coordinates that can move the very same bodies: those of a free body.
const FREEDOMS: usize = 6;

/// A coordinate, and what a unit rate of it does when every coordinate is zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Screw {
    pub coordinate: usize,
    pub joint: Joint,
    /// Its parent's place in the list.
    pub parent: Option<usize>,
    /// The nearest body that it moves.
    pub anchor: usize,
    /// The angular velocity, in the world's axes.
    pub spin: Vector,
    /// The velocity of the anchor.
    pub velocity: Vector,
}

pub(super) struct Topology {
    /// Parents first.
    pub screws: Vec<Screw>,
    /// For each body, the place of the last coordinate that moves it.
    pub owners: Vec<Option<usize>>,
}

impl Topology {
    /// A coordinate carries another if it moves more bodies. Among those that move the same ones,
    /// it comes first if the others do not move its axis.
    pub fn find(
        graph: &mut Graph,
        samples: &mut Samples,
        poses: &[Pose],
        positions: &[Expr],
    ) -> Option<Self> {
        let (reads, joints) = dependence(graph, poses, positions)?;
        // The bodies that each coordinate moves, nearest first.
        let mut moved = vec![Vec::new(); positions.len()];
        let mut bodies: Vec<usize> = (0..poses.len()).collect();
        bodies.sort_by_key(|&body| reads[body].len());
        bodies.iter().for_each(|&body| reads[body].iter().for_each(|&j| moved[j].push(body)));
        let longest = reads[*bodies.last()?].len();
        let mut order: Vec<usize> = (0..positions.len()).collect();
        order.sort_by_key(|&j| (Reverse(moved[j].len()), &moved[j]));
        let groups: Vec<&[usize]> = order.chunk_by(|&a, &b| moved[a] == moved[b]).collect();
        let is_possible = |group: &&[usize]| group.len() <= FREEDOMS && !moved[group[0]].is_empty();
        if !(joints.iter().any(|&joint| joint != Joint::Slide)
            && longest > 1
            && groups.iter().all(is_possible))
        {
            return None;
        }
        samples.allow_for(longest);

        let (mut screws, mut places) = (Vec::<Screw>::new(), vec![0; positions.len()]);
        let mut finder = Finder { graph, samples, poses, positions };
        for group in groups {
            let mut rest: Vec<Screw> = (group.iter())
                .map(|&j| finder.screw(j, joints[j], &moved[j]))
                .collect::<Option<_>>()?;
            while !rest.is_empty() {
                let first = finder.innermost(&rest)?;
                let count = if rest[first].joint == Joint::Ball(0) { 3 } else { 1 };
                for screw in rest.drain(first..first + count) {
                    places[screw.coordinate] = screws.len();
                    screws.push(screw);
                }
            }
        }
        let mut owners = vec![None; poses.len()];
        // A point on an axis does not read its coordinate, so the longest paths have the last word.
        for &body in &bodies {
            let mut path: Vec<usize> = reads[body].iter().map(|&j| places[j]).collect();
            path.sort_unstable();
            path.windows(2).for_each(|pair| screws[pair[1]].parent = Some(pair[0]));
            owners[body] = path.last().copied();
        }
        let mut vectors: Vec<Vector> = screws.iter().flat_map(|s| [s.spin, s.velocity]).collect();
        set_to_zero(graph, &mut vectors, positions);
        for (screw, &[spin, velocity]) in screws.iter_mut().zip(vectors.as_chunks().0) {
            (screw.spin, screw.velocity) = (spin, velocity);
        }
        Some(Self { screws, owners })
    }
}

/// Sets some coordinates to zero in all these vectors. A rotation whose turns are zero is the identity.
pub(super) fn set_to_zero(graph: &mut Graph, vectors: &mut [Vector], coordinates: &[Expr]) {
    let flat = vectors.as_flattened_mut();
    let values = graph.rewrite(flat, |graph, x, _| match graph.entry(x) {
        Some((rotation, (i, j))) => {
            coordinates.contains(&rotation.turns[0]).then(|| IDENTITY[i][j])
        }
        None => (graph.name(x).is_some() && coordinates.contains(&x)).then_some(Expr::ZERO),
    });
    flat.copy_from_slice(&values);
}

/// The coordinates that each body reads, and the joint that each coordinate would be.
///
/// There are none unless every pose is linear in the slides, with factors that are polynomials in the
/// entries of rotations and in the sines and cosines of angles, and the angles are linear in the hinges.
fn dependence(
    graph: &mut Graph,
    poses: &[Pose],
    positions: &[Expr],
) -> Option<(Vec<Vec<usize>>, Vec<Joint>)> {
    #[derive(Clone, Default)]
    struct Form {
        /// A bit for each coordinate.
        reads: Vec<u64>,
        degree: u8,
        is_periodic: bool,
    }
    let members = |bits: &[u64]| -> Vec<usize> {
        (0..64 * bits.len()).filter(|j| bits[j / 64] >> (j % 64) & 1 == 1).collect()
    };
    let union = |a: &mut Vec<u64>, b: &[u64]| {
        a.resize(a.len().max(b.len()), 0);
        a.iter_mut().zip(b).for_each(|(a, b)| *a |= b);
    };
    let columns: FxHashMap<Expr, usize> = positions.iter().copied().zip(0..).collect();
    let entries: Vec<Vec<Expr>> = poses.iter().map(Pose::entries).collect();
    let order = graph.order_where(&entries.concat(), |graph, x| graph.level(x) > Level::Held);
    let (mut forms, mut joints) = (Vec::<Form>::new(), vec![Joint::Slide; positions.len()]);
    let fixed = Form::default();
    for &(x, at) in &order.steps {
        let node = graph.node(x);
        let [a, b, _] = at.map(|at| forms.get(at).unwrap_or(&fixed));
        let mut form = Form { is_periodic: a.is_periodic || b.is_periodic, ..a.clone() };
        union(&mut form.reads, &b.reads);
        match node.kind {
            Kind::Symbol(_) => {
                let turns = graph.entry(x).map(|entry| entry.0.turns);
                (form.degree, form.is_periodic) = (u8::from(turns.is_none()), turns.is_some());
                for (axis, symbol) in turns.map_or(vec![x], Vec::from).iter().enumerate() {
                    let j = *columns.get(symbol)?;
                    form.reads.resize(j / 64 + 1, 0);
                    form.reads[j / 64] |= 1 << (j % 64);
                    joints[j] = if turns.is_some() { Joint::Ball(axis) } else { joints[j] };
                }
            }
            Kind::Add => form.degree = a.degree.max(b.degree),
            Kind::Mul if a.degree + b.degree <= 1 => form.degree = a.degree + b.degree,
            Kind::Div if at[1] == Order::OUTSIDE => {}
            Kind::Call(Function::Sin | Function::Cos) if !a.is_periodic => {
                members(&a.reads).into_iter().for_each(|j| joints[j] = Joint::Hinge);
                (form.degree, form.is_periodic) = (0, true);
            }
            _ => return None,
        }
        forms.push(form);
    }
    let mut roots = order.roots.iter();
    let reads = entries.iter().map(|entries| {
        let mut reads = Vec::new();
        let own = roots.by_ref().take(entries.len()).filter_map(|&at| forms.get(at));
        own.for_each(|form| union(&mut reads, &form.reads));
        members(&reads)
    });
    Some((reads.collect(), joints))
}

struct Finder<'a> {
    graph: &'a mut Graph,
    samples: &'a mut Samples,
    poses: &'a [Pose],
    positions: &'a [Expr],
}

impl Finder<'_> {
    fn derivative(&mut self, entries: &[Expr], coordinate: usize) -> Vec<Vector> {
        let own = self.positions[coordinate];
        self.graph.directional(entries, |x| (x == own).then_some(Expr::ONE)).as_chunks().0.to_vec()
    }

    /// The screw of a coordinate that moves these bodies, at any values of the coordinates.
    fn screw(&mut self, coordinate: usize, joint: Joint, moved: &[usize]) -> Option<Screw> {
        let anchor = moved[0];
        let velocity = self.derivative(&self.poses[anchor].position, coordinate)[0];
        let spin = match (joint, moved.iter().find_map(|&body| self.poses[body].rotation)) {
            (Joint::Slide, _) => ZERO,
            // Ṙ Rᵀ is the matrix of the cross product with ω.
            (_, Some(rotation)) => {
                let rate = self.derivative(rotation.as_flattened(), coordinate);
                [0, 1, 2].map(others).map(|[j, k]| self.graph.dot(&rate[k], &rotation[j]))
            }
            (_, None) => moved.iter().find_map(|&body| self.circle(body, coordinate))?,
        };
        Some(Screw { coordinate, joint, parent: None, anchor, spin, velocity })
    }

    /// ω = v × a / v², for a point that goes round it and is not on its axis at zero.
    fn circle(&mut self, body: usize, coordinate: usize) -> Option<Vector> {
        let velocity = self.derivative(&self.poses[body].position, coordinate)[0];
        let acceleration = self.derivative(&velocity, coordinate)[0];
        let mut at_zero = [velocity];
        set_to_zero(self.graph, &mut at_zero, self.positions);
        let square = self.graph.dot(&velocity, &velocity);
        let normal = add_cross(self.graph, ZERO, velocity, acceleration);
        (at_zero[0] != ZERO).then(|| normal.map(|x| self.graph.div(x, square)))
    }

    /// The first of these screws whose axis the others do not move.
    fn innermost(&mut self, screws: &[Screw]) -> Option<usize> {
        if screws.len() == 1 {
            return Some(0);
        }
        let is_fixed = |x: &Expr| screws.iter().all(|screw| self.positions[screw.coordinate] != *x);
        let others: Vec<Expr> = self.positions.iter().copied().filter(is_fixed).collect();
        screws.iter().position(|screw| {
            // A ball joint is taken whole, and its axes move with its own rotation.
            let fixed = match screw.joint {
                Joint::Ball(0) => [&others, &self.positions[screw.coordinate..][..3]].concat(),
                Joint::Ball(_) => return false,
                _ => others.clone(),
            };
            let place = self.poses[screw.anchor].position.map(|x| self.graph.moving_part(x));
            let mut moving = [screw.spin, screw.velocity, place];
            set_to_zero(self.graph, &mut moving, &fixed);
            let mut still = moving;
            set_to_zero(self.graph, &mut still, self.positions);
            // The velocity of the point at the origin is v − ω × r.
            let [now, then] = [moving, still].map(|[spin, velocity, place]| {
                [spin, add_cross(self.graph, velocity, place, spin)]
            });
            let levers = [moving[1], still[1], moving[2], still[2]];
            [&[moving[0]][..], &levers].into_iter().enumerate().all(|(i, vectors)| {
                let size = self.samples.size(self.graph, vectors);
                let change = vector::sub(self.graph, now[i], then[i]);
                change.into_iter().all(|x| self.samples.vanishes(self.graph, x, size))
            })
        })
    }
}
