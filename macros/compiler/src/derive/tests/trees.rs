//! Trees of hinges and slides, against the Euler–Lagrange equations of the same bodies.

use super::{Model, Role, agree, times};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::fmt::Write;

/// Each joint, as the turn and the travel that its coordinate gives.
const JOINTS: [(&str, &str); 9] = [
    ("rot_z(q#)", "[0, 0, 0]"),
    ("rot_y(-q#)", "[0, 0, 0]"),
    ("rot_x(0.3 + 2 * q#)", "[0, 0, 0]"),
    ("rot_x(0.4) * rot_y(1.1) * rot_z(q#) * rot_x(-0.2)", "[0, 0, 0]"),
    ("(I + sin(q#) * K + (1 - cos(q#)) * K * K)", "[0, 0, 0]"),
    ("rot_x(tilt) * rot_z(q#)", "[0, 0, 0]"),
    ("rot_x(90 * deg) * rot_z(q#)", "[0, 0, 0]"),
    ("I", "L * [0, 0, q#]"),
    ("rot_y(0.6)", "L * (q# + 1) * [0.2, -0.5, 1]"),
];

const OFFSETS: [&str; 4] = ["[0, 0, 0]", "[0, 0, 0.4]", "[0.3, -0.1, 0.2]", "[reach, 0, 0.1]"];

/// For each link: its joint, its offset, and how many links back its parent is.
type Robot = Vec<(usize, usize, usize)>;

fn robot() -> impl Strategy<Value = Robot> {
    let back = prop_oneof![5 => Just(0), 1 => 1..3_usize];
    prop::collection::vec((0..JOINTS.len(), 0..OFFSETS.len(), back), 3..8)
}

