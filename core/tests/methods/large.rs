//! Models whose kernels are cut into sections, and whose Jacobians are found by columns on lanes.

use leastaction::analysis::Sensitivity;
use leastaction::prelude::*;

use crate::{assert_near, lanes, worst};

model! {
    /// A trunk of two joints with two limbs of three, the last of which slides.
    struct Forked {
        param m = 1.5, kick = 0;
        coord waist[2] = 0.3, limb[2][3] = 0.2;
        init der(waist[0]) = kick;
        let trunk = rot_z(waist[0]) * rot_x(waist[1]);
        body 4 at trunk * [0, 0.05, -0.3], rotation trunk, inertia [0.3, 0.4, 0.2];
        for i in 0..2 {
            let shoulder = trunk * [0.4 * i - 0.2, 0, -0.5];
            let upper = trunk * rot_z(0.3) * rot_y(limb[i][0]);
            let lower = upper * rot_x(limb[i][1]);
            let elbow = shoulder + upper * [0, 0.02, -0.3];
            body m at (shoulder + elbow) / 2, rotation upper, inertia [0.03, 0.04, 0.02];
            body 1 at elbow + lower * [0.01, 0, -0.1], rotation lower, inertia [0.03, 0.04, 0.02];
            mass 0.5 at elbow + lower * [0, 0, -limb[i][2]];
            potential 100 * (limb[i][2] - 0.2)^2;
        }
        gravity [0, 0, -9.81];
    }
}

fn moving() -> ForkedState {
    ForkedState {
        waist_dot: [0.7, -0.4],
        limb_dot: [[1.0, -2.0, 0.3], [0.5, 0.8, -0.2]],
        ..Forked::default().start()
    }
}

#[test]
fn the_matrices_agree_with_the_derivative() {
    let (model, state) = (Forked::default(), moving());
    let (rates, jacobian) = (model.derivative(0.0, &state), model.jacobian(0.0, &state));
    let residual = model.mass_matrix(0.0, &state) * rates.rows(8, 8) - model.forcing(0.0, &state);
    assert_near(residual.amax(), 0.0, 1e-13, "M a − f");
    let mut values = [0.0; 16];
    leastaction::State::write_values(&state, &mut values);
    for j in 0..16 {
        let [less, more] = [-1e-6, 1e-6].map(|change| {
            let mut moved = values;
            moved[j] += change;
            model.derivative(0.0, &leastaction::State::from_values(&moved))
        });
        assert_near((jacobian.column(j) - (more - less) / 2e-6).amax(), 0.0, 1e-6, j);
    }
}

#[test]
fn the_equations_allocate_nothing_after_their_first_use() {
    let (model, state) = (Forked::default(), moving());
    let evaluate = || {
        std::hint::black_box((model.derivative(0.0, &state), model.jacobian(0.0, &state)));
        std::hint::black_box((model.mass_matrix(0.0, &state), model.forcing(0.0, &state)));
    };
    evaluate();
    assert_eq!(allocation_counter::measure(evaluate).count_total, 0);
}

#[test]
fn explicit_and_implicit_methods_keep_the_energy_on_lanes_as_alone() {
    for method in [Dop853::new(1e-10), Radau::new(1e-10)] {
        let model = Forked { kick: 2.0, ..Forked::default() };
        let path = Simulation::new(&model).method(method).every(0.1).until(2.0).unwrap();
        let energy = path.series("energy").unwrap();
        assert_near(worst(energy.iter().map(|each| each - energy[0])), 0.0, 1e-7, method);
        lanes::check(&model, "kick", [0.0, 3.0], method, 0.2);
    }
}

#[test]
fn sensitivities_are_those_of_neighbouring_runs() {
    let model = AnyModel::new(&Forked::default());
    for (input, value) in [("waist[1]", 0.3), ("m", 1.5)] {
        let found = Sensitivity::new(&model).by(input).until(0.5).unwrap();
        let [less, more] = [-1e-5, 1e-5].map(|change| {
            let mut moved = model.clone();
            moved.set(input, value + change).unwrap();
            let path = Simulation::new(&moved).method(Dop853::new(1e-13)).until(0.5).unwrap();
            *path.series("limb[1][1]").unwrap().last().unwrap()
        });
        assert_near(
            found.derivative("limb[1][1]", input).unwrap(),
            (more - less) / 2e-5,
            1e-6,
            input,
        );
    }
}

#[test]
fn what_is_interpreted_is_named() {
    assert_eq!(AnyModel::new(&Forked::default()).interpreted(), ["Taylor series"]);
    assert!(AnyModel::new(&crate::models::DoublePendulum::default()).interpreted().is_empty());
}
