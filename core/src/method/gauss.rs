//! Gauss–Legendre collocation with four stages, of order 8.
//!
//! It is symplectic on Hamilton's equations, so a model with momenta is stepped in (q, p). To keep
//! rounding from making the energy drift, the coefficients, the iteration and the compensated sum
//! follow Antoñana, Makazaga and Murua, *Numerical Algorithms* 76 (2017).

use super::bootstrap::Bootstrap;
use super::convergence::Convergence;
use super::{Dense, Integrator, Step};
use crate::method::RightHandSide;
use crate::model::{Definition, Role};
use crate::number::{LaneSet, Pack, Real, dispatch};

const STAGES: usize = 4;
const NODES: [f64; STAGES] =
    [0.06943184420297371, 0.33000947820757187, 0.6699905217924281, 0.9305681557970263];
const WEIGHTS: [f64; STAGES] =
    [0.17392742256872692, 0.32607257743127305, 0.32607257743127305, 0.17392742256872692];
/// aᵢⱼ / bⱼ, rounded so that μᵢⱼ + μⱼᵢ = 1 exactly: the condition for being symplectic.
const SHARES: [[f64; STAGES]; STAGES] = [
    [0.5, -0.08158975003227997, 0.03872592656788576, -0.020440420684040728],
    [1.08158975003228, 0.5, -0.08550375141051925, 0.03872592656788576],
    [0.9612740734321142, 1.0855037514105192, 0.5, -0.08158975003227997],
    [1.0204404206840407, 0.9612740734321142, 1.08158975003228, 0.5],
];
/// From the increments of one step to a guess at those of the next.
const EXTRAPOLATION: [[f64; STAGES]; STAGES] = [
    [-0.3043475322896335, 0.5560939709183108, -1.0294085679737872, 2.191699902136537],
    [-3.667677403095109, 6.246427614654768, -9.46401244076669, 11.574646496723345],
    [-13.783927085129498, 22.244205449220566, -29.80681363156252, 29.836782226170214],
    [-14.971892910590412, 23.52091860319091, -29.864571097947245, 27.864733549197386],
];

/// One variable of the equations that are integrated: a coordinate, a momentum or another.
#[derive(Clone, Copy, Default)]
struct Variable<P> {
    value: P,
    /// What rounding has left out of `value`.
    carry: P,
    /// h bᵢ times its rate at each stage.
    increments: [P; STAGES],
    /// Its value at each stage.
    stages: [P; STAGES],
}

pub(crate) struct Gauss<P> {
    /// How many velocities are replaced by momenta: all, or none if the model lacks Hamilton's
    /// equations, as one with nq ≠ nv does.
    momenta: usize,
    variables: Vec<Variable<P>>,
    /// The velocities at each stage, as last found from the momenta.
    velocities: Vec<[P; STAGES]>,
    /// Where the last step ended, and its size. A step that starts there goes on from `variables`,
    /// since a round trip through the velocities would add rounding.
    last_end: Vec<P>,
    last_size: P,
    /// The inputs and outputs of a kernel.
    state: Vec<P>,
    argument: Vec<P>,
    rates: Vec<P>,
    convergence: Convergence<P>,
    inversion: Convergence<P>,
    bootstrap: Bootstrap<P>,
}

#[inline(always)]
fn weigh<V: Real>(weights: &[f64; STAGES], increments: &[V::Pack; STAGES], mut sum: V) -> V {
    for (&weight, increment) in weights.iter().zip(increments) {
        sum = V::constant(weight).mul_add(V::load(increment), sum);
    }
    sum
}

impl<P: Pack> Gauss<P> {
    pub fn new(definition: &Definition) -> Self {
        let dimension = definition.layout.dimension;
        let momenta = definition.kernel(Role::Hamilton).map_or(0, |_| definition.layout.nv);
        let zeros = vec![P::default(); dimension];
        Self {
            momenta,
            variables: vec![Variable::default(); dimension],
            velocities: vec![Default::default(); momenta],
            last_end: zeros.clone(),
            last_size: P::default(),
            state: zeros.clone(),
            argument: vec![P::default(); momenta],
            rates: zeros,
            convergence: Convergence::new(dimension),
            inversion: Convergence::new(momenta),
            bootstrap: Bootstrap::new(dimension),
        }
    }

