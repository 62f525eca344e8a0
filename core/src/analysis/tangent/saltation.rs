//! Takes perturbations through an instant.
//!
//! A perturbed run meets an event later by some δt. If the event maps x to R(x), and the rates are
//! f⁻ before it and f⁺ after, then a perturbation δ at a fixed time becomes R′(δ + f⁻ δt) − f⁺ δt.
//! An instant is a chain of such stages, each with the δt of its own cause.

use super::{Bundle, slopes};
use crate::Error;
use crate::error::Short;
use crate::model::blueprint::Trigger;
use crate::model::point::DualPoint;
use crate::model::{Point, Role};
use crate::run::clock::Clock;
use crate::run::events::{MOST_LOGGED, contact};
use crate::run::{Event, Passage};

/// A point with its contact forces set, and ẋ there.
struct Stage {
    point: Point,
    rates: Vec<f64>,
}

impl Stage {
    fn new(mut point: Point) -> Self {
        contact::support(&mut point);
        Self { rates: point.compute(Role::Derivative, &[]), point }
    }

    /// The point on dual numbers that follow the motion itself.
    fn moving(&self) -> DualPoint {
        let mut dual = self.point.to_duals();
        dual.time.slope = 1.0;
        slopes::write(&mut dual, &self.rates);
        dual
    }
}

/// The perturbations on their way through an instant.
struct Transit<'a> {
    bundle: &'a Bundle,
    clock: Clock,
    now: Stage,
    vectors: &'a mut [f64],
    /// The δt of each perturbation at the latest stage.
    shifts: Vec<f64>,
}

impl Bundle {
    /// Takes `vectors` from the passage's arrival to `departure`, a point of the model itself.
    /// Returns how much later each perturbed run comes to the last thing that happened.
    pub fn cross(
        &self,
        passage: &Passage,
        departure: &Point,
        clock: Clock,
        vectors: &mut [f64],
    ) -> Result<Vec<f64>, Error> {
        let (arrival, shifts) = (self.strip(&passage.arrival), vec![0.0; self.count()]);
        if passage.events.is_empty() && arrival.held == departure.held {
            return Ok(shifts);
        }
        let refuse = |reason: &str| {
            Error::inconclusive(self.what, format!("at t = {}, {reason}", Short(departure.time)))
        };
        if passage.events.len() >= MOST_LOGGED {
            return Err(refuse("too many impacts coincide to take derivatives through them"));
        }
        let mut transit =
            Transit { bundle: self, clock, now: Stage::new(arrival), vectors, shifts };
        transit.pass(passage, departure);
        if transit.vectors.iter().chain(&transit.shifts).all(|x| x.is_finite()) {
            return Ok(transit.shifts);
        }
        Err(refuse("the motion only grazes an event or a switch, and has no derivative"))
    }
}

