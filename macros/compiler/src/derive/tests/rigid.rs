//! Which rotations and inertias are refused, doubted and accepted.

use super::{Model, Role};

const QUATERNION: &str = "let R = [[1 - 2*(y^2 + z^2), 2*(x*y - z*w), 2*(x*z + y*w)],
    [2*(x*y + z*w), 1 - 2*(x^2 + z^2), 2*(y*z - x*w)], [2*(x*z - y*w), 2*(y*z + x*w), 1 - 2*(x^2 + y^2)]];
    body 1 at [0, 0, 0], rotation R, inertia [2, 3, 4];";

fn body(rotation: &str, inertia: &str) -> String {
    format!(
        "param p = 1; coord a, b; kinetic 9 * (der(a)^2 + der(b)^2);
         body 1 at [0, 0, 0], rotation {rotation}, inertia {inertia};"
    )
}

fn refusal(body: &str) -> String {
    Model::try_new(body).err().map_or(String::new(), |mistakes| mistakes.concat())
}

#[test]
fn a_matrix_that_is_no_rotation_is_refused() {
    for (rotation, reason) in [
        ("[[cos(a), 0, sin(a)], [0, 1, 0], [sin(a), 0, cos(a)]]", "not perpendicular"),
        ("rot_z(a) * [[1, 0, 0], [0, 1, 0], [0, 0, -p]]", "reflection"),
        ("2 * rot_z(a)", "length 1"),
        ("rot_z(a) + rot_x(b)", "not a rotation"),
    ] {
        assert!(refusal(&body(rotation, "[1, 1, 1]")).contains(reason), "{rotation}");
    }
    let lopsided = body("rot_z(a)", "1e-30 * [[2, p, 0], [-p, 2, 0], [0, 0, 2]]");
    assert!(refusal(&lopsided).contains("symmetric"));
    assert_eq!(
        refusal(&body("rot_x(a) * [[0.87, -0.5, 0], [0.5, 0.87, 0], [0, 0, 1]]", "[1, 1, 1]")),
        ""
    );
}

#[test]
fn a_quaternion_may_be_kept_by_a_constraint_or_by_its_equations() {
    let kept = format!("coord w = 1, x, y, z; constraint w^2 + x^2 + y^2 + z^2 = 1; {QUATERNION}");
    assert_eq!(refusal(&kept), "");
    assert!(refusal(&kept.replace("x*y - z*w", "x*y + z*w")).contains("not a rotation"));
    let driven = format!(
        "coord s; mass 1 at [s]; state w = 1, z; const x = 0; const y = 0; der(w) = -z; der(z) = w; {QUATERNION}"
    );
    assert_eq!(Model::new(&driven).run(Role::Requirements), [1.0]);
}

#[test]
fn what_parameters_could_spoil_is_required() {
    let mut model = Model::new(&body(
        "[[cos(a), -p * sin(a), 0], [sin(a), cos(a), 0], [0, 0, 1]]",
        "[[2, p, 0], [1, 2, 0], [0, 0, 2]]",
    ));
    assert_eq!(model.run(Role::Requirements), [1.0, 1.0]);
    model.held[0] = -1.0;
    assert_eq!(model.run(Role::Requirements), [0.0, 0.0]);
    let safe = Model::new(&body("rot_x(p) * rot_z(a)", "[p, p, p]"));
    assert!(safe.derived.kernel(Role::Requirements).is_none());
}

#[test]
fn an_impossible_inertia_is_a_warning() {
    let warns = |body: &str| {
        let source = format!("leastaction; struct Sample {{ {body} }}");
        crate::expand(source.parse().unwrap()).to_string().contains("no body has the inertia")
    };
    let tumbling = |inertia| warns(&body("rot_z(a) * rot_x(b)", inertia));
    assert!(tumbling("[1, 1, 3 * p]") && tumbling("1e-20 * [1, -1, 1]"));
    assert!(tumbling("[[2, 1.5, 0], [1.5, 2, 0], [0, 0, 2]]"));
    assert!(
        !tumbling("[2, 3, 1]") && !tumbling("[0.3333, 0.3333, 0.6667]") && !tumbling("[0, 1, 1]")
    );
    assert!(!warns(&body("rot_x(0.3) * rot_z(a + b)", "[0, 0, 1]")));
    let plate = "coord a; body 9 at [0, 0], angle a, inertia 9;";
    assert!(warns(&format!("{plate} body 1 at [0, 0], angle a, inertia -1;")));
    assert!(!warns(&format!("{plate} body -1 at [0, 0], angle a, inertia -1;")));
}
