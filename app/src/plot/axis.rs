//! An axis: its range, its ticks, and where a value falls on it.

/// Larger values are drawn as this, so that the difference of any two is finite.
const LARGEST: f64 = 4e307;

/// What a panel asks of an axis.
#[derive(Clone, Default)]
pub(super) struct AxisOptions {
    pub label: String,
    pub range: Option<(f64, f64)>,
    pub logarithmic: bool,
}

pub(super) struct Axis {
    /// The ends; on a logarithmic axis, their logarithms.
    low: f64,
    high: f64,
    logarithmic: bool,
}

/// The marks along an axis.
pub(super) struct Ticks {
    /// How far along each one is, from 0 to 1, and its text.
    pub marks: Vec<(f64, String)>,
    /// What was taken from every value to keep the texts short, as `+ 1000`; or nothing.
    pub offset: String,
}

impl Axis {
    /// An axis that holds the values, with a `margin` at each end as a fraction of their range.
    pub(super) fn fit(
        options: &AxisOptions,
        values: impl Iterator<Item = f64>,
        margin: f64,
    ) -> Self {
        let mut axis = Self { low: 0.0, high: 1.0, logarithmic: options.logarithmic };
        let asked = options.range.and_then(|(low, high)| axis.extent([low, high].into_iter()));
        let margin = if asked.is_some() { 0.0 } else { margin };
        if let Some((low, high)) = asked.or_else(|| axis.extent(values)) {
            let size = low.abs().max(high.abs());
            let room = match high - low {
                _ if size < 1e-290 => 1.0,
                span if span <= size * 1e-14 => size * 0.05,
                span => span * margin,
            };
            (axis.low, axis.high) = (low - room, high + room);
        }
        axis
    }

    fn extent(&self, values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
        let places = values.map(|value| self.linear(value)).filter(|place| !place.is_nan());
        places.map(|place| (place, place)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    fn linear(&self, value: f64) -> f64 {
        let place = if self.logarithmic { value.log10() } else { value };
        if place.is_finite() { place.clamp(-LARGEST, LARGEST) } else { f64::NAN }
    }

    pub(super) fn span(&self) -> f64 {
        self.high - self.low
    }

    /// Widens the axis about its middle.
    pub(super) fn widen_to(&mut self, span: f64) {
        let room = (span.min(2.0 * LARGEST) - self.span()).max(0.0) / 2.0;
        (self.low, self.high) = (self.low - room, self.high + room);
    }

    /// 0 at the low end and 1 at the high end; NaN for a value that has no place.
    pub(super) fn fraction(&self, value: f64) -> f64 {
        ((self.linear(value) - self.low) / self.span()).clamp(-1e6, 1e6)
    }

    pub(super) fn ticks(&self, most: usize) -> Ticks {
        if self.logarithmic && self.span() >= 1.5 {
            return self.decades(most);
        }
        let ends = [self.low, self.high];
        let [low, high] = ends.map(|end| if self.logarithmic { 10_f64.powf(end) } else { end });
        // Ticks are counted in the power of ten that brings the range between 1 and 10.
        let exponent = (high - low).log10().floor() as i32;
        let unit = 10_f64.powi(exponent);
        let far = low.abs().min(high.abs()) > 1e4 * unit;
        let origin =
            if far { (low.midpoint(high) / unit / 10.0).round() * 10.0 * unit } else { 0.0 };
        let scaled = [low, high].map(|end| (end - origin) / unit);
        let mark = |at: f64| (self.fraction(origin + at * unit), round_number(at, exponent));
        let marks = round_steps(scaled, most.max(3)).map(mark);
        let sign = if origin < 0.0 { '−' } else { '+' };
        let size = round_number((origin / unit).abs().round(), exponent);
        Ticks {
            marks: marks.filter(|(at, _)| (-1e-9..=1.0 + 1e-9).contains(at)).collect(),
            offset: if far { format!("{sign} {size}") } else { String::new() },
        }
    }

    fn decades(&self, most: usize) -> Ticks {
        let stride = (self.span() / most.max(2) as f64).ceil() as usize;
        let powers = (self.low.ceil() as i32..=self.high.floor() as i32).step_by(stride.max(1));
        let mark = |power| ((f64::from(power) - self.low) / self.span(), round_number(1.0, power));
        Ticks { marks: powers.map(mark).collect(), offset: String::new() }
    }
}

/// The multiples of 1, 2 or 5 × 10ⁿ in a range from 1 to 10 long: the finest that give at most `most`.
fn round_steps([low, high]: [f64; 2], most: usize) -> impl Iterator<Item = f64> {
    let multiples =
        |step: f64| (low / step - 1e-9).ceil() as i32..=(high / step + 1e-9).floor() as i32;
    let steps = [0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0];
    let step = steps.into_iter().find(|&step| multiples(step).count() <= most).unwrap_or(10.0);
    multiples(step).map(move |multiple| f64::from(multiple) * step)
}

/// `digits` × 10^`exponent` in its shortest form, without the rounding error of the product.
fn round_number(digits: f64, exponent: i32) -> String {
    let value: f64 = format!("{digits:.3}e{exponent}").parse().unwrap_or(0.0);
    let text = match value.abs() {
        0.0 => "0".into(),
        1e-4..1e6 => value.to_string(),
        _ => format!("{value:e}"),
    };
    text.replace('-', "−")
}
