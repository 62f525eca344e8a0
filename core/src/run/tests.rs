//! What the contract allows and the language cannot yet declare, with kernels written by hand.

use std::sync::Arc;

use leastaction_runtime::Description;

use crate::AnyModel;
use crate::model::constraint::contact;
use crate::model::definition::Parts;
use crate::model::kernel::Custom;
use crate::model::{Declaration, EventRule, Inputs, Kernel, Point, Role, Trigger};
use crate::number::Dual;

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
    let nq = description.nq;
    let positions = Declaration { name: "q".into(), shape: vec![nq].into(), ..Default::default() };
    let description = Description { coordinates: vec![positions].into(), ..description };
    let mut parts = Parts::new(&description, false);
    for &(role, outputs, formula) in kernels {
        parts.insert(role, Kernel::Custom(Arc::new(ByHand(outputs, formula))));
    }
    AnyModel::with_defaults(parts.into())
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
