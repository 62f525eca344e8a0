//! Plots each method's time against its error, in the SVG file named by the argument.
//!
//! `cargo run --release --example work_precision docs/work-precision.svg`

use std::error::Error;
use std::time::{Duration, Instant};

use leastaction::prelude::*;
use plotters::coord::Shift;
use plotters::prelude::*;

model! {
    struct DoublePendulum {
        coord a: angle = 2, b: angle = 0;
        let p1 = [sin(a), -cos(a)];
        mass 1 at p1;
        mass 1 at p1 + [sin(b), -cos(b)];
        gravity [0, -9.81];
    }
}

model! {
    struct VanDerPol {
        coord y = 2;
        lagrangian (der(y)^2 - y^2) / 2;
        force 1000 * (1 - y^2) * der(y) on y;
    }
}

const COLORS: [(Scheme, RGBColor); 7] = [
    (Scheme::Rk4, RGBColor(120, 120, 120)),
    (Scheme::Tsit5, RGBColor(230, 159, 0)),
    (Scheme::Dop853, RGBColor(0, 114, 178)),
    (Scheme::Vern9, RGBColor(86, 180, 233)),
    (Scheme::Taylor, RGBColor(213, 94, 0)),
    (Scheme::Radau, RGBColor(0, 158, 115)),
    (Scheme::Gauss, RGBColor(204, 121, 167)),
];

struct Problem {
    title: &'static str,
    model: AnyModel,
    until: f64,
    /// The coordinates at the end.
    exact: &'static [f64],
    is_stiff: bool,
}

impl Problem {
    fn ladder(&self, scheme: Scheme) -> Vec<Method> {
        let method = Method::new(scheme);
        let tolerances =
            |stride| (3..=15).step_by(stride).map(move |k| method.tol(10_f64.powi(-k)));
        match scheme {
            Scheme::Tsit5 | Scheme::Dop853 if self.is_stiff => tolerances(4).collect(),
            Scheme::Radau => tolerances(1).collect(),
            _ if self.is_stiff => Vec::new(),
            Scheme::Rk4 => (6..14).map(|k| method.step(0.5_f64.powi(k))).collect(),
            Scheme::Gauss => {
                (8..16).map(|k| method.step(0.5_f64.powf(f64::from(k) / 2.0))).collect()
            }
            _ => tolerances(1).collect(),
        }
    }

    /// The error at the end, and the least time that a run took, in seconds.
    fn measure(&self, method: Method) -> Result<(f64, f64), leastaction::Error> {
        let (began, mut error, mut least) = (Instant::now(), 0.0, f64::INFINITY);
        while began.elapsed() < Duration::from_millis(15) {
            let (run, simulation) = (Instant::now(), Simulation::new(&self.model).method(method));
            let end = simulation.every(self.until).until(self.until)?.last();
            least = least.min(run.elapsed().as_secs_f64());
            error = end
                .iter()
                .zip(self.exact)
                .map(|(a, b)| (a - b).abs())
                .chain([1e-15])
                .max_by(f64::total_cmp)
                .unwrap_or(f64::NAN);
        }
        Ok((error, least))
    }

    fn draw(&self, panel: &DrawingArea<SVGBackend<'_>, Shift>) -> Result<(), Box<dyn Error>> {
        let times = if self.is_stiff { 1e-5..10.0 } else { 1e-5..3e-2 };
        let mut chart = ChartBuilder::on(panel)
            .caption(self.title, ("sans-serif", 19))
            .margin(14)
            .x_label_area_size(42)
            .y_label_area_size(56)
            .build_cartesian_2d((1e-15..1e-1).log_scale(), times.log_scale())?;
        let power = |value: &f64| format!("{value:.0e}");
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("error in the coordinates at the end").y_desc("seconds").x_labels(8);
        mesh.x_label_formatter(&power).y_label_formatter(&power).label_style(("sans-serif", 15));
        mesh.max_light_lines(0).bold_line_style(RGBColor(225, 225, 225)).draw()?;
        for (scheme, color) in COLORS {
            let measured = self.ladder(scheme).into_iter().map(|method| self.measure(method));
            let mut points = measured.collect::<Result<Vec<_>, _>>()?;
            points.retain(|&(error, _)| error < 0.1);
            if !points.is_empty() {
                let style = color.filled().stroke_width(2);
                let line = chart.draw_series(LineSeries::new(points, style).point_size(2))?;
                line.label(scheme.name())
                    .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
            }
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperRight).label_font(("sans-serif", 15));
        Ok(legend.background_style(WHITE).draw()?)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let pendulum = Problem {
        title: "Double pendulum, 10 s",
        model: AnyModel::new(&DoublePendulum::default()),
        until: 10.0,
        // From heyoka in 80-bit arithmetic.
        exact: &[-0.0591842965860675, -8.144287465411294],
        is_stiff: false,
    };
    let oscillator = Problem {
        title: "Van der Pol, μ = 1000, to t = 2000",
        model: AnyModel::new(&VanDerPol::default()),
        until: 2000.0,
        // From the Test Set for IVP Solvers (Bari and CWI).
        exact: &[1.706167732170469],
        is_stiff: true,
    };
    plotters::style::register_font("sans-serif", FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| "the font cannot be read")?;
    let file = std::env::args().nth(1).unwrap_or_else(|| "work-precision.svg".into());
    let page = SVGBackend::new(&file, (960, 420)).into_drawing_area();
    page.fill(&WHITE)?;
    for (problem, panel) in [pendulum, oscillator].iter().zip(page.split_evenly((1, 2))) {
        problem.draw(&panel)?;
    }
    page.present()?;
    println!("wrote {file}");
    Ok(())
}
