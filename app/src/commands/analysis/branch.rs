//! `branch`: equilibria or periodic orbits over a parameter, and their bifurcations.

use leastaction::AnyModel;
use leastaction::analysis::{Arm, Branch, BranchPoint, Diagram, Stability};
use serde_json::{Value, json};

use super::returns::{OrbitFlags, returning};
use super::{
    AnalysisReport, NamedRange, Outputs, by_name, check_angles, objective_unit, pairs, progress,
    variables,
};
use crate::commands::{Context, examples};
use crate::error::Result;
use crate::output::{Table, Units, short};
use crate::plot::{Color, Mark, Panel, Plot};
use crate::settings::{Integrate, ModelFlags, OutputFlags, StartFlags, value};

/// Follow an equilibrium or a periodic orbit over a parameter, round its folds, and locate its bifurcations
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "branch duffing --over w=0.5..2 --period '2*pi/w' --plot resonance.png",
    "branch lorenz --over rho=0..30 --set x=0 --set y=0 --set z=0 --switch",
]))]
pub(crate) struct BranchCommand {
    /// The parameter, or `energy`. The branch begins near the start at LO, which may be the greater
    #[arg(long, value_name = "NAME=LO..HI")]
    over: NamedRange,
    /// Also follow the new branch at the first branch point or period doubling, and so on, up to N times
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "1", value_parser = value::whole::<usize>)]
    switch: Option<usize>,
    /// What to report and plot: a series, `max(x)`, `min(x)`, `mean(x)` or `rms(x)` over an orbit, or `t` for its
    /// period; repeat it for more [default: the first variable, or its greatest value]
    #[arg(long, value_name = "OBJECTIVE")]
    report: Vec<String>,
    #[command(flatten)]
    closing: OrbitFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl BranchCommand {
    pub(crate) fn execute(self, context: &Context) -> Result {
        let model = &self.model.load_without_noise(context)?;
        let outputs = Outputs::new(&self.output, model, context)?;
        check_angles(std::slice::from_ref(&self.over), model, context);
        let branch = Branch::new(model).integration(&self.start.integration())?;
        let diagram = (self.report.iter())
            .fold(returning!(branch, orbit: self.closing, model), |all, objective| {
                all.report(objective)
            })
            .over(&self.over.name, self.over.range.clone())
            .switches(self.switch.unwrap_or(0))
            .on_progress(progress("branch"))
            .follow()?;
        let (first, rest) =
            diagram.arms()[0].points().split_first().expect("an arm has its first point");
        let is_same = |point: &BranchPoint| {
            point.spectrum() == first.spectrum() && point.state().state() == first.state().state()
        };
        if !rest.is_empty() && rest.iter().all(is_same) {
            let name = &self.over.name;
            context.warn_of(
                &self.over.flag(),
                &format!("varying {name} changes neither the state nor its small motions"),
            );
        }
        outputs.send(&Report { model, name: &self.over.name, diagram })
    }
}

struct Report<'a> {
    model: &'a AnyModel,
    name: &'a str,
    diagram: Diagram,
}

