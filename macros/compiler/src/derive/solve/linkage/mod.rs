//! Tree elimination in the links' own axes, for point masses in a plane.
//!
//! Where each coordinate moves everything beyond it along one direction, all that lies beyond can
//! resist only across that direction, as a pendulum pulls only along its rod. So its articulated
//! inertia is one number, and the chain of dependent operations is little over half as long as in
//! fixed axes. Only the angles between neighbouring links are needed.

mod tensions;

use crate::derive::kinetic::{Channel, velocities};
use crate::derive::physics::Physics;
use leastaction_symbolic::{Expr, Graph, Kind, Simplification};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The effort spent on simplifying what belongs to one link.
const EFFORT: usize = 200;
/// Each link waits for its child's inertia, mostly for a division. In a linkage of `LONG` links or
/// more, only one link in `SPAN` waits for that. The masses then enter to the power `SPAN` + 1.
const LONG: usize = 6;
const SPAN: usize = 3;

/// A vector, in fixed axes or else along and across a link's direction of motion.
type Pair = [Expr; 2];

/// A point mass.
#[derive(Default)]
struct Point {
    mass: Option<Expr>,
    /// The derivative of its velocity by each q̇ that moves it.
    columns: BTreeMap<usize, Pair>,
    /// Gravity, less its acceleration when every q̇ is zero.
    field: [Option<Expr>; 2],
}

/// A coordinate, and the masses that it is the last to move.
#[derive(Clone, Debug)]
struct Link {
    coordinate: usize,
    /// Its parent's place among the links.
    parent: Option<usize>,
    /// The speed that q̇ = 1 gives.
    scale: Expr,
    /// The cosine and sine of its direction, in its parent's axes or else in fixed ones.
    turn: Pair,
    /// The acceleration that it adds when q̈ = 0.
    bias: Pair,
    mass: Expr,
    /// The force on its masses, beyond that of the field that all masses share.
    load: Pair,
}

/// What eliminating a link leaves.
#[derive(Clone, Copy, Debug)]
struct Pivot {
    /// The inertia along its direction, as a numerator and a denominator.
    along: [Expr; 2],
    /// How much acceleration along it each unit across it takes away.
    ratio: Expr,
    /// The inertia that its parent feels, across its direction.
    across: Expr,
}

/// A factorised tree of links, parents first.
#[derive(Clone, Debug)]
pub(crate) struct Linkage {
    links: Vec<Link>,
    pivots: Vec<Pivot>,
    /// The field that all masses share, which acts as an opposite acceleration of the ground.
    field: Pair,
}

impl Linkage {
    /// The linkage of these channels, if they form one.
    pub fn find(graph: &mut Graph, physics: &Physics, channels: &[Channel]) -> Option<Self> {
        let points = points(graph, physics, channels)?;
        let mut moved = vec![0; physics.positions.len()];
        points.iter().flat_map(|point| point.columns.keys()).for_each(|&j| moved[j] += 1);
        let field = [0, 1]
            .map(|axis| points.iter().find_map(|point| point.field[axis]).unwrap_or(Expr::ZERO));

        let mut links: Vec<Link> = Vec::new();
        // For each coordinate: its link's place, its column and its direction.
        let mut known: Vec<Option<(usize, Pair, Pair)>> = vec![None; moved.len()];
        for point in points.iter().filter(|point| !point.columns.is_empty()) {
            let mut path: Vec<(usize, Pair)> =
                point.columns.iter().map(|(&j, &column)| (j, column)).collect();
            path.sort_by_key(|step| Reverse(moved[step.0]));
            let (mut parent, mut axes) = (None, [Expr::ONE, Expr::ZERO]);
            for (j, column) in path {
                if known[j].is_none() {
                    let (link, direction) = Link::new(graph, physics, (j, column), (parent, axes))?;
                    known[j] = Some((links.len(), column, direction));
                    links.push(link);
                }
                let (place, _, direction) = known[j]
                    .filter(|&(place, seen, _)| seen == column && links[place].parent == parent)?;
                (parent, axes) = (Some(place), direction);
            }
            let (link, mass) = (&mut links[parent?], point.mass?);
            link.mass = graph.add(link.mass, mass);
            // Along an axis in which a point cannot move, the field makes no difference.
            let excess =
                [0, 1].map(|i| point.field[i].map_or(Expr::ZERO, |own| graph.sub(own, field[i])));
            let excess = resolve(graph, excess, axes);
            link.load = [0, 1].map(|i| graph.mul_add(mass, excess[i], link.load[i]));
        }
        let pivots = factorise(graph, &links);
        (links.len() == moved.len()).then_some(Self { links, pivots, field })
    }

