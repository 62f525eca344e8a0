//! A quadruped from a URDF file drops onto a rough floor while it moves forward.

use std::error::Error;
use std::fs;

use leastaction::prelude::*;

const TRUNK: f64 = 8.0;
const THIGH: f64 = 0.6;
const SHANK: f64 = 0.3;
const LEGS: [(&str, f64, f64); 4] =
    [("fl", 0.25, 0.15), ("fr", 0.25, -0.15), ("hl", -0.25, 0.15), ("hr", -0.25, -0.15)];

const MODEL: &str = r#"
param stiffness = 60, mu = 0.8;
use robot = urdf("quadruped.urdf");
gravity [0, 0, -9.81];
init robot.base = [0, 0, 0.45], der(robot.base[0]) = 0.5;
init robot.base_rotation = rot_x(0.05);

part Leg(hip, knee, foot, k, mu) {
    init hip = 0.5, knee = -1;
    potential k * ((hip - 0.5)^2 + (knee + 1)^2) / 2;
    contact floor: foot[2] >= 0, restitution 0, friction mu, slip der([foot[0], foot[1]]);
    output load = reaction(floor), height = foot[2];
}
use fl = Leg(robot.fl_hip, robot.fl_knee, robot.fl_foot.position, stiffness, mu);
use fr = Leg(robot.fr_hip, robot.fr_knee, robot.fr_foot.position, stiffness, mu);
use hl = Leg(robot.hl_hip, robot.hl_knee, robot.hl_foot.position, stiffness, mu);
use hr = Leg(robot.hr_hip, robot.hr_knee, robot.hr_foot.position, stiffness, mu);
"#;

fn link(name: &str, mass: f64, below: f64, [ixx, iyy, izz]: [f64; 3]) -> String {
    format!(
        r#"<link name="{name}"><inertial><origin xyz="0 0 -{below}"/><mass value="{mass}"/>
           <inertia ixx="{ixx}" iyy="{iyy}" izz="{izz}" ixy="0" ixz="0" iyz="0"/></inertial></link>"#
    )
}

fn joint(name: &str, kind: &str, [parent, child]: [&str; 2], origin: &str) -> String {
    let hinge =
        if kind == "continuous" { r#"<axis xyz="0 1 0"/><dynamics damping="2"/>"# } else { "" };
    format!(
        r#"<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>
           <origin xyz="{origin}"/>{hinge}</joint>"#
    )
}

fn urdf() -> String {
    let mut text = String::from(r#"<robot name="quadruped"><link name="world"/>"#);
    text += &link("trunk", TRUNK, 0.0, [0.08, 0.25, 0.3]);
    text += &joint("base", "floating", ["world", "trunk"], "0 0 0");
    for (leg, x, y) in LEGS {
        let [thigh, shank, foot, hip, knee, ankle] =
            ["thigh", "shank", "foot", "hip", "knee", "ankle"].map(|part| format!("{leg}_{part}"));
        text += &link(&thigh, THIGH, 0.1, [0.002, 0.002, 0.0002]);
        text += &link(&shank, SHANK, 0.1, [0.001, 0.001, 0.0001]);
        text += &format!(r#"<link name="{foot}"/>"#);
        text += &joint(&hip, "continuous", ["trunk", &thigh], &format!("{x} {y} 0"));
        text += &joint(&knee, "continuous", [&thigh, &shank], "0 0 -0.2");
        text += &joint(&ankle, "fixed", [&shank, &foot], "0 0 -0.2");
    }
    text + "</robot>"
}

fn lands(friction: f64) -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("quadruped.urdf"), urdf())?;
    fs::write(folder.path().join("landing.model"), MODEL)?;
    let mut robot = AnyModel::from_file(folder.path().join("landing.model"))?;
    robot.set("mu", friction)?;
    let path = Simulation::new(&robot).method(Dop853::new(1e-5)).every(0.01).until(2.5)?;

    // It falls freely, with its springs slack, until the feet on its lower side touch.
    let drop = 0.45 - 0.4 * 0.5_f64.cos() * 0.05_f64.cos() - 0.15 * 0.05_f64.sin();
    let touch = &path.events()[0];
    assert!(["fr.floor", "hr.floor"].contains(&touch.name()));
    assert!((touch.time() - (2.0 * drop / 9.81).sqrt()).abs() < 1e-6);

    // Nothing drives it, and the floor only pushes.
    let energy = path.series("energy")?;
    assert!(energy.windows(2).all(|pair| pair[1] < pair[0] + 1e-4));
    let mut borne = 0.0;
    for (leg, ..) in LEGS {
        let loads = path.series(&format!("{leg}.load"))?;
        assert!(loads.iter().all(|&load| load > -1e-6));
        assert!(path.series(&format!("{leg}.height"))?.iter().all(|&height| height > -1e-5));
        borne += loads[loads.len() - 1];
    }

    // In the end it stands.
    let weight = 9.81 * (TRUNK + 4.0 * (THIGH + SHANK));
    assert!((borne / weight - 1.0).abs() < 1e-3, "{borne} of {weight}");
    Ok(())
}

#[test]
fn it_skids_to_a_stand_on_a_smooth_floor() -> Result<(), Box<dyn Error>> {
    lands(0.4)
}

/// With this much friction its legs come to the edge of Painlevé's paradox.
#[test]
fn it_comes_to_a_stand_on_a_very_rough_floor() -> Result<(), Box<dyn Error>> {
    lands(1.2)
}
