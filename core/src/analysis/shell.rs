//! Starts that lie on one section and have one energy.

use rand::RngExt;

use super::setup::{Setup, Span};
use crate::ensemble::generator;
use crate::error::Short;
use crate::model::{Point, assembly, rank, start};
use crate::{AnyModel, Error, Kind, Remedy, Variable};

/// A box of which less than about one part in this many has the energy is refused.
const MOST_DRAWS: usize = 100_000;

/// The settings of a [`Shell`], as they were given.
#[derive(Clone, Debug, Default)]
pub(super) struct Request {
    pub section: Option<(String, f64)>,
    pub energy: Option<f64>,
    pub spans: Vec<Span>,
    pub seed: u64,
}

/// A section of an energy surface, mapped by two of the other variables.
pub(super) struct Shell {
    /// The model, on the section.
    model: AnyModel,
    time: f64,
    pub energy: f64,
    /// The section's own velocity, which the energy fixes.
    solved: usize,
    pub axes: [(Variable, Span); 2],
    seed: u64,
}

impl Shell {
    pub fn new(what: &'static str, setup: &Setup, request: &Request) -> Result<Self, Error> {
        let (mut model, n) = (setup.model.clone(), setup.model.definition.layout.nq);
        if model.definition.layout.nv < 2 || model.find("energy").is_err() {
            let reason = "starts at one energy need two or more coordinates; try lyapunov";
            return Err(Error::unsupported(what, reason));
        }
        let missing = |setting, remedy| Error::invalid(setting, "it is needed").offering(&[remedy]);
        let (name, value) =
            request.section.as_ref().ok_or_else(|| missing("section", Remedy::GiveSection))?;
        let section = setup.series(name)?;
        let Some(crossed) =
            coordinate_of(&section, &model).filter(|_| section.kind() == Kind::Coordinate)
        else {
            let reason = "starts at one energy need a section on a coordinate that is one number";
            return Err(Error::invalid(name, reason));
        };
        model.set(section.name(), *value)?;
        let energy = request.energy.ok_or_else(|| missing("energy", Remedy::GiveEnergy))?;
        if !energy.is_finite() {
            return Err(Error::not_finite("energy", energy));
        }
        let axis = |span: &Span| {
            span.check()?;
            let variable = setup.series(&span.name)?;
            match coordinate_of(&variable, &setup.model) {
                Some(other) if other != crossed && !variable.is_guess() => {
                    Ok((variable, span.clone()))
                }
                _ => Err(Error::invalid(
                    &span.name,
                    "it must be a free coordinate other than the section's, or its momentum or velocity",
                )),
            }
        };
        let [first, second] = &request.spans[..] else {
            let reason = "give two ranges: another coordinate, and its momentum or velocity";
            return Err(Error::invalid("over", reason));
        };
        let axes = [axis(first)?, axis(second)?];
        if set_by(&axes[0].0, &model) == set_by(&axes[1].0, &model) {
            return Err(Error::invalid("over", "both ranges set the same variable"));
        }
        // What is wrong with the parameters is wrong for every start, and is better said once.
        if let Err(error @ Error::Requirement { .. }) = setup.model.at(setup.run.from) {
            return Err(error);
        }
        let solved = n + crossed;
        Ok(Self { model, time: setup.run.from, energy, solved, axes, seed: request.seed })
    }

