//! Sobol's indices: the shares of an objective's variance that are due to each input.
//!
//! A and B are two independent draws of all inputs, and Aᵢ is A with input i from B. The first-order index of i is
//! the mean of f(B) (f(Aᵢ) − f(A)), and its total index that of (f(Aᵢ) − f(A))² / 2, each over the variance (Saltelli
//! et al., *Computer Physics Communications* 181, 2010). The draws are Sobol points in several independent
//! scramblings, and the jackknife over those gives the intervals.

use super::probability::{ROUND, Undecided};
use super::{Trial, Trials, all_failed};
use crate::ensemble::draws::sobol::{Axis, POINTS};
use crate::ensemble::draws::standard_normal;
use crate::ensemble::settings::{Inputs, Settings};
use crate::model::chance::{Chance, mix};
use crate::{Error, Method};

const ROWS: u64 = 4096;
const SCRAMBLINGS: usize = 16;
/// Student's quantile for 95%, with one degree of freedom fewer than that.
const STUDENT: f64 = 2.131_449_545_559_323;
const MOST_INPUTS: usize = 1000;

/// A share of the variance, with an interval that holds the truth 95 times in 100.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SobolIndex {
    /// The estimate. By chance it may lie a little outside 0 to 1.
    pub value: f64,
    /// The interval.
    pub interval: [f64; 2],
}

/// Which input matters. [`Ensemble::indices`](crate::Ensemble::indices) finds it.
#[derive(Clone, Debug)]
pub struct Indices {
    inputs: Vec<String>,
    first: Vec<SobolIndex>,
    total: Vec<SobolIndex>,
    variance: f64,
    runs: u64,
    undecided: Undecided,
    method: Method,
}

impl Indices {
    /// The inputs that are varied by name. Whatever else is random comes last, as one input called `(noise)`.
    pub fn inputs(&self) -> &[String] {
        &self.inputs
    }

    /// For each input, the share of the variance that it explains alone.
    pub fn first(&self) -> &[SobolIndex] {
        &self.first
    }

    /// For each input, the share that would be left if all the others were known.
    pub fn total(&self) -> &[SobolIndex] {
        &self.total
    }

    /// The variance of the objective.
    pub fn variance(&self) -> f64 {
        self.variance
    }

    /// How many runs were made: for each sample, two more than there are inputs.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// How many of them failed. The samples that they belong to are left out.
    pub fn failed(&self) -> u64 {
        self.undecided.count
    }

    /// Why the first of them did.
    pub fn first_failure(&self) -> Option<&Error> {
        self.undecided.first.as_ref()
    }

    /// The method that the runs were integrated with.
    pub fn method(&self) -> Method {
        self.method
    }
}

/// Over some rows: their number, Σ f, Σ f², Σ (f(Aᵢ) − f(A)) for each i, and the two sums of the indices for each i.
#[derive(Clone)]
struct Sums(Vec<f64>);

impl Sums {
    /// `values` are f(A), f(B) and each f(Aᵢ), less a centre.
    fn add(&mut self, values: &[f64]) {
        let (a, b) = (values[0], values[1]);
        let each = values[2..]
            .iter()
            .flat_map(|mixed| [mixed - a, b * (mixed - a), (mixed - a) * (mixed - a) / 2.0]);
        let terms = [1.0, (a + b) / 2.0, (a * a + b * b) / 2.0].into_iter().chain(each);
        self.0.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }

    /// The variance, and then both indices of each input.
    fn estimates(&self) -> Vec<f64> {
        let (count, mean) = (self.0[0], self.0[1] / self.0[0]);
        let variance = self.0[2] / count - mean * mean;
        let each = self.0[3..].chunks(3).flat_map(|sums| [sums[1] - mean * sums[0], sums[2]]);
        [variance].into_iter().chain(each.map(|sum| sum / count / variance)).collect()
    }
}

