//! Rigid bodies in space.

use std::f64::consts::FRAC_PI_2;

use leastaction::analysis::Linearize;
use leastaction::control::{InverseDynamics, OutputJacobian, Outputs};
use leastaction_models::{Bicycle, Quadrotor, RobotArm, Tumbler};

use super::{assert_constant, assert_near, last, run};

/// The period of ω in Landau and Lifshitz, Mechanics, §37, where L² < 2 E B.
#[test]
fn the_tumbler_is_upside_down_after_half_of_jacobis_period() {
    let tumbler = Tumbler::default();
    let [x, y, z] = tumbler.sides.map(|side| side * side / 12.0);
    let ([a, b, c], p, q) = ([y + z, z + x, x + y], tumbler.wobble, tumbler.spin);
    let (twice_energy, momentum) = (a * p * p + b * q * q, (a * p).powi(2) + (b * q).powi(2));
    let rate = (b - a) * (twice_energy * c - momentum);
    let modulus = (c - b) * (momentum - twice_energy * a) / rate;
    let mean = (0..20).fold((1.0, (1.0 - modulus).sqrt()), |(u, v): (f64, f64), _| {
        ((u + v) / 2.0, (u * v).sqrt())
    });
    let path = run(&tumbler, 2.0 * FRAC_PI_2 / mean.0 * (a * b * c / rate).sqrt());
    assert_near(last(&path, "R_omega[1]"), -q, 1e-9);
    assert_near(last(&path, "R_omega[2]"), 0.0, 1e-7);
    assert_near(last(&path, "upright"), -1.0, 1e-4);
    assert_constant(&path, "energy", 1e-11);
}

#[test]
fn the_quadrotor_comes_home_and_hovers() {
    let craft = Quadrotor::default();
    let path = run(&craft, 40.0);
    assert!(path.last().p.iter().all(|x| x.abs() < 1e-6) && path.last().R.angle() < 1e-3);
    assert_near(last(&path, "lift[0]"), craft.m * craft.g / 4.0, 1e-5);
}

#[test]
fn a_tilt_of_the_hovering_quadrotor_accelerates_it_by_g() {
    let craft = Quadrotor { tilt: 0.0, control: 0.0, ..Default::default() };
    let linear = Linearize::new(&craft).input("thrust").output("p[2]").find().unwrap();
    let at = |name: &str| linear.states().iter().position(|state| state == name).unwrap();
    assert_near(linear.a()[(at("p_dot[0]"), at("R_turn[1]"))], craft.g, 1e-12);
    assert_near(linear.a()[(at("p_dot[1]"), at("R_turn[0]"))], -craft.g, 1e-12);
    assert_near(linear.b()[(at("R_omega[0]"), 1)], 4.0 / (craft.m * craft.arm), 1e-12);
    assert_near(linear.response(&[2.0])[0][(0, 3)].re, -1.0 / (4.0 * craft.m), 1e-12);
}

#[test]
fn the_arm_is_held_level_by_the_moments_of_its_weights() {
    let (robot, rest) = (RobotArm::default(), RobotArm::default().start());
    let torques = robot.inverse_dynamics(0.0, &rest, &[0.0; 3]);
    let moments = [0.0, 2.0 * 0.2 + 1.0 * 0.55 + 0.5 * 0.7, 1.0 * 0.15 + 0.5 * 0.3];
    (0..3).for_each(|joint| assert_near(torques[joint], 9.81 * moments[joint], 1e-13));
    let held = RobotArm { motor: torques.into(), ..robot };
    assert!(held.derivative(0.0, &rest).amax() < 1e-12);

    let (tool, jacobian) =
        (robot.outputs(0.0, &rest).tool, robot.output_jacobian(0.0, &rest, |outputs| outputs.tool));
    tool.into_iter()
        .zip([0.7, -0.175, 0.68])
        .for_each(|(found, wanted)| assert_near(found, wanted, 1e-15));
    let columns = [0.175, 0.7, 0.0, 0.0, 0.0, 0.7, 0.0, 0.0, 0.3];
    jacobian.iter().zip(columns).for_each(|(&found, wanted)| assert_near(found, wanted, 1e-15));
}

/// The eigenvalues of straight running that are not zero by symmetry, by their real parts.
fn lateral_eigenvalues(speed: f64) -> Vec<[f64; 2]> {
    let linear =
        Linearize::new(&Bicycle { speed, nudge: 0.0, ..Default::default() }).find().unwrap();
    let at = ["lean", "steer", "lean_dot", "steer_dot"]
        .map(|name| linear.states().iter().position(|state| state == name).unwrap());
    let block = linear.a().select_rows(&at).select_columns(&at);
    let mut all: Vec<_> = block.complex_eigenvalues().iter().map(|z| [z.re, z.im.abs()]).collect();
    all.sort_by(|a, b| a[0].total_cmp(&b[0]));
    all
}

/// Table 2 of Meijaard et al. (2007).
#[test]
fn the_bicycle_has_the_published_weave_and_capsize_speeds() {
    let edge = |mut stable: f64, mut unstable: f64| {
        for _ in 0..50 {
            let middle = stable.midpoint(unstable);
            *(if lateral_eigenvalues(middle)[3][0] < 0.0 { &mut stable } else { &mut unstable }) =
                middle;
        }
        stable
    };
    assert_near(edge(5.0, 4.0), 4.29238253634111, 1e-11);
    assert_near(edge(5.0, 7.0), 6.02426201538837, 1e-11);
    let [castor, weave, _, capsize] = lateral_eigenvalues(5.0)[..] else {
        panic!("there are four")
    };
    let published = [-14.07838969279822, -0.77534188219585, 4.46486771378823, -0.32286642900409];
    let found = [castor[0], weave[0], weave[1], capsize[0]];
    found.into_iter().zip(published).for_each(|(found, wanted)| assert_near(found, wanted, 1e-11));
}

#[test]
fn the_bicycle_rights_itself_and_keeps_its_energy() {
    let path = run(&Bicycle::default(), 20.0);
    assert!(last(&path, "lean").abs() < 1e-3 && path.events().is_empty());
    assert_constant(&path, "energy", 1e-7);
}
