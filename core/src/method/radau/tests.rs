use super::*;
use crate::AnyModel;
use crate::system::{Declarations, Phase, Quantity, Scalar, System};

/// x = 1 / (2 − sin t)
struct Riccati;

impl System for Riccati {
    fn declare(&self) -> Declarations {
        Declarations::new("riccati").state(Quantity::new("x"))
    }

    fn derivative<S: Scalar>(&self, at: &Phase<'_, S>, rates: &mut [S]) {
        rates[0] = at.state()[0] * at.state()[0] * at.time().cos();
    }
}

/// The largest error of five stages with a fixed step, which a run cannot ask for.
fn error(steps: u32) -> f64 {
    let mut rhs = RightHandSide::new(&AnyModel::from_system(Riccati).unwrap().definition);
    let (mut method, size) = (Radau::new(FIVE_STAGES, 1, None), 3.0 / f64::from(steps));
    let mut step = Step { size, start: vec![0.5], live: LaneSet::only(0), ..Step::new(1) };
    let errors = (0..steps).map(|_| {
        step.end_time = step.time + size;
        method.attempt(&mut rhs, &mut step);
        (step.time, step.start[0]) = (step.end_time, step.end[0]);
        (step.end[0] - 1.0 / (2.0 - step.time.sin())).abs()
    });
    errors.map(f64::abs).max_by(f64::total_cmp).unwrap()
}

#[test]
fn five_stages_have_order_nine() {
    let order = (error(8) / error(16)).log2();
    assert!((order - 9.0).abs() < 0.3, "{order}");
}
