//! What must hold for every tree of links.

use super::{Model, Role, agree, times};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::fmt::Write;

#[derive(Clone, Copy, Debug)]
enum Link {
    Swinging,
    /// Its angle is measured from its parent's.
    Hinged,
    Stretching,
    Sliding,
    Spherical,
    /// A planar body.
    Rod,
    /// A body in space, hinged to its parent about a tilted axis.
    Block,
}

/// Each link, and how many links back its parent is.
type Tree = Vec<(Link, usize)>;

fn tree() -> impl Strategy<Value = Tree> {
    use Link::*;
    let of = |links: &'static [Link]| {
        let back = prop_oneof![4 => Just(0), 1 => 1..3_usize];
        prop::collection::vec((prop::sample::select(links), back), 1..8)
    };
    // Point masses in a plane have a solver of their own.
    prop_oneof![
        of(&[Swinging, Hinged, Stretching, Sliding, Spherical, Rod, Block]),
        of(&[Swinging, Swinging, Stretching])
    ]
}

/// The model with its bodies as such, or else written out as terms of L. There v·v is disguised,
/// so that it is not taken for a sum of squares.
fn source(tree: &Tree, base: &str, written_out: bool) -> String {
    let mut text = format!("param g = 2.5; let p0 = {base}; let a0 = 0; let R0 = rot_z(0.3);");
    for (i, &(link, back)) in (1_usize..).zip(tree) {
        let j = (i - 1).saturating_sub(back);
        let (coordinates, angle, offset) = match link {
            Link::Swinging | Link::Rod => ("q#", "q#", "l# * [sin(a#), -cos(a#), 0]"),
            Link::Hinged => ("q#", "a@ + q#", "l# * [sin(a#), -cos(a#), 0]"),
            Link::Stretching => ("q#, r#", "q#", "(2 + r#) * [sin(a#), -cos(a#), 0]"),
            Link::Sliding => ("q#", "a@", "q# * [cos(a#), sin(a#), 0]"),
            Link::Spherical => {
                ("q#, r#", "q#", "l# * [cos(r#) * sin(a#), -cos(r#) * cos(a#), sin(r#)]")
            }
            Link::Block => ("q#", "a@", "R# * [0, l#, 0.2]"),
        };
        let turn = if matches!(link, Link::Block) { "R@ * rot_x(0.7) * rot_z(q#)" } else { "R@" };
        let centre = if matches!(link, Link::Rod) { "p@ + d# / 2" } else { "p#" };
        let inertia = match (link, written_out) {
            (Link::Rod, false) => "body m# at c#, angle a#, inertia 0.3;",
            (Link::Rod, true) => "kinetic 0.3 * der(a#)^2 / 2;",
            (Link::Block, false) => "body m# at c#, rotation R#, inertia [[2, 0.1, 0], [0.1, 3, 0], [0, 0, 4]];",
            (Link::Block, true) => {
                "let W# = transpose(R#) * der(R#);
                 kinetic (2 * W#[2][1]^2 + 0.2 * W#[2][1] * W#[0][2] + 3 * W#[0][2]^2 + 4 * W#[1][0]^2) / 2;"
            }
            (_, false) => "mass m# at c#;",
            (_, true) => "",
        };
        let translation = if written_out {
            "let v# = der(c#); lagrangian m# * (dot(v# + [1, 2, 3], v# - [1, 2, 3]) / 2 + 7 - g * c#[1]);"
        } else {
            ""
        };
        let link = format!(
            "param m# = 1.#, l# = 0.5 + 0.#; coord {coordinates}; let a# = {angle}; let R# = {turn};
             let d# = {offset}; let p# = p@ + d#; let c# = {centre}; {inertia} {translation}"
        );
        text += &link.replace('#', &i.to_string()).replace('@', &j.to_string());
    }
    let _ = write!(
        text,
        "{} let tip = p{}; let pull = [0.3, sin(q1), 1];
         potential (norm(tip - [9, 0, 0]) - 7)^2; force pull at tip; dissipation dot(der(p1), der(p1)) / 4;
         output power = dot(pull, der(tip)) - dot(der(p1), der(p1)) / 2;",
        if written_out { "" } else { "gravity [0, -g, 0];" },
        tree.len(),
    );
    text
}

fn model(source: &str, values: &[f64]) -> Model {
    let mut model = Model::new(source);
    (model.time, model.state) = (0.4, values[..model.state.len()].to_vec());
    model
}

fn values() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(-1.2..1.2, 28)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        cases: 20,
        max_shrink_iters: 20,
        ..ProptestConfig::default()
    })]

    #[test]
    fn bodies_move_as_the_euler_lagrange_equations_say(tree in tree(), values in values()) {
        let [structured, plain] = [false, true].map(|out| model(&source(&tree, "[sin(2 * t), t^2, 0]", out), &values));
        for role in [Role::MassMatrix, Role::Forcing, Role::Momenta, Role::Energy, Role::Derivative] {
            prop_assert!(agree(&structured.run(role), &plain.run(role), 1e-10), "{role:?}");
        }
        let inertia = times(&plain.run(Role::MassMatrix), &structured.accelerations());
        prop_assert!(agree(&inertia, &plain.run(Role::Forcing), 1e-11));
    }

    #[test]
    fn power_accounts_for_the_change_in_energy(tree in tree(), values in values()) {
        let mut model = model(&source(&tree, "[0, 0, 0]", false), &values);
        let derivative = model.run(Role::Derivative);
        prop_assert!(agree(&model.rate(Role::Energy, &derivative), &model.run(Role::Outputs), 1e-6));
    }

    #[test]
    fn the_kernels_agree_with_one_another(tree in tree(), values in values(), direction in values()) {
        let mut model = model(&source(&tree, "[0, 0, 0]", false), &values);
        let (derivative, n) = (model.run(Role::Derivative), model.state.len() / 2);
        let direction = &direction[..2 * n];
        prop_assert!(agree(&model.run(Role::Series), &derivative, 1e-11));
        prop_assert!(agree(&model.run_with(Role::Response, &model.run(Role::Forcing)), &derivative[n..], 1e-11));

        let tangent = model.tangent(direction);
        prop_assert!(agree(&tangent[..2 * n], &derivative, 1e-11));
        prop_assert!(agree(&tangent[2 * n..], &model.rate(Role::Derivative, direction), 1e-6));
        if model.derived.kernel(Role::Tangent).is_some() {
            prop_assert!(agree(&model.run_with(Role::Tangent, direction), &tangent, 1e-10));
        }
        let hamilton = model.run_with(Role::Hamilton, &model.run(Role::Momenta));
        prop_assert!(agree(&hamilton[..n], &derivative[..n], 1e-11));
        prop_assert!(agree(&hamilton[n..], &model.rate(Role::Momenta, &derivative), 1e-6));
    }
}
