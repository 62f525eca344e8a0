use std::f64::consts::PI;

use leastaction_models::{Chain3, Chain5, Chain5State, Chain10, DoublePendulum, InvertedPendulum};

use crate::{assert_constant, assert_near, run};

#[test]
fn the_inverted_pendulum_ends_hanging_with_the_stated_damping() {
    let model = InvertedPendulum::default();
    let mut end = run(&model, 60.0).last();
    assert_near(end.theta, PI, 1e-6);
    end.theta = PI;
    let jacobian = model.jacobian(0.0, &end);
    assert_near(-jacobian[(1, 1)] / (2.0 * (-jacobian[(1, 0)]).sqrt()), 0.0677, 5e-5);
}

#[test]
fn the_double_pendulum_has_the_textbook_mass_matrix() {
    let model = DoublePendulum { m1: 2.0, m2: 3.0, l1: 0.5, l2: 2.0, g: 9.81 };
    let mass = model.mass_matrix(0.0, &model.start());
    for (found, expected) in mass.iter().zip([1.25, -1.5, -1.5, 12.0]) {
        assert_near(*found, expected, 1e-14);
    }
}

#[test]
fn three_masses_fall_from_the_horizontal() {
    let end = run(&Chain3::default(), 1.0).last();
    for (found, expected) in end.theta.into_iter().zip([-0.142093, -0.163983, -0.860192]) {
        assert_near(found, expected, 5e-7);
    }
}

#[test]
fn squared_frequencies_are_the_roots_of_a_laguerre_polynomial() {
    // From NumPy's `lagroots`.
    let roots = [0.263560319718, 1.413403059107, 3.596425771041, 7.085810005859, 12.640800844276];
    let hanging = Chain5State { theta: [0.0; 5], theta_dot: [0.0; 5] };
    let jacobian = Chain5 { g: 1.0, ..Chain5::default() }.jacobian(0.0, &hanging);
    let stiffness = -jacobian.fixed_view::<5, 5>(5, 0);
    let mut squares: Vec<f64> = stiffness.eigenvalues().unwrap().iter().copied().collect();
    squares.sort_by(f64::total_cmp);
    squares.into_iter().zip(roots).for_each(|(found, root)| assert_near(found, root, 1e-10));
}

#[test]
fn ten_masses_keep_their_energy() {
    assert_constant(&run(&Chain10::default(), 3.0), "energy", 1e-7);
}
