//! The bodies of a generated struct's methods. `H` is the length of the held bank, `D` that of the
//! state vector, and `N` the number of velocities. Only `start` allocates, after first use.

use nalgebra::{ArrayStorage, SMatrix, SVector};

use super::code::{Code, run_all, run_product, run_scalar};
use super::control::{Outputs, Row};
pub use super::fields::{read_rotations, write_rotations};
use super::matrix::{jacobian_into, mass_matrix_into};
use super::point::Point;
use super::tape::with_scratch;
use super::{AnyModel, Definition, Equations, Inputs, Model, Role, State, assembly};
use crate::number::{Block, LANES, Real, dispatch};

/// The equations of a generated model.
pub fn equations(definition: &Definition) -> Equations {
    definition.equations().expect("a generated model has a listing")
}

/// The declared start at t = 0, with its guesses solved where they can be.
pub fn start<M: Model>(model: &M) -> M::State {
    M::State::from_values(&declared_start(&AnyModel::new(model)))
}

fn declared_start(model: &AnyModel) -> Vec<f64> {
    let mut point = Point::new(&model.definition);
    super::start::declare(&mut point, model, 0.0);
    // A start that cannot be assembled keeps its guesses, and a run from it says why.
    let mut assembled = point.clone();
    if assembly::solve_guesses(&mut assembled) { assembled } else { point }.variables()
}