impl Transit<'_> {
    fn pass(&mut self, passage: &Passage, departure: &Point) {
        let base = self.bundle.base.clone();
        let mut causes: Vec<(usize, Vec<f64>)> =
            passage.crossings.iter().filter_map(|&gap| Some((gap, self.shifts_of(gap)?))).collect();
        if passage.crossings.is_empty() && departure.time != self.clock.origin {
            let reached = self.reached(passage, departure);
            causes.extend(reached.into_iter().filter_map(|gap| Some((gap, self.shifts_of(gap)?))));
        }
        self.shifts = match causes.first() {
            Some((_, shifts)) => shifts.clone(),
            None => self.shifts_of_release(departure).unwrap_or(self.shifts.clone()),
        };
        let is_grazing = causes.is_empty() && !passage.crossings.is_empty();
        if is_grazing && self.shifts.iter().all(|&shift| shift == 0.0) && self.jumps(departure) {
            return self.shifts.fill(f64::NAN);
        }
        for (gap, shifts) in causes.extract_if(.., |(gap, _)| *gap >= base.events.len()) {
            let (mut next, flag) =
                (self.now.point.clone(), base.layout.switches.start + gap - base.events.len());
            next.held[flag] = departure.held[flag];
            self.shifts = shifts;
            self.go_to(next, |_| {});
        }
        for event in &passage.events {
            if let Some(own) = causes.iter().position(|(gap, _)| *gap == event.index) {
                self.shifts = causes.swap_remove(own).1;
            }
            self.fire(event);
        }
        let resting = contact::resting(departure);
        self.go_to(departure.clone(), |dual| slopes::close(dual, &resting));
    }

    /// The gaps that did something because they came to zero just where the step was to end anyway,
    /// so that no search found them to cross.
    fn reached(&self, passage: &Passage, departure: &Point) -> Vec<usize> {
        let (base, arrival) = (&self.bundle.base, &self.now.point);
        let flags = base.layout.switches.clone().zip(base.events.len()..);
        let turned = flags.filter(|&(flag, _)| arrival.held[flag] != departure.held[flag]);
        let gaps = self.now.moving().compute(Role::Gaps, &[]);
        let pace = self.now.rates.iter().fold(0.0, |most, rate| rate.abs().max(most));
        let is_passing = |&gap: &usize| {
            let (value, rate) = (gaps[gap].value.abs(), gaps[gap].slope.abs());
            rate > 1e-9 * pace && value <= rate * (1e-9 + self.clock.blur(arrival.time))
        };
        let fired = passage.events.iter().map(|event| event.index);
        let mut reached: Vec<_> =
            fired.chain(turned.map(|(_, gap)| gap)).filter(is_passing).collect();
        reached.dedup();
        reached
    }

    /// Whether the state or its rate is other on departure than now.
    fn jumps(&self, departure: &Point) -> bool {
        let after = Stage::new(departure.clone());
        after.point.state != self.now.point.state || after.rates != self.now.rates
    }

    fn lifted(&self) -> impl Iterator<Item = DualPoint> {
        let vectors = self.vectors.chunks_exact(self.bundle.width()).enumerate();
        vectors.map(|(number, vector)| self.bundle.lift(&self.now.point, number, vector))
    }

    /// How much later a quantity that passes through zero here does so in each perturbed run.
    fn shifts_where_zero(&self, slope: impl Fn(DualPoint) -> f64) -> Option<Vec<f64>> {
        let rate = slope(self.now.moving());
        (rate != 0.0 && rate.is_finite()).then(|| self.lifted().map(|x| -slope(x) / rate).collect())
    }

    fn shifts_of(&self, gap: usize) -> Option<Vec<f64>> {
        self.shifts_where_zero(|point| point.compute(Role::Gaps, &[])[gap].slope)
    }

    /// The shifts of a resting contact that lets go here, as its force falls to zero.
    fn shifts_of_release(&self, departure: &Point) -> Option<Vec<f64>> {
        let resting = contact::resting(&self.now.point);
        let released = resting.iter().position(|contact| departure.held[contact.flag] == 0.0)?;
        self.shifts_where_zero(|mut point| slopes::support(&mut point, &resting)[released])
    }

    /// The shifts of the present tick of an `every`, whose period may be a parameter.
    fn shifts_of_tick(&self, event: usize) -> Vec<f64> {
        let earlier = &self.bundle.base.events[..event];
        let place = 2 * earlier.iter().filter(|rule| rule.trigger == Trigger::Every).count();
        let elapsed = (self.now.point.time - self.clock.origin).abs();
        let shift = |point: DualPoint| {
            let schedule = point.compute(Role::Schedule, &[]);
            let (period, first) = (schedule[place], schedule[place + 1]);
            let ticks = ((elapsed - first.value) / period.value).round();
            self.clock.direction * (first.slope + ticks * period.slope)
        };
        self.lifted().map(shift).collect()
    }

    fn fire(&mut self, event: &Event) {
        let (mut next, direction) = (self.now.point.clone(), self.clock.direction);
        for index in 0..self.bundle.width() {
            let own = index < self.bundle.base.layout.dimension;
            let place = if own { index } else { index + self.bundle.carried().len() };
            *next.variable_mut(index) = event.after[place];
        }
        match self.bundle.base.events[event.index].trigger {
            Trigger::Contact => {
                self.go_to(next, |dual| slopes::strike(dual, event.index, direction))
            }
            trigger => {
                if trigger == Trigger::Every {
                    self.shifts = self.shifts_of_tick(event.index);
                }
                self.go_to(next, |dual| slopes::jump(dual, event.index));
            }
        }
    }

    /// One stage of the saltation rule.
    fn go_to(&mut self, next: Point, map: impl Fn(&mut DualPoint)) {
        let next = Stage::new(next);
        let vectors = self.vectors.chunks_exact_mut(self.bundle.width());
        for (number, (vector, &shift)) in vectors.zip(&self.shifts).enumerate() {
            let follow = |vector: &mut [f64], rates: &[f64], time: f64| {
                if time != 0.0 {
                    vector.iter_mut().zip(rates).for_each(|(slope, rate)| *slope += rate * time);
                }
            };
            follow(vector, &self.now.rates, shift);
            let mut dual = self.bundle.lift(&self.now.point, number, vector);
            dual.time.slope = shift;
            map(&mut dual);
            slopes::read(&dual, vector);
            follow(vector, &next.rates, -shift);
        }
        self.now = next;
    }
}
