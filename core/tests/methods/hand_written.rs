//! Systems that are written by hand, under every method that can serve them.

use std::f64::consts::PI;

use leastaction::prelude::*;
use leastaction::scene::Shape;
use leastaction::system::{Declarations, Mechanics, Phase, Quantity, Scalar, System};

use crate::models::{Polar, polar_at};
use crate::{allowance, assert_near, every_method};

/// The heat equation on a rod with cold ends, starting in its lowest mode.
struct Rod(usize);

pub fn rod(cells: usize) -> AnyModel {
    AnyModel::from_system(Rod(cells)).unwrap()
}

impl System for Rod {
    fn declare(&self) -> Declarations {
        let mode = (1..=self.0).map(|i| (PI * i as f64 / (self.0 + 1) as f64).sin());
        Declarations::new("rod")
            .parameter(Quantity::new("diffusivity").value(0.1).above(0.0))
            .state(Quantity::family("u", self.0).values(mode).at_most(5.0))
    }

    fn derivative<S: Scalar>(&self, at: &Phase<'_, S>, rates: &mut [S]) {
        let cell = |i: usize| at.state().get(i).copied().unwrap_or(S::constant(0.0));
        let rate = at.parameters()[0] * ((self.0 + 1) as f64).powi(2);
        for (i, change) in rates.iter_mut().enumerate() {
            *change = rate * (cell(i.wrapping_sub(1)) - cell(i) * 2.0 + cell(i + 1));
        }
    }
}

/// [`Polar`] again, with a mass and a starting speed.
struct Particle;

impl System for Particle {
    fn declare(&self) -> Declarations {
        Declarations::new("particle")
            .parameter(Quantity::new("m").value(1.0))
            .parameter(Quantity::new("speed").value(1.0))
            .coordinate(Quantity::new("r").value(1.0).above(0.0))
            .coordinate(Quantity::new("phi").angle())
            .output(Quantity::new("y"))
            .figure(Shape::Mass, "particle", Some("red"))
    }

    fn start<S: Scalar>(&self, parameters: &[S], state: &mut [S]) {
        state[3] = parameters[1];
    }

    fn derivative<S: Scalar>(&self, at: &Phase<'_, S>, rates: &mut [S]) {
        let [r, _, r_dot, phi_dot] = *at.state() else { unreachable!() };
        (rates[2], rates[3]) = (r * phi_dot * phi_dot, -r_dot * phi_dot * 2.0 / r);
    }

    fn outputs<S: Scalar>(&self, at: &Phase<'_, S>, outputs: &mut [S]) {
        outputs[0] = at.coordinates()[0] * at.coordinates()[1].sin();
    }

    fn scene<S: Scalar>(&self, at: &Phase<'_, S>, numbers: &mut [S]) {
        let (r, (sin, cos)) = (at.coordinates()[0], at.coordinates()[1].sin_cos());
        (numbers[0], numbers[1], numbers[3]) = (r * cos, r * sin, at.parameters()[0]);
    }
}

impl Mechanics for Particle {
    fn energy<S: Scalar>(&self, at: &Phase<'_, S>) -> S {
        let [r, _, r_dot, phi_dot] = *at.state() else { unreachable!() };
        at.parameters()[0] * (r_dot * r_dot + r * r * phi_dot * phi_dot) / 2.0
    }

    fn momenta<S: Scalar>(&self, at: &Phase<'_, S>, momenta: &mut [S]) {
        let ([r, _, r_dot, phi_dot], [m, _]) = (at.state(), at.parameters()) else {
            unreachable!()
        };
        (momenta[0], momenta[1]) = (*m * *r_dot, *m * *r * *r * *phi_dot);
    }
}

fn particles() -> [AnyModel; 2] {
    [AnyModel::from_system(Particle).unwrap(), AnyModel::from_mechanics(Particle).unwrap()]
}

fn methods() -> impl Iterator<Item = Method> {
    every_method().filter(|method| method.scheme() != Scheme::Taylor)
}