pub(in crate::ensemble) fn indices<'a>(
    mut settings: Settings<'a>,
    study: Inputs<'a>,
    objective: &str,
    until: f64,
) -> Result<Indices, Error> {
    let rows = settings.samples.get_or_insert(ROWS).div_ceil(SCRAMBLINGS as u64);
    if !settings.correlations.is_empty() {
        return Err(Error::unsupported(
            "indices",
            "they share the variance among independent inputs; leave out the correlations",
        ));
    }
    let trials = settings.trials(study, until, objective)?;
    let mut inputs =
        Vec::from_iter(trials.draws.variables.iter().map(|input| input.name().to_owned()));
    inputs.extend(trials.has_chance().then(|| "(noise)".into()));
    if !(1..=MOST_INPUTS).contains(&inputs.len()) || !trials.draws.have_laws() {
        return Err(Error::invalid(
            "indices",
            format!("vary from 1 to {MOST_INPUTS} inputs, each by a distribution"),
        ));
    }
    if !(2..=POINTS).contains(&rows) {
        return Err(Error::invalid(
            "samples",
            format!("indices need from 32 to {}", POINTS * SCRAMBLINGS as u64),
        ));
    }
    let (mut undecided, mut centre) = (Undecided::default(), None);
    let sum = |number| {
        scrambling(&trials, (number as u64, rows), inputs.len(), &mut centre, &mut undecided)
    };
    let parts = Vec::from_iter((0..SCRAMBLINGS).map(sum));
    let without = |left_out: usize| {
        let kept = || parts.iter().enumerate().filter(|part| part.0 != left_out);
        Sums((0..parts[0].0.len()).map(|i| kept().map(|part| part.1.0[i]).sum()).collect())
            .estimates()
    };
    let (all, others) = (without(SCRAMBLINGS), Vec::from_iter((0..SCRAMBLINGS).map(without)));
    let runs = rows * (SCRAMBLINGS * (inputs.len() + 2)) as u64;
    if let Some(first) = undecided.first.as_ref().filter(|_| undecided.count == runs) {
        return Err(all_failed("indices", runs, first));
    }
    if !others.iter().all(|estimates| estimates[0] > 0.0) {
        let reason = format!(
            "`{}` varies in too few of the runs that succeed, so there is no variance to share",
            objective.trim()
        );
        return Err(Error::inconclusive("indices", reason));
    }
    let index = |i: usize| {
        let (n, value) = (SCRAMBLINGS as f64, all[i]);
        let mean = others.iter().map(|it| it[i]).sum::<f64>() / n;
        let radius = STUDENT
            * (others.iter().map(|it| (it[i] - mean) * (it[i] - mean)).sum::<f64>() * (n - 1.0)
                / n)
                .sqrt();
        SobolIndex { value, interval: [value - radius, value + radius] }
    };
    let [first, total] =
        [1, 2].map(|kind| (0..inputs.len()).map(|i| index(2 * i + kind)).collect());
    Ok(Indices {
        inputs,
        first,
        total,
        variance: all[0],
        runs,
        undecided,
        method: trials.plan.run.method,
    })
}

/// The sums over the rows of the scrambling with this number. The first value that is found becomes the `centre`.
fn scrambling(
    trials: &Trials<'_>,
    (number, rows): (u64, u64),
    inputs: usize,
    centre: &mut Option<f64>,
    undecided: &mut Undecided,
) -> Sums {
    let (seed, named, width) =
        (mix(mix(trials.draws.seed, 4), number), trials.draws.variables.len(), inputs + 2);
    let axes = Vec::from_iter((0..2 * named).map(|dimension| Axis::new(dimension, seed)));
    let (mut sums, at_once) = (Sums(vec![0.0; 3 + 3 * inputs]), (ROUND / width as u64).max(1));
    for first in (0..rows).step_by(at_once as usize) {
        let points = (first..rows.min(first + at_once))
            .map(|row| Vec::from_iter(axes.iter().map(|axis| standard_normal(axis.at(row)))));
        let points = Vec::from_iter(points);
        let mut found = trials
            .run(points.len() * width, &|i, model| {
                let (row, column) = (i / width, i % width);
                let side = |input: usize| usize::from(column == 1 || column == input + 2);
                let key = 2 * (first + row as u64) + side(named) as u64;
                trials.draws.apply_normals(
                    &Vec::from_iter((0..named).map(|k| points[row][2 * k + side(k)])),
                    mix(seed, key),
                    model,
                );
                model.chance = Chance::new(seed, key);
            })
            .into_iter();
        for _ in &points {
            let value = |trial| match trial {
                Trial::Done(value) => Some(value - *centre.get_or_insert(value)),
                Trial::Failed(error, _) => {
                    undecided.note(error);
                    None
                }
            };
            let values = Vec::from_iter(found.by_ref().take(width).filter_map(value));
            if values.len() == width {
                sums.add(&values);
            }
        }
    }
    sums
}