    /// The point of the box that lies at these fractions of its sides.
    pub fn place(&self, fractions: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|i| self.axes[i].1.at(fractions[i]))
    }

    /// The random place with this number, uniform among those that have the energy.
    pub fn draw(&self, number: usize) -> Result<[f64; 2], Error> {
        let mut rng = generator(self.seed, number as u64);
        let mut places = (0..MOST_DRAWS).map(|_| self.place([rng.random(), rng.random()]));
        places.find(|&place| self.start(place).is_some()).ok_or_else(|| self.out_of_reach())
    }

    pub fn out_of_reach(&self) -> Error {
        let has_energy = |k: u32| {
            let (model, _) = self.placed(self.place([k / 5, k % 5].map(|k| f64::from(k) / 4.0)));
            let mut point = Point::new(&model.definition);
            start::declare(&mut point, &model, self.time);
            (model.definition.constraints.is_empty() || assembly::solve_guesses(&mut point))
                && point.energy().is_some_and(f64::is_finite)
        };
        if !(0..25).any(has_energy) {
            let reason = "no start in the box meets the constraints and has a finite energy";
            return Error::invalid("over", reason).offering(&[Remedy::ChangeRanges]);
        }
        let energy = Short(self.energy);
        Error::invalid("energy", format!("no start in the box has {energy}"))
            .offering(&[Remedy::RaiseEnergy, Remedy::ChangeRanges])
    }

    /// The model at a place, and the momenta that it is to have. The velocities to be found are zero.
    fn placed(&self, place: [f64; 2]) -> (AnyModel, Vec<(usize, f64)>) {
        let (mut model, mut momenta) = (self.model.clone(), Vec::new());
        for ((variable, _), value) in self.axes.iter().zip(place) {
            let (index, is_momentum) =
                (set_by(variable, &model), variable.kind() == Kind::Momentum);
            model.given[index] = Some(if is_momentum { 0.0 } else { value });
            momenta.extend(is_momentum.then_some((index, value)));
        }
        model.given[self.solved] = Some(0.0);
        (model, momenta)
    }

    /// The model that starts at a place, if the energy allows that.
    pub fn start(&self, place: [f64; 2]) -> Option<AnyModel> {
        let (mut model, momenta) = self.placed(place);
        let (mut point, n) = (Point::new(&model.definition), model.definition.layout.nq);
        start::declare(&mut point, &model, self.time);
        let units = rank::inertial_scales(&point);
        for &(index, momentum) in &momenta {
            model.given[index] = Some(momentum * units[index - n].powi(2));
        }
        let mut excess = |velocity: f64| {
            model.given[self.solved] = Some(velocity);
            self.match_momenta(&mut model, &mut point, &momenta, &units)?;
            Some(point.energy()? - self.energy).filter(|excess| excess.is_finite())
        };
        // About the speed that would make up the energy, and enough to show above its rounding.
        let lack = excess(0.0)?.abs().max(1e-6 * self.energy.abs());
        let speed = units[self.solved - n] * if lack > 0.0 { lack.sqrt() } else { 1.0 };
        let velocity = speed * larger_root(&mut |x| excess(speed * x))?;
        excess(velocity)?;
        Some(model)
    }

    /// Sets velocities so that their momenta have these values, and leaves `point` at that start.
    /// Their `units` are 1 / √Mⱼⱼ.
    fn match_momenta(
        &self,
        model: &mut AnyModel,
        point: &mut Point,
        momenta: &[(usize, f64)],
        units: &[f64],
    ) -> Option<()> {
        let n = model.definition.layout.nq;
        let mut declare = |model: &AnyModel, velocity: usize| {
            start::declare(point, model, self.time);
            let is_free = model.definition.constraints.is_empty();
            (is_free || assembly::solve_guesses(point)).then(|| {
                let speeds = point.state[n..].iter().zip(units).map(|(v, unit)| v.abs() / unit);
                (point.momenta()[velocity - n], speeds.fold(0.0, f64::max))
            })
        };
        declare(model, n)?;
        // Newton's method on each in turn, which takes one round for one momentum of a usual model.
        for _ in 0..if momenta.is_empty() { 0 } else { 200 } {
            let mut is_met = true;
            for &(index, wanted) in momenta {
                let (velocity, unit) = (model.given[index]?, units[index - n]);
                let (now, speed) = declare(model, index)?;
                if now == wanted {
                    continue;
                }
                let size = unit * speed.max(unit * wanted.abs().max(now.abs()));
                let nudge = if model.definition.quadratic { 1.0 } else { 1e-6 } * size;
                model.given[index] = Some(velocity + nudge);
                let change = (wanted - now) * nudge / (declare(model, index)?.0 - now);
                model.given[index] = Some(velocity + change);
                let lack = wanted - declare(model, index)?.0;
                is_met &= change.abs() <= 1e-13 * size
                    || momenta.len() == 1 && lack.abs() <= 1e-14 * wanted.abs();
            }
            if is_met {
                return Some(());
            }
        }
        momenta.is_empty().then_some(())
    }
}

/// The place among the velocities that a coordinate, a velocity or a momentum goes with. A part of a
/// quaternion has none.
pub(super) fn coordinate_of(variable: &Variable, model: &AnyModel) -> Option<usize> {
    let n = model.definition.layout.nq;
    match variable.kind() {
        Kind::Coordinate => model.definition.velocity_of(variable.index()),
        Kind::Velocity => Some(variable.index() - n),
        Kind::Momentum => Some(variable.index() - model.series().len()),
        _ => None,
    }
}

/// The place in the state vector that an axis sets.
fn set_by(variable: &Variable, model: &AnyModel) -> usize {
    match variable.kind() {
        Kind::Coordinate => variable.index(),
        _ => model.definition.layout.nq + coordinate_of(variable, model).unwrap_or(0),
    }
}

/// The larger root of a function with one minimum, by parabolas: the first is exact where the
/// kinetic energy is quadratic. Its argument is a pure number, of the order of 1.
fn larger_root(function: &mut impl FnMut(f64) -> Option<f64>) -> Option<f64> {
    let (mut x, mut width) = (0.0, 1.0);
    for round in 0..100 {
        let Some(middle) = function(x) else {
            x = (x != 0.0).then_some(0.8 * x)?;
            continue;
        };
        let (Some(left), Some(right)) = (function(x - width), function(x + width)) else {
            width = (width > 1e-9).then_some(width / 16.0)?;
            continue;
        };
        let (a, b) = ((left + right) / 2.0 - middle, (right - left) / 2.0);
        let discriminant = b * b - 4.0 * a * middle;
        let root = discriminant.sqrt();
        let change = width
            * match discriminant {
                0.0.. if b > 0.0 => -2.0 * middle / (b + root),
                0.0.. => (root - b) / (2.0 * a),
                _ => -b / (2.0 * a),
            };
        let is_settled = change.abs() <= 1e-10 * width.max(x.abs());
        if !change.is_finite() || is_settled && round > 0 {
            return (change.is_finite() && discriminant >= 0.0).then_some(x + change);
        }
        x += change;
        width = (0.01 * x.abs()).max(0.01 * width).max(1e-4);
    }
    None
}
