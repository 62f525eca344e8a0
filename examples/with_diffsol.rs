//! Hands a generated model and its Jacobian to another library's integrator: diffsol's BDF.

use diffsol::{NalgebraLU, NalgebraMat, OdeBuilder, OdeSolverMethod};
use leastaction::nalgebra::Vector2;
use leastaction::prelude::*;

model! {
    /// A stiff relaxation oscillator.
    struct VanDerPol {
        param mu = 1000;
        coord y = 2;
        lagrangian (der(y)^2 - y^2) / 2;
        force mu * (1 - y^2) * der(y) on y;
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (model, until) = (VanDerPol::default(), 2000.0);
    let start = model.start();
    let state = |x: &[f64]| VanDerPolState { y: x[0], y_dot: x[1] };

    let problem = OdeBuilder::<NalgebraMat<f64>>::new()
        .rtol(1e-10)
        .atol([1e-10])
        .rhs_implicit(
            |x, _, t, rates| rates.copy_from_slice(model.derivative(t, &state(x)).as_slice()),
            |x, _, t, v, product| {
                let jacobian = model.jacobian(t, &state(x));
                product.copy_from_slice((jacobian * Vector2::from_column_slice(v)).as_slice());
            },
        )
        .init(|_, _, x| x.copy_from_slice(&[start.y, start.y_dot]), 2)
        .build()?;
    let mut solver = problem.bdf::<NalgebraLU<f64>>()?;
    solver.solve(until)?;
    let theirs = solver.state().y[0];

    let ours = Simulation::new(&model).method(Radau::new(1e-10)).until(until)?.last().y;
    println!("y({until}) is {theirs:.7} by diffsol's BDF, and {ours:.7} by radau.");
    assert!((theirs - ours).abs() < 1e-6, "the two should agree");
    Ok(())
}
