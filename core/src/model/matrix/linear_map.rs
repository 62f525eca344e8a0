//! A matrix that is known by its product with a vector.
//!
//! One kernel computes the coefficients of the product at a point. The other, which is linear, then runs
//! with a different vector in each lane.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use super::colouring::{Colour, Stretch, colours};
use super::split::split;
use crate::model::kernel::{Custom, Native};
use crate::model::signature::{Coefficients, Tangent};
use crate::model::{Inputs, Kernel, tape};
use crate::number::{Block, Dual, LANES, Pack, lane_of, set_lane};

/// A square matrix.
pub(crate) struct LinearMap {
    coefficients: Kernel,
    /// How many values come before the coefficients.
    values: usize,
    product: (tape::Tape, Native),
    colours: OnceLock<Vec<Colour>>,
}

/// Each thread keeps its own, so that only its first call allocates.
#[derive(Default)]
struct Workspace {
    point: Vec<f64>,
    vectors: Vec<Block>,
    products: Vec<Block>,
}

thread_local!(static WORKSPACE: Cell<Workspace> = Cell::default());

impl LinearMap {
    /// From a kernel that gives [`Coefficients`] with this many values, and one that reads those.
    pub fn new(coefficients: &Kernel, values: usize, product: &Kernel) -> Option<Arc<Self>> {
        let Kernel::Compiled(tape, native) = product else { return None };
        let (coefficients, product) = (coefficients.clone(), (tape.clone(), *native));
        Some(Arc::new(Self { coefficients, values, product, colours: OnceLock::new() }))
    }

    /// From one kernel that is linear in its argument, if that kernel is interpreted.
    pub fn of_interpreted(kernel: &Kernel) -> Option<Arc<Self>> {
        let Kernel::Compiled(tape, Native { scalar: None, .. }) = kernel else { return None };
        let [coefficients, product] =
            split(tape).map(|tape| Kernel::Compiled(tape, Native::default()));
        Self::new(&coefficients, 0, &product)
    }

    /// The kernel of the whole matrix, by columns. The product of a symmetric one needs only one of
    /// each entry and its mirror image.
    pub fn matrix(self: &Arc<Self>, is_symmetric: bool) -> Kernel {
        Kernel::Custom(Arc::new(Matrix { map: self.clone(), is_symmetric }))
    }

    /// The kernel of the values and one product, as a [`Tangent`].
    pub fn tangent(self: &Arc<Self>) -> Kernel {
        Kernel::Custom(Arc::new(OneProduct(self.clone())))
    }

    /// Gives the values, and the products with vectors that lie end to end.
    pub fn apply(
        &self,
        inputs: &Inputs<'_, f64>,
        vectors: &[f64],
        values: &mut [f64],
        products: &mut [f64],
    ) {
        let size = self.size();
        self.at(inputs, |work| {
            values.copy_from_slice(Coefficients::split(&work.point[..], self.values).values);
            for (vectors, products) in
                vectors.chunks(LANES * size).zip(products.chunks_mut(LANES * size))
            {
                for (lane, vector) in vectors.chunks(size).enumerate() {
                    set_lane(&mut work.vectors, lane, vector);
                }
                self.multiply(work, vectors.len() / size);
                for (lane, product) in products.chunks_mut(size).enumerate() {
                    lane_of(&work.products, lane, product);
                }
            }
        });
    }

    fn colours(&self) -> &[Colour] {
        self.colours.get_or_init(|| colours(&self.product.0))
    }

    /// The matrix by columns. If `is_mirrored`, each entry also goes to its mirror image.
    fn columns(&self, inputs: &Inputs<'_, f64>, is_mirrored: bool, matrix: &mut [f64]) {
        let size = self.size();
        matrix.fill(0.0);
        self.at(inputs, |work| {
            for batch in self.colours().chunks(LANES) {
                let seed = |vectors: &mut [Block], value: f64| {
                    for (lane, colour) in batch.iter().enumerate() {
                        colour.columns.iter().for_each(|&column| vectors[column].0[lane] = value);
                    }
                };
                seed(&mut work.vectors, 1.0);
                self.multiply(work, batch.len());
                seed(&mut work.vectors, 0.0);
                for (lane, colour) in batch.iter().enumerate() {
                    for Stretch { column, rows } in &colour.stretches {
                        let entries = &work.products[rows.clone()];
                        lane_of(entries, lane, &mut matrix[column * size..][rows.clone()]);
                        if is_mirrored {
                            let images =
                                matrix[rows.start * size + column..].iter_mut().step_by(size);
                            images.zip(entries).for_each(|(image, entry)| *image = entry.0[lane]);
                        }
                    }
                }
            }
        });
    }

