//! Rotations that are varied whole, and not number by number.

use super::Spread;
use crate::model::{Point, start};
use crate::{AnyModel, Variable};

/// The rotations that an ensemble turns from their starts.
pub(super) struct Attitudes {
    /// The study's own model, and the time at which it starts.
    pub model: AnyModel,
    pub from: f64,
    /// The place of each rotation's first number among the varied inputs, and its distribution.
    pub rotations: Vec<(usize, Spread)>,
}

impl Attitudes {
    /// Replaces the draws that `model` holds in each rotation's numbers by the attitude that they stand for.
    pub fn turn(&self, inputs: &[Variable], model: &mut AnyModel) {
        let places = |first: usize| [0, 1, 2, 3].map(|part| inputs[first].index() + part);
        // The start may follow the other inputs of this sample.
        let (mut unturned, mut start) = (model.clone(), Point::new(&model.definition));
        for place in self.rotations.iter().flat_map(|rotation| places(rotation.0)) {
            unturned.given[place] = self.model.given[place];
        }
        start::declare(&mut start, &unturned, self.from);
        for (first, spread) in &self.rotations {
            let places = places(*first);
            let draws = places.map(|place| model.given[place].unwrap_or(f64::NAN));
            let attitude = spread.attitude(places.map(|place| start.state[place]), draws);
            places
                .into_iter()
                .zip(attitude)
                .for_each(|(place, part)| model.given[place] = Some(part));
        }
    }
}
