//! The results of one run.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use super::recorder::{Column, Sink};
use crate::Method;
use crate::error::{Cause, Error, Failure, Short};
use crate::model::constraint::impact::Round;
use crate::model::{Kind, Point, State, Variable};

/// The series of one run at its output times, and what happened on the way.
///
/// `S` is the model's [`State`].
#[derive(Clone)]
pub struct Trajectory<S = Vec<f64>> {
    /// The start, which has the parameters.
    start: Point,
    pub(super) times: Vec<f64>,
    /// Every series, then whatever else a [`Point`] needs.
    columns: Vec<Vec<f64>>,
    sources: Vec<Column>,
    /// The name and the values of each running statistic.
    pub(super) running: Vec<(String, Vec<f64>)>,
    method: Method,
    pub(super) events: Vec<Event>,
    pub(super) warnings: Vec<Warning>,
    pub(super) stopped: bool,
    pub(super) steps: u64,
    pub(super) evaluations: u64,
    state: PhantomData<fn() -> S>,
}

impl Trajectory {
    pub(super) fn new(start: Point, method: Method) -> Self {
        let (definition, layout) = (&start.definition, &start.definition.layout);
        let series = (0..definition.series.len()).map(|index| Column::of_series(definition, index));
        let flags = (layout.switches.start..layout.slips.end).map(Column::Held);
        let sources: Vec<Column> =
            series.chain(flags).chain((0..layout.driven()).map(Column::Driven)).collect();
        Self {
            start,
            times: Vec::new(),
            columns: vec![Vec::new(); sources.len()],
            sources,
            running: Vec::new(),
            method,
            events: Vec::new(),
            warnings: Vec::new(),
            stopped: false,
            steps: 0,
            evaluations: 0,
            state: PhantomData,
        }
    }

    pub(super) fn sources(&self) -> &[Column] {
        &self.sources
    }

    /// Cuts the results before the first value that is not finite, and gives the failure.
    pub(super) fn cut_at_first_gap(&mut self) -> Option<Error> {
        let series =
            self.columns.iter().zip(self.start.definition.series.iter().map(Variable::name));
        let series =
            series.chain(self.running.iter().map(|(name, column)| (column, name.as_str())));
        let gaps = series
            .filter_map(|(column, name)| Some((column.iter().position(|x| !x.is_finite())?, name)));
        let (row, name) = gaps.min_by_key(|(row, _)| *row)?;
        let error = Error::failed(self.times[row], Cause::NotFinite { name: name.into() });
        self.times.truncate(row);
        self.running.iter_mut().for_each(|(_, column)| column.truncate(row));
        self.columns.iter_mut().for_each(|column| column.truncate(row));
        self.stopped = false;
        Some(error)
    }

    /// The warning for a run by this method, if its absolute tolerance is over a hundredth of every
    /// variable, and so far coarser than its relative one.
    pub(super) fn judge_tolerance(&self, method: Method) -> Option<Warning> {
        let [absolute, _] = method.absolute_tolerance();
        let values = self.columns[..self.start.state.len()].iter().flatten();
        let largest = values.fold(0.0, |most, x| x.abs().max(most));
        let is_coarse = absolute > largest * (100.0 * method.tolerance.relative).max(0.01);
        (is_coarse && largest > 0.0 && method.fixed_step().is_none())
            .then_some(Warning::CoarseTolerance { absolute, largest })
    }

    pub(super) fn typed<S>(self) -> Trajectory<S> {
        let Self {
            start,
            times,
            columns,
            sources,
            running,
            method,
            events,
            warnings,
            stopped,
            steps,
            evaluations,
            ..
        } = self;
        Trajectory {
            start,
            times,
            columns,
            sources,
            running,
            method,
            events,
            warnings,
            stopped,
            steps,
            evaluations,
            state: PhantomData,
        }
    }
}

impl Failure {
    /// The results up to then, where a [`Simulation`](crate::Simulation) had begun to record them.
    pub fn so_far(&self) -> Option<&Trajectory> {
        self.so_far.as_ref()?.downcast_ref()
    }

    /// The same, without a copy of what may fill the memory.
    #[doc(hidden)]
    pub fn into_so_far(self) -> Option<Trajectory> {
        self.so_far?.downcast().ok().map(std::sync::Arc::unwrap_or_clone)
    }
}

impl Sink for Trajectory {
    fn put(&mut self, column: usize, _: usize, values: &[f64]) {
        self.columns[column].extend_from_slice(values);
    }
}

impl<S: State> Trajectory<S> {
    /// The output times.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// One series at each output time, by a name such as `theta_dot[2]`, `energy` or `x_momentum`.
    pub fn series(&self, name: &str) -> Result<&[f64], Error> {
        match self.running.iter().find(|(known, _)| known == name) {
            Some((_, values)) => Ok(values),
            None => Ok(&self.columns[self.start.definition.series_index(name)?]),
        }
    }

    /// The method that it was integrated with. For a model with noise, that says which step was chosen.
    pub fn method(&self) -> Method {
        self.method
    }

    /// Every series with its values; the momenta are left out.
    pub fn columns(&self) -> impl Iterator<Item = (&Variable, &[f64])> {
        let all = self.start.definition.series.iter().zip(&self.columns);
        all.filter(|(variable, _)| variable.kind() != Kind::Momentum)
            .map(|(variable, column)| (variable, &column[..]))
    }