#[test]
fn every_method_but_taylor_serves() {
    for model in particles() {
        for method in methods() {
            let path = Simulation::new(&model).method(method).every(0.7).until(2.0).unwrap();
            for (row, &time) in path.times().iter().enumerate() {
                for (found, exact) in path.state(row).into_iter().zip(polar_at(time)) {
                    assert_near(found, exact, allowance(method), method);
                }
                assert_near(path.series("y").unwrap()[row], time, allowance(method), method);
            }
        }
    }
}

#[test]
fn lanes_agree_with_single_runs() {
    let [_, model] = particles();
    methods().for_each(|method| crate::lanes::check(&model, "speed", [0.0, 2.0], method, 0.2));
}

#[test]
fn the_mechanics_are_those_of_the_generated_model() {
    let ([_, written], generated) = (particles(), AnyModel::new(&Polar::default()));
    let [written, generated] = [written, generated].map(|mut model| {
        for (name, value) in [("r", 1.3), ("phi", 0.4), ("r_dot", -0.7), ("phi_dot", 2.1)] {
            model.set(name, value).unwrap();
        }
        model.at(0.0).unwrap()
    });
    assert!((written.jacobian() - generated.jacobian()).amax() < 1e-14);
    assert!((written.mass_matrix() - generated.mass_matrix()).amax() < 1e-14);
    assert!((written.forcing() - generated.forcing()).amax() < 1e-14);
    assert_near(written.energy().unwrap(), generated.energy().unwrap(), 1e-14, "energy");
    assert_eq!(written.scene(), [1.3 * 0.4_f64.cos(), 1.3 * 0.4_f64.sin(), 0.0, 1.0]);
}

#[test]
fn derivatives_by_parameters_are_exact() {
    let start = rod(3).at(0.0).unwrap();
    assert!((start.parameter_jacobian() * 0.1 - start.derivative()).amax() < 1e-15);
}

#[test]
fn radau_copes_with_hundreds_of_variables() {
    let path = Simulation::new(&rod(299)).method(Radau::new(1e-8)).until(1.0).unwrap();
    let rate = 0.1 * (600.0 * (PI / 600.0).sin()).powi(2);
    assert_near(path.last()[149], (-rate).exp(), 1e-9, "the middle");
    assert!(path.evaluations() < 1000, "the Jacobian of a linear system is kept: {path:?}");
}

#[test]
fn bounds_are_required() {
    for (name, value, message) in [
        ("diffusivity", 0.0, "the model requires diffusivity > 0, but diffusivity = 0"),
        ("u[1]", 6.0, "the model requires u[1] <= 5, but u[1] = 6"),
    ] {
        let mut model = rod(3);
        model.set(name, value).unwrap();
        assert_eq!(model.at(0.0).unwrap_err().to_string(), message);
    }
}

struct Declares(Declarations);

impl System for Declares {
    fn declare(&self) -> Declarations {
        self.0.clone()
    }

    fn derivative<S: Scalar>(&self, _: &Phase<'_, S>, _: &mut [S]) {}
}

#[test]
fn declarations_are_checked() {
    let base = || Declarations::new("faulty").coordinate(Quantity::new("x"));
    for (declarations, says) in [
        (Declarations::new("faulty"), "declares no coordinate or state"),
        (base().parameter(Quantity::new("x_dot")), "`x_dot` is already taken"),
        (base().state(Quantity::new("t")), "`t` is already taken"),
        (base().state(Quantity::new("a b")), "a name is a letter"),
        (base().state(Quantity::family("u", 3).values([1.0, 2.0])), "takes 3 values, not 2"),
        (base().parameter(Quantity::new("k").value(f64::NAN)), "not a finite number"),
        (base().state(Quantity::family("u", usize::MAX)), "limit"),
        (base().output(Quantity::new("y").above(0.0)), "cannot have a bound"),
    ] {
        let error = AnyModel::from_system(Declares(declarations)).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(says), "{error}");
    }
}
