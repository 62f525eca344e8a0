//! What makes each sample differ from the others.

mod attitudes;
mod copula;
mod distribution;
mod normal;
pub(super) mod seeding;
pub(super) mod sobol;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rand::RngExt;

pub(super) use copula::Correlation;
pub use distribution::Spread;
pub(super) use distribution::standard_normal;
pub use seeding::SampleRng;

use crate::model::chance::Chance;
use crate::{AnyModel, Error, Kind, Variable};
use attitudes::Attitudes;
use seeding::{digest, generator, mix};

/// How the inputs of [`Ensemble::vary`](crate::Ensemble::vary) are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sampler {
    /// Independently, at random.
    #[default]
    Random,
    /// From scrambled Sobol points, which cover the inputs more evenly; best with a power of two of samples.
    Sobol,
}

/// Where the values of a name come from.
#[derive(Clone, Debug)]
pub(super) enum Source {
    Spread(Spread),
    Listed(Arc<[f64]>),
}

/// A user's change to one sample's model.
pub(super) type Change<'a> = Box<dyn Fn(&mut SampleRng, &mut AnyModel) + Send + Sync + 'a>;

enum Draw {
    Random(Spread, u64),
    Sobol(Spread, Box<sobol::Axis>),
    /// With a key, in a shuffled order.
    Grid(Spread, Option<u64>),
    Listed(Arc<[f64]>),
}

/// The inputs of every sample, as a function of its number.
pub(super) struct Draws<'a> {
    samples: u64,
    pub seed: u64,
    pub variables: Vec<Variable>,
    draws: Vec<Draw>,
    /// For each input that is correlated, its normal as a sum of independent ones.
    copula: Vec<Vec<(usize, f64)>>,
    attitudes: Option<Attitudes>,
    pub before: Option<Change<'a>>,
    pub after: Option<Change<'a>>,
}

