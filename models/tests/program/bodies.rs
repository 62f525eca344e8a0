//! Rotations, parts and `linearize` on the command line.

use crate::launch::{Folder, assert_near, numbers};

#[test]
fn an_attitude_is_set_by_turns_a_matrix_or_a_quaternion() {
    // A third of a turn about the diagonal takes x to y, y to z and z to x.
    for value in [
        "rot([2,2,2],120deg)",
        "rot_z(90deg)*rot_x(pi/2)",
        "[[0,0,1],[1,0,0],[0,1,0]]",
        "[3,3,3,3]",
    ] {
        let state = numbers(&Folder::new().json(&format!("eval tumbler --set R={value}"))["state"]);
        assert_near(&state, &[0.5, 0.5, 0.5, 0.5, 6.0, 0.0, 0.05], 1e-14);
    }
}

#[test]
fn what_is_no_attitude_is_refused() {
    for (flag, says) in [
        ("--set R=1", "it is a rotation"),
        ("--set R=[0,0,0,0]", "no rotation"),
        ("--set R=[[1,0,0],[0,1,0],[0,0,-1]]", "right-handed"),
        ("--set R=rot([0,0,0],1)", "no direction"),
        ("--set R=rot_w(1)", "rot_x("),
        ("--set spin=rot_x(1)", "not a rotation"),
        ("--vary spin=uniform()", "not a rotation"),
    ] {
        Folder::new().fails(2, &format!("ensemble tumbler --until 1 {flag}"), &[says]);
    }
    Folder::new().fails(2, "sweep tumbler --over R=0..1 --until 1 --report upright", &["rotation"]);
}

#[test]
fn the_hovering_quadrotor_is_a_double_integrator() {
    let folder = Folder::new();
    let command = "linearize quadrotor --set tilt=0 --set control=0 --input thrust[0] --output p[2] --band 2..20";
    let linear = folder.json(&format!("{command} --out response.csv --plot bode.svg"));
    assert_near(&numbers(&linear["B"][8]), &[1.0 / 0.8], 1e-14);
    let table = String::from_utf8(folder.read("response.csv")).unwrap();
    let first: Vec<f64> =
        table.lines().nth(1).unwrap().split(',').map(|cell| cell.parse().unwrap()).collect();
    assert_near(&first, &[2.0, 1.0 / (0.8 * 4.0), -std::f64::consts::PI], 1e-13);
    assert!(String::from_utf8(folder.read("bode.svg")).unwrap().contains("p[2]/thrust[0]"));
    folder.fails(2, "linearize quadrotor --plot bode.png", &["--input"]);
}

#[test]
fn a_robots_joints_are_set_and_reported_by_their_dotted_names() {
    let report =
        Folder::new().json("eval robot-arm --set arm.shoulder=90deg --set arm.elbow=-90deg");
    let tool =
        ["tool[0]", "tool[1]", "tool[2]"].map(|name| report["outputs"][name].as_f64().unwrap());
    assert_near(&tool, &[0.3, -0.175, 1.08], 1e-14);
}
