//! Runs recurrences that are generated Rust.

use super::coefficients::{Coefficients, driven};
use super::histories::{Past, get, packs, set};
use crate::model::Inputs;
use crate::model::code::{Code, Io, for_each_lane, run_part};
use crate::number::{Block, InFlight, Pack, PerPack, Real, dispatch, set_lane};

/// [`leastaction_symbolic::Recurrences`] as generated Rust.
pub trait Recurrences {
    /// Order 0.
    type Heads: Code;
    /// Each later order.
    type Order: Code;
    /// The length of the state vector.
    const DIMENSION: usize;
    /// How many histories are roots.
    const ROOTS: usize;
    /// The convolutions.
    fn sums<V: Real>(past: &Past<'_, V>) -> impl AsRef<[V]>;
}

/// Fills in the coefficients for a step of this size.
type Expand<P> = fn(&Inputs<'_, P>, &P, &mut Coefficients<P>);

/// A model's generated recurrences.
#[derive(Clone, Copy, Debug)]
pub struct CompiledSeries {
    scalar: Expand<f64>,
    lanes: Expand<Block>,
}

impl CompiledSeries {
    /// Compiles them for one trajectory and for lanes.
    pub const fn new<R: Recurrences>() -> Self {
        Self { scalar: run_scalar::<R>, lanes: run_lanes::<R> }
    }

    #[inline]
    pub(crate) fn expand<P: Pack>(
        self,
        inputs: &Inputs<'_, P>,
        size: &P,
        into: &mut Coefficients<P>,
    ) {
        P::choose::<Expander>(self.scalar, self.lanes)(inputs, size, into);
    }
}

struct Expander;

impl PerPack for Expander {
    type For<P: 'static> = Expand<P>;
}

/// What one order reads and writes.
struct Order<'a, V: Real> {
    time: V,
    heads: &'a [V::Pack],
    driven: [f64; 2],
    integration: V,
    sums: &'a [V],
    /// The row of this order, and the next.
    rows: [&'a mut [V::Pack]; 2],
    dimension: usize,
    histories: usize,
}

impl<V: Real> Io<V> for Order<'_, V> {
    #[inline(always)]
    fn time(&self) -> V {
        self.time
    }
    #[inline(always)]
    fn state(&self, index: usize) -> V {
        get(self.rows[0], index)
    }
    #[inline(always)]
    fn held(&self, index: usize) -> V {
        get(self.heads, index)
    }
    #[inline(always)]
    fn driven(&self, index: usize) -> V {
        if index < 2 { V::constant(self.driven[index]) } else { self.integration }
    }
    #[inline(always)]
    fn argument(&self, index: usize) -> V {
        self.sums[index]
    }
    #[inline(always)]
    fn store(&mut self, index: usize, value: V) {
        let place = self.dimension + index;
        set(self.rows[place / self.histories], place % self.histories, value);
    }
}

fn run_scalar<R: Recurrences>(inputs: &Inputs<'_, f64>, size: &f64, into: &mut Coefficients<f64>) {
    dispatch!(f64, |V| run::<V, R>(inputs, size, into));
}

fn run_lanes<R: Recurrences>(
    inputs: &Inputs<'_, Block>,
    size: &Block,
    into: &mut Coefficients<Block>,
) {
    dispatch!(InFlight<1>, |V| run::<V, R>(inputs, size, into), else {
        lane_by_lane(run_scalar::<R>, inputs, size, into)
    });
}

/// The portable set has no copy for lanes, to keep users' builds quick.
#[inline(never)]
fn lane_by_lane(
    scalar: Expand<f64>,
    inputs: &Inputs<'_, Block>,
    size: &Block,
    into: &mut Coefficients<Block>,
) {
    let mut one = Coefficients::new(into.order);
    for_each_lane(inputs, None, &mut |lane, inputs| {
        scalar(inputs, &size.0[lane], &mut one);
        into.series.resize(one.series.len(), Block::default());
        set_lane(&mut into.series, lane, &one.series);
    });
}

#[inline(always)]
fn run<V: Real, R: Recurrences>(
    inputs: &Inputs<'_, V::Pack>,
    size: &V::Pack,
    coefficients: &mut Coefficients<V::Pack>,
) {
    let [heads, row] = [R::Heads::SIZES[4], R::Order::SIZES[4]].map(packs::<V>);
    coefficients.make_room(R::DIMENSION + R::ROOTS, heads + coefficients.order * row);
    for part in 0..V::PARTS {
        expand::<R, V>(inputs, size, coefficients, part * V::WIDTH);
    }
}

#[inline(always)]
fn expand<R: Recurrences, V: Real>(
    inputs: &Inputs<'_, V::Pack>,
    size: &V::Pack,
    coefficients: &mut Coefficients<V::Pack>,
    first_lane: usize,
) {
    let (dimension, histories) = (R::DIMENSION, R::Order::SIZES[4]);
    let (size, length) = (V::load_from(size, first_lane), packs::<V>(histories));
    let (heads, rows) = coefficients.memory.split_at_mut(packs::<V>(R::Heads::SIZES[4]));
    run_part::<R::Heads, V>(
        inputs,
        first_lane,
        #[inline(always)]
        |index, value| set(heads, index, value),
    );
    for i in 0..dimension {
        set(rows, i, get::<V>(heads, i) * size);
    }
    for k in 1..coefficients.order {
        let (past, rest) = rows.split_at_mut((k - 1) * length);
        let (present, next) = rest[..2 * length].split_at_mut(length);
        let past = Past { rows: past, length };
        let (sums, [order, reciprocal, integration]) = (R::sums::<V>(&past), driven(k));
        R::Order::run(&mut Order {
            time: if k == 1 { size } else { V::constant(0.0) },
            heads,
            driven: [order, reciprocal],
            integration: size * V::constant(integration),
            sums: sums.as_ref(),
            rows: [present, next],
            dimension,
            histories,
        });
    }
    let sizes = [dimension + R::ROOTS, packs::<V>(R::Heads::SIZES[4]), length];
    coefficients.gather::<V>(&inputs.state[..dimension], sizes, first_lane);
}