/// Gives `work` the inputs of a kernel, with this state taken as the start of a run.
#[inline]
fn with_inputs<M: Model, const H: usize, const D: usize>(
    model: &M,
    time: f64,
    state: &M::State,
    mut work: impl FnMut(&Definition, &Inputs<'_, f64>),
) {
    let definition = model.definition();
    let layout = &definition.layout;
    let mut held = [0.0; H];
    model.write_parameters(&mut held[layout.parameters.clone()]);
    let time = &time;
    if let Some(hoist) = definition.kernel(Role::Hoist) {
        // In place: a copy would wait for the kernel's stores, and hold up the next kernel.
        let (held, hoisted) = held.split_at_mut(layout.hoisted.start);
        hoist.scalar(&Inputs { time, state: &[], held, driven: &[], argument: &[] }, hoisted);
    }
    if layout.discretes.start == layout.hoisted.start && layout.driven() == 0 {
        let mut vector = [0.0; D];
        state.write_values(&mut vector);
        return work(
            definition,
            &Inputs { time, state: &vector, held: &held, driven: &[], argument: &[] },
        );
    }
    with_scratch(layout.variables() + layout.driven(), &mut |scratch| {
        let (variables, driven) = scratch.split_at_mut(layout.variables());
        state.write_values(variables);
        let (state, discretes) = variables.split_at(D);
        held[layout.discretes.clone()].copy_from_slice(discretes);
        held[layout.rows.clone()].fill(1.0);
        if let Some(capture) = definition.kernel(Role::Capture) {
            let mut computed = [0.0; H];
            capture
                .scalar(&Inputs { time, state, held: &held, driven, argument: &[] }, &mut computed);
            held[layout.captured.clone()].copy_from_slice(&computed[..layout.captured.len()]);
        }
        super::start::delays_at_start(definition, *time, state, &held, driven);
        work(definition, &Inputs { time, state, held: &held, driven, argument: &[] });
    });
}

#[inline]
fn vector<M: Model, const H: usize, const D: usize, const N: usize>(
    role: Role,
    model: &M,
    t: f64,
    state: &M::State,
) -> SVector<f64, N> {
    let mut outputs = [0.0; N];
    with_inputs::<M, H, D>(model, t, state, |definition, inputs| {
        if let Some(kernel) = definition.kernel(role) {
            kernel.scalar(inputs, &mut outputs);
        }
    });
    outputs.into()
}

/// The code for a method straight from the parameters: `(Hoist, Kernel)`, or `()` for a model that
/// has none, or that holds more than they give.
pub trait Direct {
    /// The method's result, which is left to `otherwise` unless it can be had this way.
    #[inline]
    fn run<M: Model, const H: usize, const D: usize, const R: usize, const C: usize>(
        _model: &M,
        _time: f64,
        _state: &M::State,
        otherwise: impl FnOnce() -> SMatrix<f64, R, C>,
    ) -> SMatrix<f64, R, C> {
        otherwise()
    }
}

impl Direct for () {}

/// Both kernels become one function, so what is hoisted stays in registers. Its result goes straight to the
/// caller, since a copy would wait for the kernel's stores.
impl<Hoist: Code, Kernel: Code> Direct for (Hoist, Kernel) {
    #[inline]
    fn run<M: Model, const H: usize, const D: usize, const R: usize, const C: usize>(
        model: &M,
        time: f64,
        state: &M::State,
        otherwise: impl FnOnce() -> SMatrix<f64, R, C>,
    ) -> SMatrix<f64, R, C> {
        #[inline(always)]
        fn joined<
            V: Real<Pack = f64>,
            Hoist: Code,
            Kernel: Code,
            M: Model,
            const H: usize,
            const D: usize,
            const R: usize,
            const C: usize,
        >(
            model: &M,
            time: f64,
            state: &M::State,
        ) -> SMatrix<f64, R, C> {
            let (mut held, mut vector, mut columns) = ([0.0; H], [0.0; D], [[0.0; R]; C]);
            let (parameters, hoisted) = held.split_at_mut(H - Hoist::SIZES[4]);
            model.write_parameters(parameters);
            state.write_values(&mut vector);
            let (time, state) = (&time, &vector[..]);
            let inputs = |held| Inputs { time, state, held, driven: &[], argument: &[] };
            run_all::<V, Hoist>(&inputs(parameters), &[], hoisted);
            let inputs = Inputs { time, state, held: &held, driven: &[], argument: &[] };
            run_all::<V, Kernel>(&inputs, &[], columns.as_flattened_mut());
            SMatrix::from_data(ArrayStorage(columns))
        }
        // The portable set runs the two kernels apart, which spares a copy of both.
        dispatch!(f64, |V| joined::<V, Hoist, Kernel, M, H, D, R, C>(model, time, state), else otherwise())
    }
}

/// ẋ.
#[inline]
pub fn derivative<M: Model, const H: usize, const D: usize, K: Direct>(
    model: &M,
    t: f64,
    state: &M::State,
) -> SVector<f64, D> {
    let otherwise = || vector::<M, H, D, D>(Role::Derivative, model, t, state);
    K::run::<M, H, D, D, 1>(model, t, state, otherwise)
}

/// A square matrix that `fill` writes by columns.
fn matrix<M: Model, const H: usize, const D: usize, const N: usize>(
    fill: fn(&Definition, &Inputs<'_, f64>, &mut [f64]),
    model: &M,
    t: f64,
    state: &M::State,
) -> SMatrix<f64, N, N> {
    let mut columns = [[0.0; N]; N];
    with_inputs::<M, H, D>(model, t, state, |definition, inputs| {
        fill(definition, inputs, columns.as_flattened_mut())
    });
    columns.into()
}

/// ∂ẋ/∂x.
#[inline]
pub fn jacobian<M: Model, const H: usize, const D: usize, K: Direct>(
    model: &M,
    t: f64,
    state: &M::State,
) -> SMatrix<f64, D, D> {
    let otherwise = || matrix::<M, H, D, D>(jacobian_into, model, t, state);
    K::run::<M, H, D, D, D>(model, t, state, otherwise)
}

/// M.
#[inline]
pub fn mass_matrix<M: Model, const H: usize, const D: usize, const N: usize, K: Direct>(
    model: &M,
    t: f64,
    state: &M::State,
) -> SMatrix<f64, N, N> {
    let otherwise = || matrix::<M, H, D, N>(mass_matrix_into, model, t, state);
    K::run::<M, H, D, N, N>(model, t, state, otherwise)
}

/// f.
#[inline]
pub fn forcing<M: Model, const H: usize, const D: usize, const N: usize, K: Direct>(
    model: &M,
    t: f64,
    state: &M::State,
) -> SVector<f64, N> {
    let otherwise = || vector::<M, H, D, N>(Role::Forcing, model, t, state);
    K::run::<M, H, D, N, 1>(model, t, state, otherwise)
}

/// ∂L/∂q̇.
pub fn momenta<M: Model, const H: usize, const D: usize, const N: usize>(
    model: &M,
    t: f64,
    state: &M::State,
) -> SVector<f64, N> {
    vector::<M, H, D, N>(Role::Momenta, model, t, state)
}

/// The energy.
pub fn energy<M: Model, const H: usize, const D: usize>(
    model: &M,
    t: f64,
    state: &M::State,
) -> f64 {
    vector::<M, H, D, 1>(Role::Energy, model, t, state)[0]
}

/// M a − f, by the code `K`, or from its tape where that is `()`.
#[inline]
pub fn inverse_dynamics<M: Model, const H: usize, const D: usize, const N: usize, K: Code>(
    model: &M,
    t: f64,
    state: &M::State,
    accelerations: &[f64; N],
) -> SVector<f64, N> {
    let mut forces = [0.0; N];
    with_inputs::<M, H, D>(model, t, state, |definition, inputs| {
        let inputs = &Inputs { argument: accelerations, ..*inputs };
        match K::SIZES[4] {
            0 => definition.run(Role::InverseDynamics, inputs, &mut forces),
            _ => run_scalar::<K>(inputs, &definition.tables, &mut forces),
        }
    });
    forces.into()
}

/// The `Y` numbers of the outputs.
#[inline]
pub fn outputs<M: Model, const H: usize, const D: usize, const Y: usize>(
    model: &M,
    t: f64,
    state: &M::State,
) -> [f64; Y] {
    vector::<M, H, D, Y>(Role::Outputs, model, t, state).into()
}

/// Some rows of their Jacobian, from the code `C` of its coefficients and the code `P` of its product. Each
/// column has a lane.
#[inline]
pub fn output_jacobian<
    M: Outputs,
    C: Code,
    P: Code,
    const H: usize,
    const D: usize,
    const N: usize,
    const Y: usize,
    const ROWS: usize,
>(
    model: &M,
    t: f64,
    state: &M::State,
    pick: impl FnOnce(M::Named<Row>) -> [Row; ROWS],
) -> SMatrix<f64, ROWS, N> {
    let (rows, mut columns) =
        (pick(M::named(&std::array::from_fn::<_, Y, _>(Row))), [[0.0; ROWS]; N]);
    with_scratch(C::SIZES[4], &mut |coefficients| {
        with_inputs::<M, H, D>(model, t, state, |definition, inputs| {
            run_scalar::<C>(inputs, &definition.tables, coefficients)
        });
        with_scratch::<Block>(N + Y, &mut |scratch| {
            let (vectors, products) = scratch[..N + Y].split_at_mut(N);
            for (batch, first) in columns.chunks_mut(LANES).zip((0..).step_by(LANES)) {
                (0..batch.len()).for_each(|lane| vectors[first + lane].0[lane] = 1.0);
                run_product::<P>(coefficients, vectors, batch.len(), products);
                for (lane, column) in batch.iter_mut().enumerate() {
                    *column = rows.map(|Row(row)| products[row].0[lane]);
                    vectors[first + lane].0[lane] = 0.0;
                }
            }
        });
    });
    columns.into()
}
