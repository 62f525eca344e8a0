//! The inertia that each coordinate has once the constraints tie it to the others.
//!
//! A light gear that meshes with a heavy one is as hard to turn as the heavy one. If a row says
//! Σ Aₖ q̇ₖ = 0, the others reflect on its coordinate j the inertia
//!
//! ```text
//! Aⱼ² / Σₖ Aₖ²/dₖ,   for k ≠ j,
//! ```
//!
//! where dₖ is the inertia of k, which may itself be reflected. This has the units of Mⱼⱼ whatever
//! those of the coordinates and the row. Only its order of magnitude matters, so each Aₖ is replaced
//! by its [`Size`], and most of the work depends on the parameters alone.

use super::Symmetric;
use leastaction_symbolic::{Expr, Function, Graph, Level, Size, SparseRow, Test};
use std::collections::{BTreeMap, BTreeSet};

/// The fraction of its reflected inertia below which a coordinate's own inertia is not used.
const LIGHT: f64 = 1e-3;

/// The most rows that are combined to eliminate coordinates which they share.
const COMBINED: usize = 3;

/// The most entries in the combinations that end with any one row.
const ENTRIES: usize = 120;

/// The sizes of the entries of a row, or of a combination of rows, by coordinate.
type Relation = BTreeMap<usize, Size>;

/// A positive inertia for each coordinate: its own, unless that is far below what is reflected on
/// it. `lengths` are the coordinates that are components of the position of a mass.
pub(crate) fn inertias(
    graph: &mut Graph,
    mass: &Symmetric,
    rows: &[SparseRow],
    lengths: &[bool],
) -> Vec<Expr> {
    let diagonal: Vec<Expr> = (0..mass.size()).map(|j| mass.get(j, j)).collect();
    let own: Vec<Expr> = diagonal.iter().map(|&entry| graph.call(Function::Abs, entry)).collect();
    let sizes = graph.sizes(&diagonal);
    let typical = |(size, &own): (&Size, &Expr)| {
        if graph.level(size.value) <= Level::Parameter { size.value } else { own }
    };
    let typical: Vec<Expr> = sizes.iter().zip(&own).map(typical).collect();

    let is_length = |j: usize| lengths[j] || own[j].is_zero();
    let relations: Vec<Relation> =
        (breadth_first(rows).into_iter()).map(|i| relation(graph, &rows[i], is_length)).collect();
    let pinned: BTreeSet<usize> =
        rows.iter().filter(|row| row.len() == 1).map(|row| row[0].0).collect();
    let relations = with_combinations(graph, &relations);
    // Towards the first row and back, which carries every inertia all over a tree.
    let mut reflected = typical.clone();
    for relation in relations.iter().rev().chain(relations.iter().skip(1)) {
        reflect(graph, relation, &pinned, &typical, &mut reflected);
    }

    let light = graph.float(LIGHT);
    let choose = |j: usize| {
        if reflected[j] == typical[j] {
            return own[j];
        }
        let excess = graph.mul_add(-light, reflected[j], own[j]);
        let excess = if own[j].is_zero() { Expr::ZERO } else { excess };
        graph.branch(Test::Positive, excess, own[j], reflected[j])
    };
    let chosen: Vec<Expr> = (0..own.len()).map(choose).collect();

    // Where none is reflected, the inertia of a coordinate's neighbours is the best guess.
    let total = graph.sum(typical.iter().copied());
    let total = graph.branch(Test::Positive, total, total, Expr::ONE);
    let mut nearby = vec![Expr::ZERO; own.len()];
    for row in rows {
        let sum = graph.sum(row.iter().map(|entry| typical[entry.0]));
        row.iter().for_each(|&(j, _)| nearby[j] = graph.add(nearby[j], sum));
    }
    let positive = |(chosen, nearby): (Expr, Expr)| {
        let guess = graph.branch(Test::Positive, nearby, nearby, total);
        graph.branch(Test::Positive, chosen, chosen, guess)
    };
    chosen.into_iter().zip(nearby).map(positive).collect()
}

/// The rows, each after one with which it shares a coordinate, if there is one.
fn breadth_first(rows: &[SparseRow]) -> Vec<usize> {
    let mut rows_of: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (i, row) in rows.iter().enumerate() {
        row.iter().for_each(|entry| rows_of.entry(entry.0).or_default().push(i));
    }
    let (mut order, mut seen, mut next) = (Vec::new(), vec![false; rows.len()], 0);
    for root in 0..rows.len() {
        order.extend((!std::mem::replace(&mut seen[root], true)).then_some(root));
        while let Some(&i) = order.get(next) {
            let neighbours = rows[i].iter().filter_map(|entry| rows_of.remove(&entry.0)).flatten();
            order.extend(neighbours.filter(|&other| !std::mem::replace(&mut seen[other], true)));
            next += 1;
        }
    }
    order
}

