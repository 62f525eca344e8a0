//! What the contract allows and the language cannot yet declare, with kernels written by hand.

use std::sync::Arc;

use leastaction_runtime::{ConstraintRow, Description};

use crate::model::constraint::contact;
use crate::model::definition::Parts;
use crate::model::kernel::Custom;
use crate::model::{Declaration, EventRule, Inputs, Kernel, Point, Role, Trigger};
use crate::number::Dual;
use crate::{AnyModel, Dop853, Rk4, SemiImplicitEuler, Simulation};

type Formula = fn(&Inputs<'_, f64>) -> Vec<f64>;

struct ByHand(usize, Formula);

impl Custom for ByHand {
    fn outputs(&self) -> usize {
        self.0
    }

    fn scalar(&self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
        outputs[..self.0].copy_from_slice(&self.1(inputs));
    }

    fn duals(&self, _: &Inputs<'_, Dual>, _: &mut [Dual]) {
        unreachable!("these tests take no derivatives");
    }
}

fn model(description: Description, kernels: &[(Role, usize, Formula)]) -> AnyModel {
    let (nq, nv) = (description.nq, description.nv);
    let positions = Declaration { name: "q".into(), shape: vec![nq].into(), ..Default::default() };
    let description = Description { coordinates: vec![positions].into(), ..description };
    let mut parts = Parts::new(&description, false);
    parts.series.truncate(nq + nv);
    for &(role, outputs, formula) in kernels {
        parts.insert(role, Kernel::Custom(Arc::new(ByHand(outputs, formula))));
    }
    AnyModel::with_defaults(parts.into())
}

/// N(q) v for two angles that are each held as a cosine and a sine.
fn turning(q: &[f64], v: &[f64]) -> Vec<f64> {
    vec![-q[1] * v[0], q[0] * v[0], -q[3] * v[1], q[2] * v[1]]
}

/// The cosine of the angle between them.
fn alignment(q: &[f64]) -> f64 {
    q[0] * q[2] + q[1] * q[3]
}

/// A unit pendulum from the horizontal, locked to a flywheel of the same inertia.
fn pendulum_with_flywheel() -> AnyModel {
    let lock = ConstraintRow { label: "lock".into(), positional: true };
    model(
        Description { nq: 4, nv: 2, constraints: vec![lock].into(), ..Default::default() },
        &[
            // They start a little out of line, for assembly to put right.
            (Role::Start, 6, |_| vec![1e-5, 1.0, -1e-5, 1.0, 0.0, 0.0]),
            (Role::Kinematics, 4, |at| turning(at.state, at.argument)),
            (Role::Derivative, 6, |at| {
                [turning(at.state, &at.state[4..]), vec![-at.state[1] / 2.0; 2]].concat()
            }),
            (Role::Residuals, 2, |&Inputs { state: x, .. }| {
                vec![x[1] * x[2] - x[0] * x[3], alignment(x) * (x[4] - x[5])]
            }),
            (Role::ConstraintMatrix, 2, |at| vec![alignment(at.state), -alignment(at.state)]),
            (Role::Response, 2, |at| {
                let mean = (at.argument[0] + at.argument[1]) / 2.0;
                let half = at.argument[2] / alignment(at.state) / 2.0;
                vec![mean + half, mean - half]
            }),
        ],
    )
}

#[test]
fn positions_may_outnumber_velocities() {
    // ω² = 1/2, so a quarter of the period is √2 K(1/2), and the speed at the bottom is 1.
    let quarter = 2_f64.sqrt() * 1.854_074_677_301_372;
    let methods =
        [(Dop853::new(1e-10), 1e-8), (Rk4::new(0.01), 1e-8), (SemiImplicitEuler::new(1e-3), 3e-3)];
    for (method, within) in methods {
        let run = Simulation::new(&pendulum_with_flywheel()).method(method).project(true);
        let end = run.until(quarter).unwrap().last();
        let errors = [end[0] - 1.0, end[1], end[4] + 1.0, end[5] + 1.0];
        assert!(errors.iter().all(|error| error.abs() < within), "{method:?}: {end:?}");
        assert!((end[1] * end[2] - end[0] * end[3]).abs() < 1e-14, "{method:?}: {end:?}");
    }
}

#[test]
fn a_contact_with_two_rows_holds_in_both_directions() {
    let floor = EventRule {
        label: "floor".into(),
        trigger: Trigger::Contact,
        writes: Vec::new().into(),
        stops: false,
    };
    // A mass of 2 under the force (1, −6), on a floor to which it sticks.
    let block = model(
        Description { nq: 2, nv: 2, events: vec![floor].into(), ..Default::default() },
        &[
            (Role::Derivative, 4, |&Inputs { state: x, driven: force, .. }| {
                vec![x[2], x[3], (1.0 + force[0]) / 2.0, (force[1] - 6.0) / 2.0]
            }),
            (Role::Response, 2, |at| vec![at.argument[0] / 2.0, at.argument[1] / 2.0]),
            (Role::Gaps, 1, |at| vec![at.state[1]]),
            (Role::Contact(0), 9, |&Inputs { state: x, .. }| {
                vec![0.0, x[3], 0.0, 0.0, 1.0, x[2], 0.0, 1.0, 0.0]
            }),
        ],
    );
    let mut point = Point::new(&block.definition);
    (point.state, point.held) = (vec![5.0, -0.25, 0.5, -0.125], vec![1.0]);
    contact::close(&mut point);
    let pressures = contact::support(&mut point);
    let found = [&point.state[..], &point.driven, &pressures].concat();
    let expected = [5.0, 0.0, 0.0, 0.0, -1.0, 6.0, 6.0 / 2_f64.sqrt()];
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-10), "{found:?}");
}