    /// Guesses the increments from the last step's, and starts anew in lanes that have none.
    #[inline(always)]
    fn predict<V: Real<Pack = P>>(&mut self, rhs: &mut RightHandSide<P>, step: &Step<P>) {
        let (last_size, zero) = (V::load(&self.last_size), V::constant(0.0));
        let mut jump = last_size.if_zero(V::constant(1.0), zero);
        for (start, end) in step.start.iter().zip(&self.last_end) {
            jump = jump + (V::load(start) - V::load(end)).abs();
        }
        let unmoved = LaneSet(jump.if_zero(V::constant(1.0), zero).positive_lanes());
        let anew = step.live.without(unmoved.without(step.fresh));
        let n = self.momenta;
        if n > 0 && !anew.is_empty() {
            rhs.drive(&step.time, &step.start);
            rhs.run(Role::Momenta, &step.time, &step.start, &[], &mut self.argument);
        }
        let (anew, ratio) = (V::load(&anew.flags()), V::load(&step.size) / last_size);
        for (i, variable) in self.variables.iter_mut().enumerate() {
            let start =
                if (n..2 * n).contains(&i) { &self.argument[i - n] } else { &step.start[i] };
            anew.if_positive(V::load(start), V::load(&variable.value)).store(&mut variable.value);
            anew.if_positive(zero, V::load(&variable.carry)).store(&mut variable.carry);
            let last = variable.increments;
            for (increment, weights) in variable.increments.iter_mut().zip(&EXTRAPOLATION) {
                anew.if_positive(zero, weigh(weights, &last, zero) * ratio).store(increment);
            }
        }
        for (velocities, start) in self.velocities.iter_mut().zip(&step.start[n..]) {
            *velocities = [*start; STAGES];
        }
    }

    /// Finds the stages from the increments, and notes how far they moved.
    #[inline(always)]
    fn place_stages<V: Real<Pack = P>>(&mut self) {
        for (variable, [moved, magnitude]) in
            self.variables.iter_mut().zip(&mut self.convergence.changes)
        {
            let (value, carry) = (V::load(&variable.value), V::load(&variable.carry));
            let (mut change, mut size) = (V::constant(0.0), V::constant(0.0));
            for (stage, shares) in variable.stages.iter_mut().zip(&SHARES) {
                let placed = value + weigh(shares, &variable.increments, carry);
                (change, size) = (change + (placed - V::load(stage)).abs(), size + placed.abs());
                placed.store(stage);
            }
            change.store(moved);
            size.store(magnitude);
        }
    }

    /// Finds one stage's increments, in the lanes that still iterate.
    #[inline(always)]
    fn evaluate<V: Real<Pack = P>>(
        &mut self,
        rhs: &mut RightHandSide<P>,
        step: &Step<P>,
        stage: usize,
        active: &P,
    ) {
        let (n, mut time) = (self.momenta, step.time);
        V::load(&step.size).mul_add(V::constant(NODES[stage]), V::load(&time)).store(&mut time);
        for (value, variable) in self.state.iter_mut().zip(&self.variables) {
            *value = variable.stages[stage];
        }
        if n == 0 {
            rhs.rates(&time, &self.state, &mut self.rates);
        } else {
            for i in 0..n {
                self.argument[i] =
                    std::mem::replace(&mut self.state[n + i], self.velocities[i][stage]);
            }
            rhs.evaluations += 1;
            rhs.drive(&time, &self.state);
            rhs.run(Role::Hamilton, &time, &self.state, &self.argument, &mut self.rates);
        }
        let (active, weight) = (V::load(active), V::load(&step.size) * V::constant(WEIGHTS[stage]));
        for (variable, rate) in self.variables.iter_mut().zip(&self.rates) {
            let increment = &mut variable.increments[stage];
            active.if_positive(V::load(rate) * weight, V::load(increment)).store(increment);
        }
        for (velocities, rate) in self.velocities.iter_mut().zip(&self.rates) {
            let velocity = &mut velocities[stage];
            active.if_positive(V::load(rate), V::load(velocity)).store(velocity);
        }
    }

