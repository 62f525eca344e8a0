//! Heat maps, and the colour bar that explains them.

use super::Color;
use super::axes::{Axes, LABEL, TICK, outline};
use super::axis::{Axis, AxisOptions};
use super::canvas::{Align, Canvas, Image};
use super::geometry::Rect;

/// Values over a plane, as columns of cells. A value that is not finite is left white.
pub(crate) struct HeatMap {
    scale: AxisOptions,
    x_edges: Vec<f64>,
    /// For each column, the edges of its cells and then their values.
    columns: Vec<(Vec<f64>, Vec<f64>)>,
}

impl HeatMap {
    /// Columns centred on `xs`, each with ascending edges of its own and one value fewer.
    pub(crate) fn columns(
        label: impl Into<String>,
        xs: &[f64],
        columns: impl IntoIterator<Item = (Vec<f64>, Vec<f64>)>,
    ) -> Self {
        let scale = AxisOptions { label: label.into(), ..AxisOptions::default() };
        Self { scale, x_edges: edges_around(xs), columns: columns.into_iter().collect() }
    }

    /// Cells centred on a grid; `value(i, j)` is at `xs[i]` and `ys[j]`.
    pub(crate) fn grid(
        label: impl Into<String>,
        xs: &[f64],
        ys: &[f64],
        value: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let column = |i| (edges_around(ys), (0..ys.len()).map(|j| value(i, j)).collect());
        Self::columns(label, xs, (0..xs.len()).map(column))
    }

    /// The values at the two ends of the colour scale.
    pub(crate) fn range(mut self, low: f64, high: f64) -> Self {
        self.scale.range = Some((low, high));
        self
    }

    /// Colours by the logarithm, and leaves zero white.
    pub(crate) fn logarithmic(mut self) -> Self {
        self.scale.logarithmic = true;
        self
    }

    pub(super) fn xs(&self) -> impl Iterator<Item = f64> {
        self.x_edges.iter().copied()
    }

    pub(super) fn ys(&self) -> impl Iterator<Item = f64> {
        self.columns.iter().flat_map(|(edges, _)| edges.iter().copied())
    }

    pub(super) fn color_bar(&self) -> ColorBar {
        let values = self.columns.iter().flat_map(|(_, values)| values.iter().copied());
        let shown =
            values.filter(|&value| value.is_finite() && (value > 0.0 || !self.scale.logarithmic));
        let (low, high) =
            shown.fold((f64::NAN, f64::NAN), |(low, high), v| (v.min(low), v.max(high)));
        let low = if self.scale.logarithmic { low.max(high * 1e-6) } else { low };
        let scale =
            AxisOptions { range: self.scale.range.or(Some((low, high))), ..self.scale.clone() };
        ColorBar { scale, shades: Color::ramp }
    }

    /// Each pixel takes the mean over its area, so that a peak thinner than a pixel still shows.
    pub(super) fn draw(&self, axes: &Axes, canvas: &mut dyn Canvas) {
        let [width, height] =
            [axes.area.width(), axes.area.height()].map(|side| (side * 1.5) as usize + 1);
        let mut sums = vec![(0.0, 0.0); width * height];
        for (sides, (edges, values)) in self.x_edges.windows(2).zip(&self.columns) {
            let across: Vec<_> = overlaps(&axes.x, sides, width).collect();
            for (ends, value) in edges.windows(2).zip(values).filter(|(_, value)| value.is_finite())
            {
                for (row, tall) in overlaps(&axes.y, ends, height) {
                    for (column, wide) in &across {
                        let (sum, area) = &mut sums[(height - 1 - row) * width + column];
                        *sum += value * tall * wide;
                        *area += tall * wide;
                    }
                }
            }
        }
        let scale = self.color_bar().axis();
        let color = |(sum, area): (f64, f64)| match scale.fraction(sum / area) {
            fraction if fraction.is_nan() => Color::WHITE.rgb,
            fraction => Color::ramp(fraction).rgb,
        };
        canvas.image(
            &Image { width, height, pixels: sums.into_iter().map(color).collect() },
            axes.area,
        );
    }
}

/// The pixels that an interval touches, out of `count` along the axis, and how much of each.
fn overlaps(axis: &Axis, ends: &[f64], count: usize) -> impl Iterator<Item = (usize, f64)> + use<> {
    let [a, b] = [ends[0], ends[1]].map(|end| axis.fraction(end) * count as f64);
    let (low, high) = (a.min(b), a.max(b).max(a.min(b) + 1e-9));
    let pixels = low.floor() as usize..(high.ceil() as usize).min(count);
    pixels.map(move |pixel| (pixel, high.min(pixel as f64 + 1.0) - low.max(pixel as f64)))
}

fn edges_around(centres: &[f64]) -> Vec<f64> {
    match *centres {
        [] => Vec::new(),
        [only] => [-0.5, 0.5].map(|side| only + side * only.abs().max(1.0)).to_vec(),
        [first, second, ..] => {
            let [before, last] = centres.last_chunk().copied().unwrap_or([first, second]);
            let between = centres.windows(2).map(|pair| pair[0].midpoint(pair[1]));
            let ends = [first - (second - first) / 2.0, last + (last - before) / 2.0];
            std::iter::once(ends[0]).chain(between).chain([ends[1]]).collect()
        }
    }
}

#[derive(Clone)]
pub(super) struct ColorBar {
    scale: AxisOptions,
    shades: fn(f64) -> Color,
}

impl ColorBar {
    /// The room that it takes beside a panel.
    pub(super) const WIDTH: f64 = 88.0;

    pub(super) fn new(label: String, low: f64, high: f64, shades: fn(f64) -> Color) -> Self {
        Self { scale: AxisOptions { label, range: Some((low, high)), logarithmic: false }, shades }
    }

    fn axis(&self) -> Axis {
        Axis::fit(&self.scale, std::iter::empty(), 0.0)
    }

    pub(super) fn draw(&self, beside: Rect, canvas: &mut dyn Canvas) {
        let bar = Rect { left: beside.right + 12.0, right: beside.right + 24.0, ..beside };
        let pixels =
            (0..=255).rev().map(|level| (self.shades)(f64::from(level) / 255.0).rgb).collect();
        canvas.image(&Image { width: 1, height: 256, pixels }, bar);
        outline(bar, canvas);
        let ticks = self.axis().ticks((bar.height() / 45.0) as usize);
        for (fraction, text) in &ticks.marks {
            let y = bar.bottom - fraction * bar.height();
            canvas.stroke(&[[bar.right, y], [bar.right + 3.0, y]], 1.0, Color::GREY);
            canvas.text(text, [bar.right + 6.0, y], TICK, Align::Left, Color::GREY);
        }
        let label = format!(
            "{} {}",
            self.scale.label,
            if ticks.offset.is_empty() {
                String::new()
            } else {
                format!("(scale {})", ticks.offset)
            }
        );
        let at = [beside.right + Self::WIDTH + 2.0, bar.centre()[1]];
        canvas.text(label.trim(), at, LABEL, Align::Vertical, Color::INK);
    }
}