    fn size(&self) -> usize {
        self.product.0.outputs
    }

    /// Lends a workspace that has the coefficients at these inputs, and vectors of zeros.
    fn at(&self, inputs: &Inputs<'_, f64>, then: impl FnOnce(&mut Workspace)) {
        let mut work = WORKSPACE.take();
        work.point.resize(self.coefficients.outputs(), 0.0);
        work.vectors.clear();
        work.vectors.resize(self.size(), Block::default());
        work.products.resize(self.size(), Block::default());
        self.coefficients.scalar(inputs, &mut work.point);
        then(&mut work);
        WORKSPACE.set(work);
    }

    /// Multiplies the vectors in the first `lanes` lanes.
    fn multiply(&self, Workspace { point, vectors, products }: &mut Workspace, lanes: usize) {
        let coefficients = Coefficients::split(&point[..], self.values).coefficients;
        if let Some(native) = self.product.1.product {
            return native(coefficients, vectors, lanes, products);
        }
        tape::with_scratch(coefficients.len(), &mut |held| {
            held.iter_mut().zip(coefficients).for_each(|(block, &x)| *block = Block::splat(x));
            let inputs = Inputs {
                time: &Block::default(),
                state: &[],
                held,
                driven: &[],
                argument: vectors,
            };
            tape::run_lanes(&self.product.0, &inputs, products);
        });
    }

    /// The values and the product on dual numbers, which run from the tapes.
    fn duals(&self, inputs: &Inputs<'_, Dual>, vector: &[Dual], product: &mut [Dual]) -> Vec<Dual> {
        let mut point = vec![Dual::default(); self.coefficients.outputs()];
        self.coefficients.duals(inputs, &mut point);
        let held = point.split_off(self.values);
        tape::run_duals(
            &self.product.0,
            &Inputs { held: &held, argument: vector, ..*inputs },
            product,
        );
        point
    }
}

struct Matrix {
    map: Arc<LinearMap>,
    is_symmetric: bool,
}

impl Custom for Matrix {
    fn outputs(&self) -> usize {
        self.map.size() * self.map.size()
    }

    fn scalar(&self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
        self.map.columns(inputs, self.is_symmetric, &mut outputs[..self.outputs()]);
    }

    fn duals(&self, inputs: &Inputs<'_, Dual>, outputs: &mut [Dual]) {
        let size = self.map.size();
        outputs[..size * size].fill(Dual::default());
        for colour in self.map.colours() {
            let [mut vector, mut product] = [0; 2].map(|_| vec![Dual::default(); size]);
            colour.columns.iter().for_each(|&column| vector[column].value = 1.0);
            self.map.duals(inputs, &vector, &mut product);
            for Stretch { column, rows } in &colour.stretches {
                for row in rows.clone() {
                    outputs[column * size + row] = product[row];
                    if self.is_symmetric {
                        outputs[row * size + column] = product[row];
                    }
                }
            }
        }
    }
}

struct OneProduct(Arc<LinearMap>);

impl Custom for OneProduct {
    fn outputs(&self) -> usize {
        2 * self.0.size()
    }

    fn scalar(&self, inputs: &Inputs<'_, f64>, outputs: &mut [f64]) {
        let size = self.0.size();
        let Tangent { rates, product } = Tangent::split(&mut outputs[..2 * size], size);
        self.0.apply(inputs, &inputs.argument[..size], rates, product);
    }

    fn duals(&self, inputs: &Inputs<'_, Dual>, outputs: &mut [Dual]) {
        let Tangent { rates, product } = Tangent::split(outputs, self.0.size());
        rates.copy_from_slice(&self.0.duals(inputs, inputs.argument, product));
    }
}