    /// q̈ under generalised forces: from rest, or else `in_motion` with inertia and weight too.
    pub fn solve(&self, graph: &mut Graph, forces: &[Expr], in_motion: bool) -> Vec<Expr> {
        let moving = |pair: Pair| if in_motion { pair } else { [Expr::ZERO; 2] };
        let mut loads: Vec<Pair> = self.links.iter().map(|link| moving(link.load)).collect();
        for (place, (link, pivot)) in self.links.iter().zip(&self.pivots).enumerate().rev() {
            // A generalised force pushes the link along its direction, and its parent back.
            let push = graph.div(forces[link.coordinate], link.scale);
            loads[place][0] = graph.add(loads[place][0], push);
            let Some(parent) = link.parent else { continue };
            let [along, across] = loads[place];
            let across = graph.mul_add(-pivot.ratio, along, across);
            let across = graph.mul_add(-pivot.across, moving(link.bias)[1], across);
            let passed = resolve(graph, [-push, across], [link.turn[0], -link.turn[1]]);
            loads[parent] = [0, 1].map(|i| graph.add(loads[parent][i], passed[i]));
        }

        let mut accelerations: Vec<Pair> = Vec::with_capacity(self.links.len());
        let mut solution = vec![Expr::ZERO; forces.len()];
        for ((link, pivot), load) in self.links.iter().zip(&self.pivots).zip(loads) {
            let [x, y] =
                link.parent.map_or(moving(self.field.map(|g| -g)), |parent| accelerations[parent]);
            let ([cosine, sine], bias) = (link.turn, moving(link.bias));
            // The parent's x is the last to be known, so it is the last to be used.
            let across = graph.mul_add(cosine, y, bias[1]);
            let across = graph.mul_add(-sine, x, across);
            let free = graph.mul(load[0], pivot.along[1]);
            let free = graph.div(free, pivot.along[0]);
            let along = graph.mul_add(-pivot.ratio, across, free);
            let own = graph.sub(along, bias[0]);
            let own = graph.mul_add(-sine, y, own);
            let own = graph.mul_add(-cosine, x, own);
            solution[link.coordinate] = graph.div(own, link.scale);
            accelerations.push([along, across]);
        }
        solution
    }
}

impl Link {
    /// The link of a coordinate and its direction, if its column is a scale times a unit vector.
    fn new(
        graph: &mut Graph,
        physics: &Physics,
        (coordinate, column): (usize, Pair),
        (parent, axes): (Option<usize>, Pair),
    ) -> Option<(Self, Pair)> {
        let (scale, direction) = common_factor(graph, column);
        let velocity = column.map(|entry| graph.mul(entry, physics.velocities[coordinate]));
        let drift = physics.drift(graph, &velocity);
        let bias = resolve(graph, [drift[0], drift[1]], direction);
        let turn = resolve(graph, direction, axes);
        let roots = [graph.dot(&direction, &direction), turn[0], turn[1], bias[0], bias[1]];
        let [Expr::ONE, cosine, sine, along, across] =
            graph.simplify(&roots, Simplification::Nested, EFFORT)[..]
        else {
            return None;
        };
        let (turn, bias) = ([cosine, sine], [along, across]);
        Some((
            Self { coordinate, parent, scale, turn, bias, mass: Expr::ZERO, load: [Expr::ZERO; 2] },
            direction,
        ))
    }
}

/// The components of a vector along a unit vector, and across it to the left.
fn resolve(graph: &mut Graph, vector: Pair, [cosine, sine]: Pair) -> Pair {
    [graph.dot(&vector, &[cosine, sine]), graph.dot(&vector, &[-sine, cosine])]
}

/// The masses, if the channels are nothing but their velocities in one plane.
fn points(graph: &mut Graph, physics: &Physics, channels: &[Channel]) -> Option<Vec<Point>> {
    let places: Vec<(usize, usize)> =
        channels.iter().map(|channel| channel.point).collect::<Option<_>>()?;
    let axes: Vec<usize> =
        (0..3).filter(|&axis| places.iter().any(|place| place.1 == axis)).collect();
    if axes.len() > 2 {
        return None;
    }
    let velocities = velocities(channels);
    let rows = graph.jacobian(&velocities, &physics.velocities);
    let carried =
        graph.substitute(&velocities, |x| physics.velocities.contains(&x).then_some(Expr::ZERO));
    let drifts = physics.drift(graph, &carried);
    let mut points: BTreeMap<usize, Point> = BTreeMap::new();
    for (((channel, (body, axis)), row), drift) in channels.iter().zip(places).zip(rows).zip(drifts)
    {
        let (point, axis) = (points.entry(body).or_default(), usize::from(axis != axes[0]));
        point.mass = Some(channel.inertia[0].1);
        point.field[axis] = Some(graph.sub(channel.gravity, drift));
        graph.spend(4 * row.len());
        row.into_iter()
            .for_each(|(j, entry)| point.columns.entry(j).or_insert([Expr::ZERO; 2])[axis] = entry);
    }
    Some(points.into_values().collect())
}

