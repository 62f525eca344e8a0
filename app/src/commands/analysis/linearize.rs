//! `linearize`: A, B, C and D, and a Bode diagram.

use std::f64::consts::{PI, TAU};

use leastaction::AnyModel;
use leastaction::analysis::{Linearize, StateSpace};
use leastaction::nalgebra::{Complex, DMatrix};
use serde_json::{Value, json};

use super::modes::{PointFlags, eigenvalue_table};
use super::{AnalysisReport, Outputs, by_name};
use crate::commands::{Context, examples};
use crate::error::{Error, Result};
use crate::output::{Units, by_rows, matrix_table};
use crate::plot::{Color, Mark, Panel, Plot};
use crate::settings::{ModelFlags, OutputFlags, value};

/// How many evenly spaced frequencies a Bode diagram has, and how many pairs of input and output.
const FREQUENCIES: usize = 400;
const MOST_CURVES: usize = 8;

/// Find the matrices A, B, C and D of the linear model, and its frequency response
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "linearize quadrotor --set tilt=0 --input thrust --output p --plot bode.png",
    "linearize bicycle --input steering --output lean --set nudge=0",
]))]
pub(crate) struct LinearizeCommand {
    /// A parameter, or a family of them, that is an input; repeat it for more
    #[arg(long, value_name = "PARAM")]
    input: Vec<String>,
    /// A series, or a family of them, that is an output; repeat it for more
    #[arg(long, value_name = "SERIES")]
    output: Vec<String>,
    /// Take the equilibrium near the start, in place of the start
    #[arg(long)]
    rest: bool,
    /// The angular frequencies of --plot and --out [default: a decade beyond the eigenvalues]
    #[arg(long, value_name = "LO..HI", value_parser = band)]
    band: Option<[f64; 2]>,
    #[command(flatten)]
    point: PointFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    files: OutputFlags,
}

fn band(text: &str) -> Result<[f64; 2], String> {
    let (low, high) = value::ends(text)?;
    let (low, high) = (value::positive(low)?, value::positive(high)?);
    if low < high { Ok([low, high]) } else { Err("the lower end must come first".into()) }
}

impl LinearizeCommand {
    pub(crate) fn execute(self, context: &Context) -> Result {
        let model = &self.model.load(context)?;
        let outputs = Outputs::new(&self.files, model, context)?;
        let has_table = outputs.data.as_ref().is_some_and(|file| file.extension() != "json");
        let has_response = has_table || outputs.picture.is_some();
        if has_response && (self.input.is_empty() || self.output.is_empty()) {
            return Err(Error::input("a frequency response needs an --input and an --output"));
        }
        let linear =
            Linearize::new(model).from(self.point.time).project(self.point.project).rest(self.rest);
        let linear = self.input.iter().fold(linear, |linear, name| linear.input(name));
        let linear = self.output.iter().fold(linear, |linear, name| linear.output(name)).find()?;
        let eigenvalues = linear.eigenvalues().unwrap_or_else(|error| {
            context.warn(format!("the eigenvalues are left out: {error}"));
            Vec::new()
        });
        let frequencies = if has_response { frequencies(&eigenvalues, self.band) } else { vec![] };
        let response = linear.response(&frequencies);
        outputs.send(&Report { model, linear, eigenvalues, frequencies, response })
    }
}

/// Evenly spaced in their logarithm, with more about each resonance, which may be narrow.
fn frequencies(eigenvalues: &[Complex<f64>], band: Option<[f64; 2]>) -> Vec<f64> {
    let sizes = eigenvalues.iter().map(|z| libm::hypot(z.re, z.im)).filter(|&size| size > 0.0);
    let most = sizes.clone().reduce(f64::max).unwrap_or(1.0);
    let least = sizes.filter(|&size| size > 1e-12 * most).fold(most, f64::min);
    let [low, high] = band.unwrap_or([least / 10.0, most * 10.0]);
    let span = libm::log(high) - libm::log(low);
    let even = (0..=FREQUENCIES).map(|k| low * libm::exp(span * k as f64 / FREQUENCIES as f64));
    let peaks = eigenvalues.iter().filter(|z| z.im > 0.0).flat_map(|z| {
        let width = z.re.abs().max(1e-4 * z.im);
        [-3.0, -1.0, -0.1, 0.1, 1.0, 3.0].map(|widths| z.im + widths * width)
    });
    let mut all: Vec<_> = even.chain(peaks.filter(|peak| (low..high).contains(peak))).collect();
    all.sort_by(f64::total_cmp);
    all.dedup();
    all
}