impl Draws<'_> {
    /// Of two sources for one name, the later is used.
    pub fn new(
        (model, from): (&AnyModel, f64),
        sources: &[(String, Source)],
        samples: u64,
        seed: u64,
        sampler: Sampler,
    ) -> Result<Self, Error> {
        if sampler == Sampler::Sobol && samples > sobol::POINTS {
            return Err(Error::invalid(
                "samples",
                format!("{samples} is past the limit of {} Sobol points", sobol::POINTS),
            ));
        }
        // In the model's order, so that the order of the calls changes nothing.
        let mut chosen = std::collections::BTreeMap::new();
        for (name, source) in sources {
            let members = model.find(name)?;
            check(name, members, source, samples)?;
            let is_whole = members[0].is_quaternion() && members.len() > 1;
            for (place, member) in members.iter().enumerate() {
                let key = (member.kind() != Kind::Parameter, member.index());
                let earlier = chosen.insert(key, (member.clone(), source, place, is_whole));
                if earlier.is_some_and(|earlier| earlier.3 && !is_whole) {
                    return Err(Error::invalid(name, "its rotation is varied whole already"));
                }
            }
        }
        let (mut variables, mut draws, mut dimensions) = (Vec::new(), Vec::new(), 0);
        let mut rotations = Vec::new();
        for (variable, source, place, is_whole) in chosen.into_values() {
            if let (Source::Spread(spread), true) = (source, is_whole && place % 4 == 0) {
                rotations.push((variables.len(), spread.clone()));
            }
            let stream = digest(seed, variable.name().as_bytes());
            draws.push(match (source.clone(), sampler) {
                (Source::Listed(values), _) => Draw::Listed(values),
                (Source::Spread(spread), _) if spread.is_grid() => {
                    Draw::Grid(spread, (place > 0).then_some(stream))
                }
                (Source::Spread(spread), Sampler::Random) => Draw::Random(spread, stream),
                (Source::Spread(spread), Sampler::Sobol) => {
                    dimensions += 1;
                    Draw::Sobol(spread, Box::new(sobol::Axis::new(dimensions - 1, seed)))
                }
            });
            variables.push(variable);
        }
        let attitudes =
            (!rotations.is_empty()).then(|| Attitudes { model: model.clone(), from, rotations });
        let copula = vec![Vec::new(); draws.len()];
        Ok(Self { samples, seed, variables, draws, copula, attitudes, before: None, after: None })
    }

    /// Ties some inputs together.
    pub fn correlate(&mut self, correlations: &[Correlation]) -> Result<(), Error> {
        let is_eligible = |i: usize| matches!(self.draws[i], Draw::Random(..) | Draw::Sobol(..));
        self.copula = copula::factor(correlations, &self.variables, is_eligible)?;
        Ok(())
    }

    /// Whether every named input has a distribution, and none is a list.
    pub fn have_laws(&self) -> bool {
        !self.draws.iter().any(|draw| matches!(draw, Draw::Listed(_)))
    }

    /// The sample to take in this place, so that the first few are a fair sample of all.
    pub fn spread_out(&self, place: u64) -> u64 {
        if self.are_mixed() { place } else { seeding::shuffled(self.seed, place, self.samples) }
    }

    /// One input, from the independent standard normal of each.
    fn of_normals(&self, input: usize, normal: impl Fn(usize) -> f64) -> f64 {
        let z = match &self.copula[input][..] {
            [] => normal(input),
            terms => terms.iter().map(|&(other, weight)| weight * normal(other)).sum(),
        };
        match &self.draws[input] {
            Draw::Random(spread, _) | Draw::Sobol(spread, _) | Draw::Grid(spread, _) => {
                spread.at_normal(z)
            }
            Draw::Listed(_) => f64::NAN,
        }
    }

    /// Gives a model the inputs that these standard normals stand for, where they [have laws](Self::have_laws).
    /// Any closures draw as for the sample `key`.
    pub fn apply_normals(&self, normals: &[f64], key: u64, model: &mut AnyModel) {
        self.assign(
            (0..normals.len()).map(|input| self.of_normals(input, |i| normals[i])),
            key,
            model,
        );
        self.change_start(key, model);
    }

    /// The value of each named input in one sample.
    pub fn values(&self, sample: u64) -> impl Iterator<Item = f64> {
        let mut values = Vec::from_iter(self.drawn(sample));
        if let Some(attitudes) = &self.attitudes {
            let mut model = attitudes.model.clone();
            self.assign(values.iter().copied(), sample, &mut model);
            for (value, input) in values.iter_mut().zip(&self.variables) {
                if input.is_quaternion() {
                    *value = model.given[input.index()].unwrap_or(*value);
                }
            }
        }
        values.into_iter()
    }

    fn drawn(&self, sample: u64) -> impl Iterator<Item = f64> {
        let independent = move |i: usize| match &self.draws[i] {
            Draw::Random(_, stream) => normal::draw(&mut generator(*stream, sample)),
            Draw::Sobol(_, axis) => standard_normal(axis.at(sample)),
            Draw::Grid(..) | Draw::Listed(_) => f64::NAN,
        };
        self.draws.iter().enumerate().map(move |(i, draw)| match draw {
            _ if !self.copula[i].is_empty() => self.of_normals(i, independent),
            Draw::Random(spread, stream) => generator(*stream, sample).sample(spread),
            Draw::Sobol(spread, axis) => spread.quantile(axis.at(sample)),
            Draw::Grid(spread, order) => {
                let place =
                    order.map_or(sample, |key| seeding::shuffled(key, sample, self.samples));
                spread.quantile((place as f64 + 0.5) / self.samples as f64)
            }
            Draw::Listed(values) => values[sample as usize],
        })
    }

    /// Turns the study's model into that of one sample.
    pub fn apply(&self, sample: u64, model: &mut AnyModel) {
        self.assign(self.drawn(sample), sample, model);
        self.change_start(sample, model);
        if model.is_random() {
            model.chance = Chance::new(self.seed, sample);
        }
    }

    fn change_start(&self, sample: u64, model: &mut AnyModel) {
        if let Some(change) = &self.after {
            change(&mut generator(mix(self.seed, 1), sample), model);
        }
    }

    fn assign(&self, values: impl Iterator<Item = f64>, sample: u64, model: &mut AnyModel) {
        if let Some(change) = &self.before {
            change(&mut generator(mix(self.seed, 0), sample), model);
        }
        for (variable, value) in self.variables.iter().zip(values) {
            model.assign(variable, value);
        }
        if let Some(attitudes) = &self.attitudes {
            attitudes.turn(&self.variables, model);
        }
    }

    /// Whether the first samples are a fair sample of all.
    pub fn are_mixed(&self) -> bool {
        self.draws.iter().all(|draw| matches!(draw, Draw::Random(..) | Draw::Sobol(..)))
    }

    /// A hash of every setting. A closure can be known only by what it does, so some samples are drawn.
    pub fn fingerprint(&self, model: &AnyModel) -> u64 {
        let mut hash = mix(self.seed, self.samples);
        for (variable, draw) in self.variables.iter().zip(&self.draws) {
            hash = digest(hash, variable.name().as_bytes());
            hash = match draw {
                Draw::Random(spread, _) | Draw::Sobol(spread, _) | Draw::Grid(spread, _) => {
                    digest(hash, spread.to_string().as_bytes())
                }
                Draw::Listed(values) => values.iter().map(|value| value.to_bits()).fold(hash, mix),
            };
        }
        hash = self.copula.iter().flatten().map(|term| term.1.to_bits()).fold(hash, mix);
        for sample in 0..self.samples.min(16) {
            let mut drawn = model.clone();
            self.apply(sample, &mut drawn);
            let given = drawn.given.iter().map(|value| value.map_or(u64::MAX, f64::to_bits));
            hash =
                drawn.parameters.iter().map(|value| value.to_bits()).chain(given).fold(hash, mix);
        }
        hash
    }
}

fn check(name: &str, members: &[Variable], source: &Source, samples: u64) -> Result<(), Error> {
    let reason = match source {
        _ if !members[0].kind().is_input() => {
            "it is computed from the state; vary a parameter or a starting value".into()
        }
        Source::Listed(_) if members.len() > 1 => {
            format!("it is a family; list each member, such as {}", members[0].name())
        }
        Source::Listed(values) if values.len() as u64 != samples => {
            format!(
                "{} values are listed, and there must be one for each of the {samples} samples",
                values.len()
            )
        }
        Source::Listed(values) => match values.iter().find(|value| !value.is_finite()) {
            Some(&value) => return Err(Error::not_finite(name, value)),
            None => return Ok(()),
        },
        Source::Spread(spread) => return spread.check_for(name, members),
    };
    Err(Error::invalid(name, reason))
}
