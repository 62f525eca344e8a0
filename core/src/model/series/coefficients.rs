//! The memory in which recurrences work, and the coefficients that they leave there.

pub(crate) const MOST_ORDER: usize = 24;

/// k, 1 / k and 1 / (k + 1).
#[inline(always)]
pub(super) fn driven(k: usize) -> [f64; 3] {
    static TABLE: [[f64; 3]; MOST_ORDER] = {
        let (mut table, mut k) = ([[0.0; 3]; MOST_ORDER], 1);
        while k < MOST_ORDER {
            table[k] = [k as f64, 1.0 / k as f64, 1.0 / (k + 1) as f64];
            k += 1;
        }
        table
    };
    TABLE[k]
}

/// What running the recurrences leaves.
pub(crate) struct Coefficients<P> {
    pub order: usize,
    /// How many series there are: the variables of the state, and then the roots.
    pub width: usize,
    /// A row of those for each order from 0 to `order`. The last coefficient of a root is not found.
    pub series: Vec<P>,
    /// The rows of the other histories.
    pub(super) memory: Vec<P>,
}

impl<P: Copy + Default> Coefficients<P> {
    pub fn new(order: usize) -> Self {
        Self { order, width: 0, series: Vec::new(), memory: Vec::new() }
    }

    /// For `width` series, and rows of `length` packs in the memory.
    #[inline(always)]
    pub(super) fn make_room(&mut self, width: usize, length: usize) {
        if self.series.len() != (self.order + 1) * width || self.memory.len() != self.order * length
        {
            self.resize(width, length);
        }
    }

    #[cold]
    #[inline(never)]
    fn resize(&mut self, width: usize, length: usize) {
        self.width = width;
        self.series.resize((self.order + 1) * width, P::default());
        self.memory.resize(self.order * length, P::default());
    }

    /// The coefficients of one order.
    #[inline(always)]
    pub fn row(&self, k: usize) -> &[P] {
        &self.series[k * self.width..][..self.width]
    }

    /// Coefficient k of series `i`.
    #[inline(always)]
    pub fn term(&self, i: usize, k: usize) -> &P {
        &self.series[k * self.width + i]
    }
}
