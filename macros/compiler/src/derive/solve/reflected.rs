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

/// The most earlier rows with which a row is combined.
const NEIGHBOURS: usize = 6;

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

    // A point of a linkage may have no mass. Its coordinates are lengths if the rest of the row's are.
    let relation = |graph: &mut Graph, row: &SparseRow| {
        let is_linkage = row.iter().all(|&(j, _)| lengths[j] || own[j].is_zero());
        relation(graph, row, |j| is_linkage || lengths[j])
    };
    let relations: Vec<Relation> =
        (breadth_first(rows).into_iter()).map(|i| relation(graph, &rows[i])).collect();
    let relations = with_combinations(graph, &relations);
    let pinned: BTreeSet<usize> =
        relations.iter().filter(|row| row.len() == 1).flat_map(Relation::keys).copied().collect();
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

/// The sizes of a row's entries.
///
/// Those of a rod all have its length as a factor, which does not matter. So its entries along
/// lengths get one size, as they have while it turns, and the variables are left out of all.
fn relation(graph: &mut Graph, row: &SparseRow, is_length: impl Fn(usize) -> bool) -> Relation {
    let (columns, entries): (Vec<usize>, Vec<Expr>) = row.iter().copied().unzip();
    let mut sizes = graph.sizes(&entries);
    let values: Vec<Expr> = sizes.iter().map(|size| size.value).collect();
    let lengths: Vec<usize> = (0..row.len()).filter(|&at| is_length(columns[at])).collect();
    if !lengths.is_empty() && values.iter().all(|&value| graph.level(value) > Level::Parameter) {
        let mut fixed = graph.rewrite(&values, |graph, x, _| {
            let is_variable = graph.node(x).kind.arity() == 0 && graph.level(x) > Level::Parameter;
            is_variable.then_some(Expr::ZERO)
        });
        let common = graph.sum(lengths.iter().map(|&at| fixed[at]));
        let common = if lengths.len() == row.len() { Expr::ONE } else { common };
        lengths.iter().for_each(|&at| fixed[at] = common);
        let is_usable = |x: &Expr| graph.constant_value(*x).is_none_or(f64::is_normal);
        if fixed.iter().all(is_usable) {
            sizes = fixed.into_iter().map(|value| Size { value, steady: true }).collect();
        }
    }
    columns.into_iter().zip(sizes).collect()
}

/// Each row, followed by what it gives with one or two earlier rows that close a loop with it. Two
/// rods hold a light knee in a plane, though neither does so alone.
fn with_combinations(graph: &mut Graph, rows: &[Relation]) -> Vec<Relation> {
    let mut all = Vec::new();
    for (i, row) in rows.iter().enumerate() {
        let meets = |a: &Relation, b: &Relation| a.keys().any(|j| b.contains_key(j));
        let earlier = rows[..i].iter().rev().filter(|other| meets(row, other));
        let earlier: Vec<&Relation> = earlier.take(NEIGHBOURS).collect();
        let mut groups: Vec<Vec<&Relation>> = earlier.iter().map(|&a| vec![row, a]).collect();
        for (at, &a) in earlier.iter().enumerate() {
            groups.extend(earlier[..at].iter().filter(|b| meets(a, b)).map(|&b| vec![row, a, b]));
        }
        let mut found = vec![row.clone()];
        for group in &groups {
            for columns in eliminations(group) {
                if found.iter().map(Relation::len).sum::<usize>() < ENTRIES {
                    found.push(combine(graph, group, &columns));
                }
            }
        }
        all.append(&mut found);
    }
    all
}

/// The ways to choose one coordinate fewer than there are rows, from those that they share. There
/// are none unless the rows close a loop, in which each shares at least two.
fn eliminations(rows: &[&Relation]) -> Vec<Vec<usize>> {
    let is_shared = |j: &&usize| rows.iter().filter(|row| row.contains_key(j)).count() > 1;
    if rows.iter().any(|row| row.keys().filter(is_shared).count() < 2) {
        return Vec::new();
    }
    let shared: BTreeSet<usize> =
        rows.iter().flat_map(|row| row.keys()).filter(is_shared).copied().collect();
    let choices = |&j: &usize| match rows.len() {
        2 => vec![vec![j]],
        _ => shared.range(j + 1..).map(|&k| vec![j, k]).collect(),
    };
    shared.iter().take(ENTRIES).flat_map(choices).collect()
}

/// The combination of rows that has no entry in these columns. By Cramer's rule, its entry in
/// another column is the determinant of that column and these.
fn combine(graph: &mut Graph, rows: &[&Relation], columns: &[usize]) -> Relation {
    let others: BTreeSet<usize> = rows.iter().flat_map(|row| row.keys()).copied().collect();
    let entry = |j: usize| (j, permanent(graph, rows, &[&[j], columns].concat()));
    let entries = others.into_iter().filter(|j| !columns.contains(j)).map(entry);
    entries.filter(|entry| !entry.1.value.is_zero()).collect()
}

/// The size of a determinant: the sum of its terms, without their signs.
fn permanent(graph: &mut Graph, rows: &[&Relation], columns: &[usize]) -> Size {
    let Some((first, rest)) = columns.split_first() else { return Size::ONE };
    let mut sum = Size::ZERO;
    for (i, row) in rows.iter().enumerate() {
        if let Some(entry) = row.get(first) {
            let minor = permanent(graph, &[&rows[..i], &rows[i + 1..]].concat(), rest);
            let term = entry.times(graph, minor);
            sum = sum.plus(graph, term);
        }
    }
    sum
}

/// Raises the inertia of each coordinate of a relation to what the others reflect on it. Those
/// that are `pinned` by a relation of their own cannot give way, so they add nothing to the sum,
/// unless all are pinned.
fn reflect(
    graph: &mut Graph,
    relation: &Relation,
    pinned: &BTreeSet<usize>,
    own: &[Expr],
    inertias: &mut [Expr],
) {
    let before: Vec<(usize, Size, Expr)> =
        relation.iter().map(|(&j, &size)| (j, size, inertias[j])).collect();
    let all_pinned = relation.keys().all(|k| pinned.contains(k));
    for &(j, size, inertia) in &before {
        let counts = |k: usize| k != j && (all_pinned || !pinned.contains(&k));
        let others = || before.iter().filter(|other| counts(other.0));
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
