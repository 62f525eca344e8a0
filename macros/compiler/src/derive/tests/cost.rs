//! Operation counts, so that a regression shows in review.

use super::{Model, Role, chain, planar_chain};
use leastaction_symbolic::Recurrences;
use std::fmt::Write;

/// Kinds of tree, as the position of the i-th point.
const TREES: [(&str, &str); 9] = [
    ("with walls", "sum(k in 0..=i, l[k] * down(a[k])); potential max(p[i][0], 0)^2"),
    ("with kinetic terms", "sum(k in 0..=i, l[k] * down(a[k])); kinetic g * norm(der(p[i]))^2"),
    ("summed from the tip", "sum(k in 0..=i, l[i - k] * down(a[i - k]))"),
    ("relative angles", "sum(k in 0..=i, l[k] * down(sum(j in 0..=k, a[j])))"),
    ("stretching", "sum(k in 0..=i, b[k] * down(a[k]))"),
    (
        "spherical",
        "sum(k in 0..=i, l[k] * [sin(a[k]) * cos(b[k]), sin(a[k]) * sin(b[k]), -cos(a[k])])",
    ),
    ("one length outside", "g * sum(k in i..N, down(a[k]))"),
    ("on a shaken pivot", "[0, g * cos(t)] + sum(k in 0..=i, l[k] * down(a[k]))"),
    ("with side branches", "sum(k in 0..=i, l[k] * down(a[k])); mass 1 at p[i] + down(b[i])"),
];

fn operations(model: &Model, role: Role) -> usize {
    model.derived.kernel(role).map_or(0, |program| program.operations())
}

fn tree(n: usize, point: &str) -> String {
    let source = chain(n, point);
    if point.contains("b[") { source } else { source.replace(", b[N] = 0.5", "") }
}

#[test]
fn the_cost_of_a_tree_is_linear_in_its_links() {
    let mut table = String::new();
    for (name, point) in TREES {
        let [short, long] =
            [10, 20].map(|n| operations(&Model::new(&tree(n, point)), Role::Derivative));
        assert!(long * 10 < short * 25, "{name}: {short}, {long}");
        let _ = writeln!(table, "{name}: {} a link", (long - short) / 10);
    }
    insta::assert_snapshot!(table, @r"
    with walls: 39 a link
    with kinetic terms: 49 a link
    summed from the tip: 23 a link
    relative angles: 49 a link
    stretching: 11 a link
    spherical: 104 a link
    one length outside: 23 a link
    on a shaken pivot: 23 a link
    with side branches: 33 a link
    ");
}

#[test]
fn the_kernels_of_chains_are_short() {
    let roles = [
        Role::Hoist,
        Role::Derivative,
        Role::Series,
        Role::Tangent,
        Role::Jacobian,
        Role::JacobianProduct,
        Role::Hamilton,
    ];
    let mut table = format!("{roles:?}\n");
    for n in [1, 2, 3, 5, 10, 30] {
        let model = Model::new(&planar_chain(n));
        let _ = writeln!(table, "{n}: {:?}", roles.map(|role| operations(&model, role)));
    }
    insta::assert_snapshot!(table, @r"
    [Hoist, Derivative, Series, Tangent, Jacobian, JacobianProduct, Hamilton]
    1: [6, 3, 3, 6, 3, 0, 4]
    2: [13, 20, 20, 47, 56, 0, 23]
    3: [27, 41, 42, 115, 161, 0, 57]
    5: [54, 85, 78, 251, 518, 0, 144]
    10: [54, 213, 168, 0, 0, 385, 321]
    30: [154, 692, 528, 0, 0, 1284, 1047]
    ");
}

#[test]
fn the_taylor_recurrences_of_chains_are_short() {
    let mut table = String::new();
    for n in [1, 2, 3, 5, 10] {
        let model = Model::new(&planar_chain(n));
        let series = Recurrences::new(model.derived.kernel(Role::Series).unwrap());
        let (convolutions, rest) = (series.convolutions.len(), series.order.operations());
        let _ = writeln!(table, "{n}: {convolutions} convolutions and {rest} operations an order");
    }
    insta::assert_snapshot!(table, @r"
    1: 2 convolutions and 10 operations an order
    2: 12 convolutions and 41 operations an order
    3: 23 convolutions and 74 operations an order
    5: 45 convolutions and 140 operations an order
    10: 100 convolutions and 305 operations an order
    ");
}
