//! What a controller calls.

use leastaction::control::{InverseDynamics, OutputJacobian, Outputs};
use leastaction::prelude::*;

use super::assert_close;

model! {
    /// A boom on a ball joint, which slides out.
    struct Boom {
        coord R: rotation = rot([1, 2, 0], 0.7), s = 2;
        init angular_velocity(R) = [0.4, -1, 0.3], der(s) = 0.5;
        let tip = R * [0, 0, s];
        body 1 at [0, 0, 0], rotation R, inertia [2, 3, 4];
        mass 5 at tip;
        gravity [0, 0, -10];
        dissipation der(s)^2;
        output tip, velocity = der(tip), spin = angular_velocity(R);
    }
}

#[test]
fn inverse_dynamics_is_m_a_less_f() {
    let (boom, state, accelerations) =
        (Boom::default(), Boom::default().start(), [1.0, -2.0, 3.0, 0.5]);
    let torques = boom.inverse_dynamics(0.0, &state, &accelerations);
    let [x, y, _] = state.R_omega;
    // Along the boom: m (s̈ − s (ω_x² + ω_y²)) + 2 ṡ + m g cos 0.7. About it, Euler's equation.
    let along = 5.0 * (0.5 - 2.0 * (x * x + y * y)) + 1.0 + 50.0 * 0.7_f64.cos();
    assert_close(&torques.as_slice()[2..], &[4.0 * 3.0 + (3.0 - 2.0) * x * y, along], 1e-13);
    let expected = boom.mass_matrix(0.0, &state)
        * leastaction::nalgebra::Vector4::from(accelerations)
        - boom.forcing(0.0, &state);
    assert_close(torques.as_slice(), expected.as_slice(), 1e-13);
}

#[test]
fn a_tools_jacobian_gives_its_velocity_and_angular_velocity() {
    let (boom, state) = (Boom::default(), Boom::default().start());
    let jacobian = boom.output_jacobian(0.0, &state, |outputs| {
        let (tip, spin) = (outputs.tip, outputs.spin);
        [tip[0], tip[1], tip[2], spin[0], spin[1], spin[2]]
    });
    let [x, y, z] = state.R_omega;
    let twist = jacobian * leastaction::nalgebra::Vector4::new(x, y, z, state.s_dot);
    assert_close(
        twist.as_slice(),
        &[boom.outputs(0.0, &state).velocity, [0.4, -1.0, 0.3]].concat(),
        1e-14,
    );
    assert_close(
        jacobian.fixed_view::<3, 3>(3, 0).clone_owned().as_slice(),
        state.R.to_rotation_matrix().matrix().as_slice(),
        1e-14,
    );
}

#[test]
fn none_of_them_allocates() {
    let (boom, state) = (Boom::default(), Boom::default().start());
    let evaluate = || {
        let (torques, outputs) =
            (boom.inverse_dynamics(0.0, &state, &[1.0; 4]), boom.outputs(0.0, &state));
        std::hint::black_box((
            torques,
            outputs,
            boom.output_jacobian(0.0, &state, |outputs| outputs.tip),
        ));
    };
    assert_eq!(allocation_counter::measure(evaluate).count_total, 0);
}
