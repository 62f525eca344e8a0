//! What a model is without the standard library: plain functions, which `model!` writes.

pub(crate) mod control;
mod fields;
mod traits;

pub use traits::{Model, State};

/// It takes the time, the variables and the parameters, and writes its numbers.
type Function = fn(f64, &[f64], &[f64], &mut [f64]);

/// The functions of a model. Matrices go by rows.
#[allow(missing_docs, reason = "each is the method of the same name")]
pub struct Definition {
    pub start: Function,
    pub derivative: Function,
    pub jacobian: Function,
    pub mass_matrix: Function,
    pub forcing: Function,
    pub momenta: Function,
    pub energy: Function,
    pub outputs: Function,
    /// The accelerations are at the end of its variables.
    pub inverse_dynamics: Function,
}

/// The bodies of a generated struct's methods, as they are called with the standard library too. `H` numbers are
/// room for the parameters, or for the variables and the accelerations. `D` is the length of the state vector, and
/// `N` the number of velocities.
#[allow(
    missing_docs,
    clippy::extra_unused_type_parameters,
    reason = "each is the method of the same name"
)]
pub mod typed {
    use nalgebra::{SMatrix, SVector};

    pub use super::fields::{read_rotations, write_rotations};
    use super::{Function, Model, State};

    /// The `argument` takes the last places of the variables' room.
    #[inline(always)]
    fn call<M: Model, const H: usize>(
        function: Function,
        (model, t, state): (&M, f64, &M::State),
        argument: &[f64],
        out: &mut [f64],
    ) {
        let (mut parameters, mut variables) = ([0.0; H], [0.0; H]);
        model.write_parameters(&mut parameters);
        state.write_values(&mut variables);
        variables[H - argument.len()..].copy_from_slice(argument);
        function(t, &variables, &parameters, out);
    }

    #[inline(always)]
    fn vector<M: Model, const H: usize, const N: usize>(
        function: Function,
        at: (&M, f64, &M::State),
    ) -> [f64; N] {
        let mut out = [0.0; N];
        call::<M, H>(function, at, &[], &mut out);
        out
    }

    #[inline(always)]
    fn matrix<M: Model, const H: usize, const N: usize>(
        function: Function,
        at: (&M, f64, &M::State),
    ) -> SMatrix<f64, N, N> {
        let mut rows = [[0.0; N]; N];
        call::<M, H>(function, at, &[], rows.as_flattened_mut());
        SMatrix::<f64, N, N>::from(rows).transpose()
    }

    #[inline]
    pub fn start<M: Model, const H: usize>(model: &M) -> M::State {
        let zeros = M::State::from_values(&[0.0; H]);
        M::State::from_values(&vector::<M, H, H>(model.definition().start, (model, 0.0, &zeros)))
    }

    #[inline]
    pub fn derivative<M: Model, const H: usize, const D: usize, K>(
        model: &M,
        t: f64,
        state: &M::State,
    ) -> SVector<f64, D> {
        vector::<M, H, D>(model.definition().derivative, (model, t, state)).into()
    }

    #[inline]
    pub fn jacobian<M: Model, const H: usize, const D: usize, K>(
        model: &M,
        t: f64,
        state: &M::State,
    ) -> SMatrix<f64, D, D> {
        matrix::<M, H, D>(model.definition().jacobian, (model, t, state))
    }

    #[inline]
    pub fn mass_matrix<M: Model, const H: usize, const D: usize, const N: usize, K>(
        model: &M,
        t: f64,
        state: &M::State,
    ) -> SMatrix<f64, N, N> {
        matrix::<M, H, N>(model.definition().mass_matrix, (model, t, state))
    }

    #[inline]
    pub fn forcing<M: Model, const H: usize, const D: usize, const N: usize, K>(
        model: &M,
        t: f64,
        state: &M::State,
    ) -> SVector<f64, N> {
        vector::<M, H, N>(model.definition().forcing, (model, t, state)).into()
    }

    #[inline]
    pub fn momenta<M: Model, const H: usize, const D: usize, const N: usize>(
        model: &M,
        t: f64,
        state: &M::State,
    ) -> SVector<f64, N> {
        vector::<M, H, N>(model.definition().momenta, (model, t, state)).into()
    }

    #[inline]
    pub fn energy<M: Model, const H: usize, const D: usize>(
        model: &M,
        t: f64,
        state: &M::State,
    ) -> f64 {
        vector::<M, H, 1>(model.definition().energy, (model, t, state))[0]
    }

    #[inline]
    pub fn outputs<M: Model, const H: usize, const D: usize, const Y: usize>(
        model: &M,
        t: f64,
        state: &M::State,
    ) -> [f64; Y] {
        vector::<M, H, Y>(model.definition().outputs, (model, t, state))
    }

    #[inline]
    pub fn inverse_dynamics<M: Model, const H: usize, const D: usize, const N: usize, K>(
        model: &M,
        t: f64,
        state: &M::State,
        accelerations: &[f64; N],
    ) -> SVector<f64, N> {
        let mut forces = [0.0; N];
        call::<M, H>(
            model.definition().inverse_dynamics,
            (model, t, state),
            accelerations,
            &mut forces,
        );
        forces.into()
    }
}
