//! Short trial runs, which tell how large a scene grows and how fast it moves.

use leastaction::{AnyModel, Dop853, Error, Point, Simulation};
use serde::Serialize;

use super::{Stage, Vector, point_at};

/// The seconds of playing that a trial covers.
const TRIAL_SECONDS: f64 = 15.0;

/// How a model is best shown.
pub(crate) struct Framing {
    pub stage: Stage,
    pub extent: Extent,
    /// The model's time that passes in a second of playing.
    pub pace: f64,
}

impl Framing {
    pub(crate) fn new(model: &AnyModel) -> Self {
        let first = trial(model, 1.0);
        let stage = Stage::new(model, &first.points);
        let pace = pace(model, &stage, &first);
        let points = if pace == 1.0 { first.points } else { trial(model, pace).points };
        let stage = Stage::new(model, &points);
        Self { extent: Extent::of(&stage, &points), stage, pace }
    }
}

/// The start of a run, at a loose tolerance and on a small budget.
pub(crate) struct Trial {
    pub points: Vec<Point>,
    stopped: bool,
    finished: bool,
}

/// What `TRIAL_SECONDS` seconds of playing at this pace would show. A larger model gets fewer steps and points.
pub(crate) fn trial(model: &AnyModel, pace: f64) -> Trial {
    let size = model.series().len().max(1);
    let method = Dop853::new(1e-6).max_steps((100_000 / size).clamp(30, 3000) as u64);
    let every = TRIAL_SECONDS * pace / (20_000 / size).clamp(20, 400) as f64;
    let run = Simulation::new(model)
        .method(method)
        .project(true)
        .every(every)
        .until(TRIAL_SECONDS * pace);
    let path = match &run {
        Ok(path) => Some(path),
        Err(Error::Failed(failure)) => failure.so_far(),
        Err(_) => None,
    };
    let points =
        path.iter().flat_map(|path| (0..path.times().len()).map(|row| path.point(row))).collect();
    Trial { points, stopped: run.as_ref().is_ok_and(|path| path.stopped()), finished: run.is_ok() }
}

/// Real time where that can be followed by eye; otherwise a round number that makes it so.
fn pace(model: &AnyModel, stage: &Stage, first: &Trial) -> f64 {
    // The share of the picture that a quick point crosses in unit time.
    let rate = |trial: &Trial| {
        let extent = Extent::of(stage, &trial.points);
        extent.figure_speed / extent.size()
    };
    let round = |pace: f64| {
        let decade = 10_f64.powf(pace.log10().floor());
        let digit = [5.0, 2.0].into_iter().find(|digit| digit * decade <= pace).unwrap_or(1.0);
        if pace.is_normal() { digit * decade } else { 1.0 }
    };
    let duration = |trial: &Trial| {
        trial.points.last().filter(|_| trial.stopped).map(Point::time).filter(|&end| end > 0.0)
    };
    let longest = |trial: &Trial| duration(trial).map_or(f64::INFINITY, |end| end / 3.0);
    match rate(first) {
        rate if rate > 4.0 => return round((3.5 / rate).min(longest(first))),
        rate if rate > 0.15 || first.stopped || !first.finished => {
            return round(longest(first).min(1.0));
        }
        _ => {}
    }
    let mut slower = [10.0, 100.0, 1000.0].into_iter().map(|pace| (pace, trial(model, pace)));
    // A motion that only drifts away looks the same at every pace, and so never passes this test.
    let settled =
        slower.find(|(pace, trial)| trial.stopped || rate(trial) * pace * TRIAL_SECONDS > 3.0);
    settled.map_or(1.0, |(_, trial)| round((0.4 / rate(&trial)).min(longest(&trial)).max(1.0)))
}

/// The box that holds a motion, and its usual greatest rates.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Extent {
    pub low: [f64; 3],
    pub high: [f64; 3],
    /// The speed and the angular velocity that tracers seldom exceed.
    pub speed: f64,
    pub turning: f64,
    /// The same speed for any drawn point.
    #[serde(skip)]
    figure_speed: f64,
}

impl Extent {
    pub(crate) fn of(stage: &Stage, points: &[Point]) -> Self {
        let (mut low, mut high) = (Vector::repeat(f64::MAX), Vector::repeat(f64::MIN));
        let (mut speeds, mut turnings, mut quickest) = (Vec::new(), Vec::new(), Vec::new());
        for point in points {
            let (scene, rates) = (stage.scene(point), stage.rates(point));
            for (at, radius) in stage.outline(&scene) {
                let reach = Vector::new(1.0, 1.0, f64::from(stage.spatial)) * radius.abs();
                let (least, most) = (point_at(&scene, at) - reach, point_at(&scene, at) + reach);
                if (most - least).sum().is_finite() {
                    (low, high) = (low.inf(&least), high.sup(&most));
                }
            }
            quickest.push(
                stage
                    .outline(&scene)
                    .map(|(at, _)| point_at(&rates, at).norm())
                    .fold(0.0, f64::max),
            );
            for [.., speed, turning] in stage.traces(point) {
                speeds.push(speed);
                turnings.push(turning);
            }
        }
        if low.x > high.x {
            (low, high) = (Vector::zeros(), Vector::zeros());
        }
        if (high - low).max() <= 1e-9 * high.amax() {
            let room = Vector::new(1.0, 1.0, f64::from(stage.spatial)) * high.amax().max(1.0);
            (low, high) = (low - room, high + room);
        }
        let [speed, turning] = [speeds, turnings]
            .map(|values| Some(quantile(values, 0.98)).filter(|&top| top > 0.0).unwrap_or(1.0));
        Self {
            low: low.into(),
            high: high.into(),
            speed,
            turning,
            figure_speed: quantile(quickest, 0.97),
        }
    }

    /// Its longest side.
    pub(crate) fn size(&self) -> f64 {
        (Vector::from(self.high) - Vector::from(self.low)).max()
    }
}

fn quantile(mut values: Vec<f64>, level: f64) -> f64 {
    values.retain(|value| value.is_finite());
    values.sort_by(f64::total_cmp);
    values.get((values.len() as f64 * level) as usize).copied().unwrap_or(0.0)
}