/// A matrix's name, those of its rows and of its columns, and its entries by rows.
type Labelled<'a> = (&'a str, &'a [String], &'a [String], Vec<Vec<f64>>);

struct Report<'a> {
    model: &'a AnyModel,
    linear: StateSpace,
    eigenvalues: Vec<Complex<f64>>,
    frequencies: Vec<f64>,
    response: Vec<DMatrix<Complex<f64>>>,
}

impl Report<'_> {
    fn matrices(&self) -> [Labelled<'_>; 4] {
        let linear = &self.linear;
        let (z, u, y) = (linear.states(), linear.inputs(), linear.outputs());
        [
            ("A", z, z, linear.a()),
            ("B", z, u, linear.b()),
            ("C", y, z, linear.c()),
            ("D", y, u, linear.d()),
        ]
        .map(|(name, rows, columns, matrix)| {
            (name, rows, columns, by_rows(matrix.as_slice(), rows.len()))
        })
    }

    /// For each output and input: `y/u`, and the gain and the phase at each frequency. The phase is continuous.
    fn curves(&self) -> impl Iterator<Item = (String, Vec<[f64; 2]>)> {
        let (inputs, outputs) = (self.linear.inputs(), self.linear.outputs());
        let pairs = (0..outputs.len()).flat_map(|y| (0..inputs.len()).map(move |u| (y, u)));
        pairs.map(|(y, u)| {
            let mut before = -PI / 4.0;
            let polar = self.response.iter().map(|matrix| {
                let Complex { re, im } = matrix[(y, u)];
                let angle = libm::atan2(im, re);
                // Half a turn, as at an undamped resonance, is taken as a lag.
                let phase = angle + TAU * ((before - angle) / TAU - 1e-6).round();
                before = if phase.is_finite() { phase } else { before };
                [libm::hypot(re, im), phase]
            });
            (format!("{}/{}", outputs[y], inputs[u]), polar.collect())
        })
    }
}

impl AnalysisReport for Report<'_> {
    fn json(&self) -> Value {
        let linear = &self.linear;
        let point = self.model.series().iter().zip(linear.point().state());
        let mut report = json!({
            "model": self.model.name(),
            "point": by_name(point.map(|(series, &value)| (series.name(), value))),
            "states": linear.states(),
            "inputs": linear.inputs(),
            "outputs": linear.outputs(),
            "eigenvalues": Vec::from_iter(self.eigenvalues.iter().map(|each| [each.re, each.im])),
        });
        self.matrices().into_iter().for_each(|(name, _, _, rows)| report[name] = json!(rows));
        report
    }

    fn table(&self, _: &Units) -> String {
        let matrices = self.matrices().into_iter();
        let tables = matrices.filter_map(|(name, rows, columns, entries)| {
            matrix_table(name, rows, columns, &entries)
        });
        Vec::from_iter(tables.chain([eigenvalue_table(&self.eigenvalues).to_string()])).join("\n")
    }

    fn header(&self) -> Vec<String> {
        let columns =
            self.curves().flat_map(|(name, _)| [format!("gain({name})"), format!("phase({name})")]);
        ["frequency".into()].into_iter().chain(columns).collect()
    }

    fn rows(&self) -> impl Iterator<Item = Vec<f64>> {
        let curves: Vec<_> = self.curves().map(|curve| curve.1).collect();
        self.frequencies.iter().enumerate().map(move |(row, &frequency)| {
            [frequency].into_iter().chain(curves.iter().flat_map(|curve| curve[row])).collect()
        })
    }

    fn picture(&self, _: &Units) -> Plot {
        let responds =
            |curve: &(String, Vec<[f64; 2]>)| curve.1.iter().any(|[gain, _]| *gain > 0.0);
        let curves: Vec<_> = self.curves().filter(responds).collect();
        let panel = |label: &str, height: fn([f64; 2]) -> f64| {
            let lines =
                curves.iter().take(MOST_CURVES).enumerate().map(|(index, (name, polar))| {
                    let points =
                        self.frequencies.iter().copied().zip(polar.iter().copied().map(height));
                    Mark::line(points).label(name).color(Color::series(index))
                });
            Panel::new("frequency (rad/s)", label).log_x().marks(lines)
        };
        let remark = match curves.len() {
            0 => ", which is zero".into(),
            1..=MOST_CURVES => String::new(),
            count => format!(", the first {MOST_CURVES} of {count}"),
        };
        Plot::new(format!("{}: frequency response{remark}", self.model.name()))
            .panel(panel("gain (dB)", |[gain, _]| 20.0 * libm::log10(gain)))
            .panel(panel("phase (deg)", |[_, phase]| (1e6 * phase.to_degrees()).round() / 1e6))
    }
}