    /// The state at output time number `row`.
    ///
    /// # Panics
    ///
    /// If there are not that many output times.
    pub fn state(&self, row: usize) -> S {
        let columns = &self.columns[..self.start.definition.layout.variables()];
        S::from_values(&columns.iter().map(|column| column[row]).collect::<Vec<_>>())
    }

    /// The state at each output time.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = S> + ExactSizeIterator {
        (0..self.times.len()).map(|row| self.state(row))
    }

    /// The state at the end.
    pub fn last(&self) -> S {
        self.states().next_back().unwrap_or_else(|| S::from_values(&self.start.variables()))
    }

    /// The model at output time number `row`, to evaluate or to draw.
    ///
    /// # Panics
    ///
    /// If there are not that many output times.
    pub fn point(&self, row: usize) -> Point {
        let mut point = Point { time: self.times[row], ..self.start.clone() };
        for (source, column) in self.sources.iter().zip(&self.columns) {
            match *source {
                Column::State(i) => point.state[i] = column[row],
                Column::Held(i) => point.held[i] = column[row],
                Column::Driven(i) => point.driven[i] = column[row],
                Column::Derived(_) => {}
            }
        }
        point
    }

    /// The events that fired, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Whether an event ended the run.
    pub fn stopped(&self) -> bool {
        self.stopped
    }

    /// The accepted steps.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The evaluations of the derivative.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// What the run found worth saying.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl<S> fmt::Debug for Trajectory<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Trajectory");
        fields
            .field("rows", &self.times.len())
            .field("end", &self.times.last())
            .field("steps", &self.steps);
        fields
            .field("events", &self.events.len())
            .field("stopped", &self.stopped)
            .finish_non_exhaustive()
    }
}

/// One firing of a `when`, an `every` or a `contact`.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Its place among the model's events.
    pub(crate) index: usize,
    pub(crate) name: Cow<'static, str>,
    pub(crate) action: Action,
    pub(crate) time: f64,
    pub(crate) before: Vec<f64>,
    pub(crate) after: Vec<f64>,
}

/// What an [`Event`] did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    /// It ran its body.
    Body,
    /// It took an impulse. The contacts of one round follow each other in the log.
    Impact {
        round: Round,
        is_first: bool,
    },
    Friction {
        sticks: bool,
    },
}

impl Event {
    /// The statement's name if it has one, otherwise its head as written.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// For a friction, whether it has stuck here or begun to slip. It is `None` for any other event, and
    /// for an impact.
    pub fn sticks(&self) -> Option<bool> {
        match self.action {
            Action::Friction { sticks } => Some(sticks),
            _ => None,
        }
    }

    /// When it fired.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The state vector and the discrete variables just before it.
    pub fn before(&self) -> &[f64] {
        &self.before
    }

    /// The same just after it.
    pub fn after(&self) -> &[f64] {
        &self.after
    }
}

/// Something to know about a run that did not stop it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// An explicit method is crawling through a stiff problem.
    #[non_exhaustive]
    Stiff {
        /// When that became clear.
        time: f64,
    },
    /// The absolute tolerance that was set is not small beside any variable, so the results may be wrong.
    #[non_exhaustive]
    CoarseTolerance {
        /// The absolute tolerance.
        absolute: f64,
        /// The largest magnitude of any variable.
        largest: f64,
    },
    /// A table was read beyond its ends, where it holds its end values.
    #[non_exhaustive]
    BeyondTable {
        /// Its name.
        table: String,
        /// Its first and its last argument.
        ends: [f64; 2],
    },
    /// The log of events is full. Later ones fire, and are not logged.
    #[non_exhaustive]
    LogFull {
        /// When it filled.
        time: f64,
        /// The limit for this model.
        events: usize,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LogFull { time, events } => write!(
                f,
                "the log reached its limit of {events} events at t = {}; later ones fire but are not logged",
                Short(*time)
            ),
            Self::CoarseTolerance { absolute, largest } => write!(
                f,
                "the absolute tolerance is {}, and no variable exceeds {largest:.1e}, so the results may be wrong; set only the relative tolerance",
                Short(*absolute)
            ),
            Self::BeyondTable { table, ends: [first, last] } => write!(
                f,
                "the table `{table}` goes from {} to {}, and was read beyond that, where it holds its end values",
                Short(*first),
                Short(*last)
            ),
            Self::Stiff { time } => write!(
                f,
                "the model is stiff at t = {}, and stability keeps the steps short; `radau` should be much faster",
                Short(*time)
            ),
        }
    }
}

impl crate::AnyModel {
    /// A warning for each table that an ensemble or an analysis of this model has read beyond its ends. A
    /// [`Trajectory`] has [warnings](Trajectory::warnings) of its own.
    pub fn table_warnings(&self) -> impl Iterator<Item = Warning> {
        self.definition.table_warnings()
    }
}

impl crate::model::Definition {
    pub(super) fn table_warnings(&self) -> impl Iterator<Item = Warning> {
        self.overrun_tables()
            .map(|(table, ends)| Warning::BeyondTable { table: table.into(), ends })
    }
}