/// The factors that both components have, and what is left of each.
fn common_factor(graph: &mut Graph, vector: Pair) -> (Expr, Pair) {
    match vector {
        [x, Expr::ZERO] => return (x, [Expr::ONE, Expr::ZERO]),
        [Expr::ZERO, y] => return (y, [Expr::ZERO, Expr::ONE]),
        _ => {}
    }
    let [mut first, mut second] = vector.map(|component| factors(graph, component));
    let is_shared =
        |x: &mut Expr| second.iter().position(|y| y == x).map(|at| second.remove(at)).is_some();
    let shared: Vec<Expr> = first.extract_if(.., is_shared).collect();
    let [scale, x, y] = [shared, first, second]
        .map(|list| list.into_iter().fold(Expr::ONE, |a, b| graph.mul(a, b)));
    (scale, [x, y])
}

/// A few factors whose product is `x`; its sign is one of them.
fn factors(graph: &Graph, x: Expr) -> Vec<Expr> {
    let mut factors = vec![x.unsigned()];
    while let Some(at) =
        factors.iter().position(|&x| graph.node(x).kind == Kind::Mul).filter(|_| factors.len() < 8)
    {
        let product = graph.node(factors.remove(at));
        factors.extend(product.inputs());
    }
    factors.extend(x.is_negated().then_some(-Expr::ONE));
    factors
}

/// An articulated inertia whose division has been put off.
#[derive(Clone, Copy)]
struct Fraction {
    numerator: Expr,
    denominator: Expr,
    /// How many links it has passed through undivided.
    links: usize,
}

impl Fraction {
    fn whole(inertia: Expr) -> Self {
        Self { numerator: inertia, denominator: Expr::ONE, links: 0 }
    }
}

/// The pivot of a link that has one child. The determinant is m (m + μ), in which nothing cancels.
fn pivot_in_a_row(graph: &mut Graph, mass: Expr, child: Fraction, turn: Pair) -> (Pivot, Fraction) {
    let [cosine, sine] = turn;
    let [square, share, skew] =
        [(mass, mass), (sine, sine), (cosine, sine)].map(|(a, b)| graph.mul(a, b));
    let mut weigh = |a, b| graph.dot(&[a, b], &[child.denominator, child.numerator]);
    let (numerator, denominator) = (weigh(square, mass), weigh(mass, share));
    let coupling = -graph.mul(child.numerator, skew);
    let [ratio, across] = [coupling, numerator].map(|x| graph.div(x, denominator));
    let pivot = Pivot { along: [denominator, child.denominator], ratio, across };
    (pivot, Fraction { numerator, denominator, links: child.links + 1 })
}

fn pivot_at_a_fork(graph: &mut Graph, mass: Expr, children: &[(Expr, Pair)]) -> Pivot {
    let mut entry = |start: Expr, [i, j]: [usize; 2]| {
        children.iter().fold(start, |sum, &(inertia, turn)| {
            let share = graph.mul(turn[i], turn[j]);
            graph.mul_add(inertia, share, sum)
        })
    };
    let (along, coupling, across) =
        (entry(mass, [1, 1]), -entry(Expr::ZERO, [0, 1]), entry(mass, [0, 0]));
    let ratio = graph.div(coupling, along);
    Pivot { along: [along, Expr::ONE], ratio, across: graph.mul_add(-ratio, coupling, across) }
}

fn factorise(graph: &mut Graph, links: &[Link]) -> Vec<Pivot> {
    let span = if links.len() < LONG { 1 } else { SPAN };
    // The inertia of each child of each link with its turn, and that of the last as a fraction.
    let mut children: Vec<Vec<(Expr, Pair)>> = vec![Vec::new(); links.len()];
    let mut fractions = vec![Fraction::whole(Expr::ZERO); links.len()];
    let mut pivots = Vec::with_capacity(links.len());
    for (place, link) in links.iter().enumerate().rev() {
        let (pivot, fraction) = match children[place][..] {
            [(_, turn)] if !turn.iter().any(|part| part.is_zero()) => {
                let (pivot, fraction) = pivot_in_a_row(graph, link.mass, fractions[place], turn);
                (pivot, Some(fraction).filter(|fraction| fraction.links < span))
            }
            _ => (pivot_at_a_fork(graph, link.mass, &children[place]), None),
        };
        if let Some(parent) = link.parent.filter(|_| !pivot.across.is_zero()) {
            children[parent].push((pivot.across, link.turn));
            fractions[parent] = fraction.unwrap_or(Fraction::whole(pivot.across));
        }
        pivots.push(pivot);
    }
    pivots.reverse();
    pivots
}