/// Entries that are all along lengths, as those of a rod are, have one size as the rod turns.
fn relation(graph: &mut Graph, row: &SparseRow, is_length: impl Fn(usize) -> bool) -> Relation {
    let (columns, entries): (Vec<usize>, Vec<Expr>) = row.iter().copied().unzip();
    let mut sizes = graph.sizes(&entries);
    let turns = |size: &Size| graph.level(size.value) > Level::Parameter;
    let is_rod = sizes.iter().all(turns) && columns.iter().all(|&j| is_length(j));
    if is_rod {
        sizes.fill(Size::ONE);
    }
    columns.into_iter().zip(sizes).collect()
}

/// Each row, followed by what it gives with earlier ones when shared coordinates are eliminated.
/// Two rods hold a light knee in a plane, though neither does so alone.
fn with_combinations(graph: &mut Graph, rows: &[Relation]) -> Vec<Relation> {
    let overlap = |a: &Relation, b: &Relation| a.keys().filter(|j| b.contains_key(j)).count();
    let mut all = Vec::new();
    for (i, row) in rows.iter().enumerate() {
        let earlier = rows[..i].iter().rev().filter(|other| overlap(row, other) > 1);
        let group: Vec<&Relation> = [row].into_iter().chain(earlier).take(COMBINED).collect();
        let mut found = vec![row.clone()];
        for count in 2..=group.len() {
            eliminate(graph, &group[..count], 0, &mut found);
        }
        all.append(&mut found);
    }
    all
}

/// Adds the single rows that these come to, by every choice of coordinates from `first` on.
fn eliminate(graph: &mut Graph, rows: &[&Relation], first: usize, found: &mut Vec<Relation>) {
    if let [row] = rows {
        return found.push((*row).clone());
    }
    let columns: BTreeSet<usize> = rows.iter().flat_map(|row| row.keys()).copied().collect();
    for &column in columns.range(first..) {
        let (with, without): (Vec<&Relation>, Vec<&Relation>) =
            rows.iter().partition(|row| row.contains_key(&column));
        if with.len() > 1 && found.iter().map(Relation::len).sum::<usize>() < ENTRIES {
            let combined: Vec<Relation> =
                with[1..].iter().map(|row| combine(graph, with[0], row, column)).collect();
            let rest: Vec<&Relation> = combined.iter().chain(without).collect();
            eliminate(graph, &rest, column + 1, found);
        }
    }
}

/// The sizes in b[column] a − a[column] b.
fn combine(graph: &mut Graph, a: &Relation, b: &Relation, column: usize) -> Relation {
    let mut sum = Relation::new();
    for (row, factor) in [(a, b[&column]), (b, a[&column])] {
        for (&j, size) in row.iter().filter(|entry| *entry.0 != column) {
            let (term, total) = (size.times(graph, factor), sum.entry(j).or_insert(Size::ZERO));
            *total = total.plus(graph, term);
        }
    }
    sum
}

/// Raises the inertia of each coordinate of a relation to what the others reflect on it. Those
/// that are `pinned` by a row of their own cannot give way, so they add nothing to the sum.
fn reflect(
    graph: &mut Graph,
    relation: &Relation,
    pinned: &BTreeSet<usize>,
    own: &[Expr],
    inertias: &mut [Expr],
) {
    let before: Vec<(usize, Size, Expr)> =
        relation.iter().map(|(&j, &size)| (j, size, inertias[j])).collect();
    for &(j, size, inertia) in &before {
        let others = || before.iter().filter(|other| other.0 != j && !pinned.contains(&other.0));
        // A twin, such as the y of the same point, reflects no more than j has already.
        let has_twin = others().any(|&(k, other, its)| {
            other == size && its == inertia && (own[k] == own[j] || inertia.is_zero())
        });
        // A sum that passes through zero would reflect without bound.
        let is_bounded = others().any(|other| other.1.steady);
        if has_twin || !is_bounded || others().any(|other| other.2.is_zero()) {
            continue;
        }
        let (mut compliance, mut lightest) = (Expr::ZERO, None);
        for &(_, Size { value, .. }, inertia) in others() {
            let square = graph.mul(value, value);
            let term = graph.div(square, inertia);
            compliance = graph.add(compliance, term);
            lightest = Some(lightest.map_or(inertia, |least| graph.min(least, inertia)));
        }
        let square = graph.mul(size.value, size.value);
        let gain = graph.div(square, compliance);
        let gain = graph.branch(Test::Positive, compliance, gain, Expr::ZERO);
        let gain = graph.branch(Test::Positive, lightest.unwrap_or(Expr::ZERO), gain, Expr::ZERO);
        inertias[j] = if inertia.is_zero() { gain } else { graph.max(inertia, gain) };
        graph.spend(before.len());
        if graph.is_exhausted() {
            return;
        }
    }
}