impl Report<'_> {
    /// Every point, with the number of its arm.
    fn points(&self) -> impl Iterator<Item = (usize, &BranchPoint)> {
        self.diagram
            .arms()
            .iter()
            .enumerate()
            .flat_map(|(number, arm)| arm.points().iter().map(move |point| (number, point)))
    }

    /// The places of the objectives that say more than the parameter, the period and the state.
    fn extra_objectives(&self) -> impl Iterator<Item = usize> {
        let is_known = |name: &str| {
            name == "t"
                || name == self.name
                || self.model.find(name).is_ok_and(|all| all[0].kind().is_input())
        };
        (0..self.diagram.objectives().len())
            .filter(move |&k| !is_known(&self.diagram.objectives()[k]))
    }

    fn point(&self, arm: usize, point: &BranchPoint) -> Value {
        let mut object = json!({
            "arm": arm,
            "at": point.at(),
            "state": by_name(variables(self.model, point.state())),
            "values": by_name(self.diagram.objectives().iter().zip(point.values().iter().copied())),
            "stability": point.stability().to_string(),
        });
        point.period().inspect(|&period| object["period"] = period.into());
        object[if point.period().is_some() { "multipliers" } else { "eigenvalues" }] =
            pairs(point.spectrum());
        object
    }

    fn arm_table(&self, arm: &Arm, units: &Units) -> String {
        let columns = Vec::from_iter(
            self.diagram.objectives().iter().map(|objective| objective_unit(objective, units)),
        );
        let labels = columns.iter().map(|(_, label)| label.clone());
        let mut table = Table::new(
            [String::new(), units.label(self.name)]
                .into_iter()
                .chain(labels)
                .chain(["stability after".into()]),
        );
        let (points, last) = (arm.points(), arm.points().len() - 1);
        let mut rows = Vec::from_iter(
            arm.bifurcations().iter().map(|each| (each.kind().to_string(), each.index())),
        );
        rows.insert(0, ("start".into(), 0));
        rows.extend(rows.last().is_none_or(|row| row.1 < last).then(|| ("end".into(), last)));
        for (word, index) in rows {
            let values = points[index]
                .values()
                .iter()
                .zip(&columns)
                .map(|(value, (scale, _))| short(value * scale));
            let then = points.get(index + 1).map(|next| next.stability().to_string());
            table.row(
                [word, short(points[index].at() * units.scale(self.name))]
                    .into_iter()
                    .chain(values)
                    .chain(then),
            );
        }
        let end = arm.end().map(|reason| {
            format!("the branch ends at {} = {}: {reason}\n", self.name, short(points[last].at()))
        });
        format!("{table}{}", end.unwrap_or_default())
    }

    fn panel(&self, objective: usize, units: &Units) -> Panel {
        let (scale, label) = objective_unit(&self.diagram.objectives()[objective], units);
        let place = |point: &BranchPoint| {
            (point.at() * units.scale(self.name), point.values()[objective] * scale)
        };
        let (mut marks, mut is_named) = (Vec::new(), [false; 2]);
        for (number, arm) in self.diagram.arms().iter().enumerate() {
            let segments = Vec::from_iter(arm.points().windows(2));
            let is_unstable = |segment: &[BranchPoint]| {
                let has = |stability| segment.iter().any(|point| point.stability() == stability);
                has(Stability::Unstable) && !has(Stability::Stable)
            };
            for stretch in segments.chunk_by(|a, b| is_unstable(a) == is_unstable(b)) {
                let (points, is_dashed) = (
                    [&stretch[0][0]].into_iter().chain(stretch.iter().map(|each| &each[1])),
                    is_unstable(stretch[0]),
                );
                let is_first = !std::mem::replace(&mut is_named[usize::from(is_dashed)], true);
                let word = if !is_first {
                    ""
                } else if is_dashed {
                    "unstable"
                } else {
                    "stable"
                };
                marks.push(
                    Mark::line(points.map(place))
                        .dashed(is_dashed)
                        .color(Color::series([0, 2, 5, 6][number % 4]))
                        .label(word),
                );
            }
        }
        let mut special: Vec<(String, Vec<(f64, f64)>)> = Vec::new();
        for arm in self.diagram.arms() {
            let kinds =
                arm.bifurcations().iter().map(|each| (each.kind().to_string(), each.index()));
            let last = arm.points().len() - 1;
            let is_bare = arm.end().is_some()
                && arm.bifurcations().last().is_none_or(|each| each.index() < last);
            for (word, index) in kinds.chain(is_bare.then(|| ("end".into(), last))) {
                match special.iter_mut().find(|known| known.0 == word) {
                    Some(known) => known.1.push(place(&arm.points()[index])),
                    None => special.push((word, vec![place(&arm.points()[index])])),
                }
            }
        }
        let colors = [
            Color::series(1),
            Color::series(3),
            Color::series(4),
            Color::INK,
            Color::series(7),
            Color::GREY,
        ];
        let dots = special
            .into_iter()
            .zip(colors)
            .map(|((word, places), color)| Mark::dots(places).size(4.0).color(color).label(word));
        Panel::new(units.label(self.name), if label == "t" { "period".into() } else { label })
            .marks(marks)
            .marks(dots)
    }
}

impl AnalysisReport for Report<'_> {
    fn json(&self) -> Value {
        let arms = || self.diagram.arms().iter().enumerate();
        let bifurcations = arms().flat_map(|(number, arm)| {
            arm.bifurcations().iter().map(move |each| {
                let mut object = self.point(number, &arm.points()[each.index()]);
                object["kind"] = each.kind().to_string().into();
                object
            })
        });
        let end = |(number, arm): (usize, &Arm)| {
            Some(json!({ "arm": number, "at": arm.points().last()?.at(), "reason": arm.end()? }))
        };
        json!({
            "model": self.model.name(),
            "over": self.name,
            "points": Vec::from_iter(self.points().map(|(arm, point)| self.point(arm, point))),
            "bifurcations": Vec::from_iter(bifurcations),
            "ends": Vec::from_iter(arms().filter_map(end)),
        })
    }

    fn table(&self, units: &Units) -> String {
        let arms = Vec::from_iter(self.diagram.arms().iter().map(|arm| self.arm_table(arm, units)));
        format!(
            "{}\n{} points; --out and --json hold them all",
            arms.join("\nthe new branch:\n"),
            self.points().count()
        )
    }

    /// `unstable` is 1 or 0.
    fn header(&self) -> Vec<String> {
        let first = &self.diagram.arms()[0].points()[0];
        let mut names = Vec::from_iter(
            ["arm", self.name, "unstable"].into_iter().chain(first.period().map(|_| "period")),
        );
        names.extend(variables(self.model, first.state()).map(|(name, _)| name));
        names.extend(self.extra_objectives().map(|k| &*self.diagram.objectives()[k]));
        names.into_iter().map(Into::into).collect()
    }

    fn rows(&self) -> impl Iterator<Item = Vec<f64>> {
        self.points().map(|(arm, point)| {
            let first =
                [arm as f64, point.at(), f64::from(point.stability() == Stability::Unstable)];
            let state = variables(self.model, point.state()).map(|(_, value)| value);
            first
                .into_iter()
                .chain(point.period())
                .chain(state)
                .chain(self.extra_objectives().map(|k| point.values()[k]))
                .collect()
        })
    }

    fn picture(&self, units: &Units) -> Plot {
        let kind = if self.points().any(|(_, point)| point.period().is_some()) {
            "periodic orbits"
        } else {
            "equilibria"
        };
        let panels =
            (0..self.diagram.objectives().len()).map(|objective| self.panel(objective, units));
        panels.fold(Plot::new(format!("{}: {kind}", self.model.name())), Plot::panel)
    }
}