/// The robot as bodies, or with their energies as terms of L. `L` is its size.
fn source(robot: &Robot, size: f64, written_out: bool) -> String {
    let mut text = format!(
        "param tilt = 0.8, reach = 0.25, m = 2; const L = {size:e};
         let I = rot_z(0); let K = [[0, -2, 2], [2, 0, -1], [-2, 1, 0]] / 3;
         let J = L^2 * [[0.5, 0.1, 0], [0.1, 0.6, -0.05], [0, -0.05, 0.7]];
         let g = L * [0.5, 0, -3]; let R0 = rot_y(0.2); let p0 = L * [1, 0, 0];"
    );
    for (i, &(joint, offset, back)) in (1_usize..).zip(robot) {
        let ((turn, travel), offset) = (JOINTS[joint], OFFSETS[offset]);
        let body = if written_out {
            "let W# = transpose(R#) * der(R#); let w# = [W#[2][1], W#[0][2], W#[1][0]]; let v# = der(c#);
             lagrangian m * (dot(v# + g, v# - g) / 2 + dot(g, c#)) + dot(w#, J * w#) / 2;"
        } else {
            "body m at c#, rotation R#, inertia J;"
        };
        let link = format!(
            "coord q#; let R# = R@ * {turn}; let p# = p@ + R@ * (L * {offset} + {travel});
             let c# = p# + L * R# * [0.1, 0.0#, -0.2]; {body}"
        );
        text += &link
            .replace('#', &i.to_string())
            .replace('@', &(i - 1).saturating_sub(back).to_string());
    }
    let gravity = if written_out { "" } else { "gravity g;" };
    let _ = write!(
        text,
        "{gravity} kinetic 0.3 * L^2 * der(q2)^2; force L * [1, 2, cos(t)] at p{};
         dissipation L^2 * der(q1)^2;",
        robot.len()
    );
    text
}

/// With its parameters away from their defaults, at which alone the tree must not be right.
fn model(source: &str, values: &[f64]) -> Model {
    let mut model = Model::new(source);
    model.held[..3].copy_from_slice(&[-0.5, 0.7, 1.3]);
    model.state = values[..model.state.len()].to_vec();
    model
}

fn is_tree(model: &Model) -> bool {
    model.derived.written.tree.is_some()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        cases: 16,
        max_shrink_iters: 20,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_robot_of_any_size_is_found_and_moves_as_lagrange_says(
        robot in robot(),
        decades in -9..=11,
        values in prop::collection::vec(-2.0..2.0, 28),
    ) {
        let size = 10_f64.powi(decades);
        let mut tree = model(&source(&robot, size, false), &values);
        prop_assert!(is_tree(&tree));
        let plain = model(&source(&robot, 1.0, true), &values);
        for role in [Role::MassMatrix, Role::Forcing, Role::Momenta] {
            let found = Vec::from_iter(tree.run(role).iter().map(|value| value / (size * size)));
            prop_assert!(agree(&found, &plain.run(role), 1e-12), "{role:?}");
        }
        prop_assert!(agree(&tree.run(Role::Derivative), &plain.run(Role::Derivative), 1e-11));
        let direction = &values[28 - tree.state.len()..];
        let tangent = tree.tangent(direction);
        prop_assert!(agree(&tangent[direction.len()..], &tree.rate(Role::Derivative, direction), 1e-7));
    }
}

/// A serial arm whose links are alike.
fn arm(links: usize, turn: &str, offset: &str) -> String {
    let mut text = format!(
        "param p = 0; coord q[{links}] = 0.4; let R0 = rot_z(0); let p0 = [0, 0, 0]; gravity [0, 0, -9.81];"
    );
    for i in 0..links {
        let link = format!(
            "let R# = R@ * {turn}; let p# = p@ + R@ * {offset};
             body 1 at p# + R# * [0.1, 0.02, 0.03], rotation R#, inertia [2, 3, 4];"
        );
        text += &link.replace('#', &(i + 1).to_string()).replace('@', &i.to_string());
    }
    text
}

#[test]
fn what_only_looks_like_a_tree_is_not_taken_for_one() {
    assert!(is_tree(&Model::new(&arm(4, "rot_x(1) * rot_z(q[@])", "[0.3, 0, 0.1]"))));
    for (turn, offset) in [
        ("rot_x(1) * rot_z(q[@] + 1e-9 * q[@]^2)", "[0.3, 0, 0.1]"),
        ("rot_x(1) * rot_z(q[@] + p * sin(q[@]))", "[0.3, 0, 0.1]"),
        ("rot_x(1) * rot_z(q[@])", "[0.3, 0, 0.1 + 1e-7 * q[@]]"),
        ("rot_x(1) * rot_z(q[@])", "[0.3, 0, 0.1 + max(q[@] - 50, 0)]"),
        ("rot_x(1 + p * t) * rot_z(q[@])", "[0.3, 0, 0.1]"),
        ("rot_x(1) * rot_z(q[@])", "[0.3, p * q[0], 0.1]"),
    ] {
        assert!(!is_tree(&Model::new(&arm(4, turn, offset))), "{turn} at {offset}");
    }
}

#[test]
fn a_link_costs_the_same_in_an_arm_of_any_length() {
    let operations = |links, roles: &[Role]| {
        let model = Model::new(&arm(links, "rot_x(90 * deg) * rot_z(q[@])", "[0.3, 0, 0.1]"));
        Vec::from_iter(roles.iter().map(|&role| model.derived.kernel(role).unwrap().operations()))
    };
    let roles = [Role::Derivative, Role::Forcing, Role::JacobianProduct];
    let [short, long] = [8, 16].map(|links| operations(links, &roles));
    let each = Vec::from_iter(short.iter().zip(long).map(|(short, long)| (long - short) / 8));
    insta::assert_snapshot!(format!("{roles:?}: {each:?}"), @"[Derivative, Forcing, JacobianProduct]: [200, 71, 169]");
}

#[test]
fn the_triangle_of_a_large_mass_matrix_gives_the_momenta() {
    let mut model = Model::new(&arm(56, "rot_x(1) * rot_z(2 * q[@])", "[0.3, 0, 0.1]"));
    let n = model.state.len() / 2;
    model.state = (0..2 * n).map(|i| (i as f64).sin()).collect();
    let mut mass = vec![0.0; n * n];
    for j in 0..n {
        let unit = Vec::from_iter((0..n).map(|i| f64::from(i == j)));
        let column = model.product([Role::MassCoefficients, Role::MassProduct], 0, &unit);
        (0..=j).for_each(|i| (mass[i * n + j], mass[j * n + i]) = (column[i], column[i]));
    }
    assert!(agree(&times(&mass, &model.state[n..]), &model.run(Role::Momenta), 1e-12));
}
