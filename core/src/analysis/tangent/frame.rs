//! Perturbations that are made orthonormal again after every step, with a record of their growth.

use rand::RngExt;

use super::Bundle;
use crate::analysis::fleet::Observer;
use crate::ensemble::generator;
use crate::error::Short;
use crate::number::{LaneSet, Pack};
use crate::run::Engine;
use crate::{AnyModel, Error};

/// A unit vector that one step shrinks to less than this has been annihilated, but for rounding.
const COLLAPSE: f64 = 1e-11;

/// How the perturbations of one run have grown.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stretch {
    /// For each, the logarithm of its growth at right angles to those before it.
    pub logarithms: Vec<f64>,
    /// Where the second would point had it been left alone: along the first, and across.
    pub second: [f64; 2],
}

/// The observer of runs that carry a [`Bundle`].
pub(crate) struct Frame<'a> {
    bundle: &'a Bundle,
    project: bool,
    /// The square of each component's weight in the norm.
    metric: &'a [f64],
    vectors: Vec<f64>,
    pub stretches: Vec<Result<Stretch, Error>>,
}

impl<'a> Frame<'a> {
    pub fn new<P: Pack>(bundle: &'a Bundle, metric: &'a [f64], project: bool) -> Self {
        let vectors = vec![0.0; bundle.count() * bundle.width()];
        Self { bundle, project, metric, vectors, stretches: vec![Ok(Stretch::default()); P::WIDTH] }
    }

    /// Gram–Schmidt, with the triangular factor multiplied into the lane's record.
    fn orthonormalise(&mut self, lane: usize) {
        let Ok(stretch) = &mut self.stretches[lane] else { return };
        let (width, metric) = (self.bundle.width(), self.metric);
        let dot = |a: &[f64], b: &[f64]| -> f64 {
            a.iter().zip(b).zip(metric).map(|((a, b), weight)| a * b * weight).sum()
        };
        for (number, logarithm) in stretch.logarithms.iter_mut().enumerate() {
            let (earlier, rest) = self.vectors.split_at_mut(number * width);
            let (vector, mut removed) = (&mut rest[..width], 1.0_f64);
            for other in earlier.chunks_exact(width) {
                let share = dot(vector, other);
                vector.iter_mut().zip(other).for_each(|(x, other)| *x -= share * other);
                removed = removed.max(share.abs());
                if number == 1 {
                    stretch.second[0] += share * stretch.second[1];
                }
            }
            let length = dot(vector, vector).sqrt();
            let (length, scale) =
                if length > COLLAPSE * removed { (length, length.recip()) } else { (0.0, 0.0) };
            vector.iter_mut().for_each(|x| *x *= scale);
            *logarithm += length.ln();
            if let Some(component) = stretch.second.get_mut(number) {
                *component *= length;
            }
        }
        let [along, across] = stretch.second;
        let length = (along * along + across * across).sqrt().max(f64::MIN_POSITIVE);
        // Far below any threshold, and short of the subnormal numbers, which are slow.
        stretch.second = [along / length, (across / length).max(1e-100)];
    }

    fn confine<P: Pack>(&mut self, engine: &Engine<P>, lane: usize) {
        if self.bundle.is_confined(engine, lane) {
            self.bundle.confine(&self.bundle.strip(&engine.lane(lane)), &mut self.vectors);
        }
    }
}

impl<P: Pack> Observer<P> for Frame<'_> {
    type Finding = Stretch;

    fn begin(
        &mut self,
        engine: &mut Engine<P>,
        lane: usize,
        model: &AnyModel,
    ) -> Result<(), Error> {
        let started = self.bundle.start(engine, lane, model, self.project);
        engine.take_passages();
        started?;
        // Fixed, and in general position: a basis vector could lie in an invariant subspace.
        let (mut rng, size) = (generator(0, 0), self.bundle.base.layout.dimension);
        for vector in self.vectors.chunks_exact_mut(self.bundle.width()) {
            for (i, (x, weight)) in vector.iter_mut().zip(self.metric).enumerate() {
                let is_free = i < size || size == 0;
                *x = if is_free { rng.random_range(-1.0..1.0) / weight.sqrt() } else { 0.0 };
            }
        }
        self.confine(engine, lane);
        let fresh = Stretch { logarithms: vec![0.0; self.bundle.count()], second: [0.0, 1.0] };
        self.stretches[lane] = Ok(fresh.clone());
        self.orthonormalise(lane);
        self.stretches[lane] = Ok(fresh);
        self.bundle.write(engine, lane, &self.vectors);
        engine.refresh_rates();
        Ok(())
    }

    fn after(&mut self, engine: &mut Engine<P>, moved: LaneSet) {
        let passages = engine.take_passages();
        for lane in moved {
            if engine.has_failed(lane) {
                continue;
            }
            self.bundle.read(engine, lane, &mut self.vectors);
            if let Some(passage) = passages.iter().find(|passage| passage.lane == lane) {
                let departure = self.bundle.strip(&engine.lane(lane));
                let crossed =
                    self.bundle.cross(passage, &departure, engine.clock, &mut self.vectors);
                if let Err(error) = crossed {
                    self.stretches[lane] = Err(error);
                    self.vectors.fill(0.0);
                }
            }
            self.confine(engine, lane);
            self.orthonormalise(lane);
            self.bundle.write(engine, lane, &self.vectors);
        }
        engine.refresh_rates();
    }

    fn finish(&mut self, engine: &Engine<P>, lane: usize, stopped: bool) -> Result<Stretch, Error> {
        if stopped {
            let time = Short(engine.time(lane));
            let reason = format!("an event stops the run at t = {time}, so it has no long term");
            return Err(Error::inconclusive(self.bundle.what, reason));
        }
        self.stretches[lane].clone()
    }
}