    /// Replaces the momenta in `step.end` by velocities, and says in which lanes they were found.
    #[inline(always)]
    fn find_velocities<V: Real<Pack = P>>(
        &mut self,
        rhs: &mut RightHandSide<P>,
        step: &mut Step<P>,
    ) -> LaneSet {
        let n = self.momenta;
        for i in 0..n {
            self.argument[i] =
                std::mem::replace(&mut step.end[n + i], self.velocities[i][STAGES - 1]);
        }
        self.inversion.begin(step.accepted);
        while !self.inversion.active.is_empty() {
            rhs.evaluations += 1;
            rhs.drive(&step.end_time, &step.end);
            rhs.run(Role::Hamilton, &step.end_time, &step.end, &self.argument, &mut self.rates);
            let active = V::load(&self.inversion.active.flags());
            for (i, [moved, magnitude]) in self.inversion.changes.iter_mut().enumerate() {
                let (old, new) = (V::load(&step.end[n + i]), V::load(&self.rates[i]));
                (new - old).abs().store(moved);
                (new.abs() + V::load(&step.start[n + i]).abs()).store(magnitude);
                active.if_positive(new, old).store(&mut step.end[n + i]);
            }
            if rhs.definition.quadratic {
                return step.accepted;
            }
            self.inversion.review::<V>();
        }
        self.inversion.converged
    }

    #[inline(always)]
    fn advance<V: Real<Pack = P>>(&mut self, rhs: &mut RightHandSide<P>, step: &mut Step<P>) {
        self.predict::<V>(rhs, step);
        self.place_stages::<V>();
        self.convergence.begin(step.live);
        while !self.convergence.active.is_empty() {
            let active = self.convergence.active.flags();
            for stage in 0..STAGES {
                self.evaluate::<V>(rhs, step, stage, &active);
            }
            self.place_stages::<V>();
            self.convergence.review::<V>();
        }
        step.accepted = self.convergence.converged;
        let accepted = V::load(&step.accepted.flags());
        for (i, variable) in self.variables.iter_mut().enumerate() {
            let start = V::load(&variable.value);
            // Where the iteration diverged, its last values would be taken for a blow-up.
            let change = weigh(&[1.0; STAGES], &variable.increments, V::load(&variable.carry));
            let end = accepted.if_positive(start + change, V::load(&step.start[i]));
            (start - end + change).store(&mut variable.carry);
            end.store(&mut variable.value);
            end.store(&mut step.end[i]);
        }
        if self.momenta > 0 {
            step.accepted = self.find_velocities::<V>(rhs, step);
            for lane in step.live.without(step.accepted) {
                for (end, start) in step.end.iter_mut().zip(&step.start) {
                    end.lanes_mut()[lane] = start.lanes()[lane];
                }
            }
        }
        rhs.rates(&step.end_time, &step.end, &mut step.end_rates);
        self.last_end.copy_from_slice(&step.end);
        self.last_size = step.size;
    }
}

impl<P: Pack> Integrator<P> for Gauss<P> {
    fn attempt(&mut self, rhs: &mut RightHandSide<P>, step: &mut Step<P>) {
        dispatch!(P, |V| self.advance::<V>(rhs, step));
    }

    fn interpolate(&mut self, rhs: &mut RightHandSide<P>, step: &Step<P>, dense: &mut Dense<P>) {
        let bootstrap = &mut self.bootstrap;
        dispatch!(P, |V| bootstrap.fill::<V>(rhs, step, dense));
    }
}
