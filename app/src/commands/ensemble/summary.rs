//! The statistics for a person: a short table, and the peaks in words.

use leastaction::ensemble::{Mode, Pdf, Statistics, Summary};

use crate::output::{Table, Units, short, warn};
use crate::remedy::with_flags;

const MOST_SERIES: usize = 12;
const MOST_DENSITIES: usize = 4;
const MOST_PEAKS: usize = 8;
/// The levels of the quantiles that every summary holds.
const FAN: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];
const HEADINGS: [&str; 8] = ["mean", "± error", "std", "min", "5%", "median", "95%", "max"];

pub(super) fn warnings(statistics: &Statistics) {
    if statistics.failed() > 0 {
        let mut text = format!(
            "{} of {} samples failed, and are left out from then on",
            statistics.failed(),
            statistics.samples()
        );
        for group in statistics.failures() {
            let numbers: Vec<_> = group.samples().iter().take(5).map(u64::to_string).collect();
            let more = if group.count() > 5 { ", …" } else { "" };
            text += &format!(
                "\n  {} like sample {}: {}",
                group.count(),
                numbers[0],
                with_flags(group.reason(), group.remedies())
            );
            text += &format!(
                "\n    to rerun one, add --sample K in place of any --out and --plot, with K = {}{more}",
                numbers.join(", ")
            );
        }
        warn(text);
    }
    if statistics.stiff() > 0 {
        warn(format!(
            "{} samples seem stiff; --method radau may be much quicker",
            statistics.stiff()
        ));
    }
    let count = statistics.count()[statistics.count().len() - 1];
    for level in extra_levels(statistics) {
        let beyond = count as f64 * level.min(1.0 - level);
        if beyond > 0.0 && beyond < 9.5 {
            warn(format!(
                "of {count} samples, fewer than ten lie beyond the quantile at {level}, so it is very uncertain"
            ));
        }
    }
    // The bound is rarely reached, so a little over the promised 0.5% is no news.
    if let Some(summary) = statistics.summaries().iter().find(|summary| summary.rank_error() > 0.02)
    {
        let (name, percent) = (summary.name(), 100.0 * summary.rank_error());
        warn(format!(
            "some quantiles of {name} may be off by up to {percent:.1}% in rank, where few samples are left"
        ));
    }
}

/// The levels that `--quantiles` has added.
fn extra_levels(statistics: &Statistics) -> impl Iterator<Item = f64> {
    let levels = statistics.summaries().iter().take(1).flat_map(Summary::quantiles);
    levels.map(|(level, _)| level).filter(|level| !FAN.contains(level))
}

/// Those quantiles at the last time.
fn extra_quantiles(statistics: &Statistics, units: &Units) -> String {
    let levels = Vec::from_iter(extra_levels(statistics));
    let mut table = Table::new(
        ["quantile at the end".into()].into_iter().chain(levels.iter().map(f64::to_string)),
    );
    for summary in statistics.summaries().iter().take(MOST_SERIES) {
        let chosen = summary.quantiles().filter(|(level, _)| levels.contains(level));
        let scale = units.scale(summary.name());
        table.numbers(
            units.label(summary.name()),
            chosen.map(|(_, values)| values[values.len() - 1] * scale),
        );
    }
    if levels.is_empty() { String::new() } else { format!("\n{table}") }
}

pub(super) fn text(statistics: &Statistics, units: &Units) -> String {
    let (times, summaries) = (statistics.times(), statistics.summaries());
    let last = times.len() - 1;
    let mut text = format!("{} samples of {}", statistics.samples(), statistics.model());
    for (count, what) in [(statistics.failed(), "failed"), (statistics.stopped(), "stopped")] {
        text += &if count > 0 { format!(", {count} {what}") } else { String::new() };
    }
    if let Some(&[.., running @ 1..=u64::MAX]) =
        statistics.running().filter(|_| statistics.stopped() > 0)
    {
        text += &format!(", {running} still running");
    }
    if let [only] = summaries {
        let mut table = Table::new(["t"].into_iter().chain(HEADINGS));
        for k in (0..last).step_by(last.div_ceil(10).max(1)).chain([last]) {
            table.numbers(short(times[k]), row(only, k, units));
        }
        text += &format!("; {}:\n\n{table}", units.label(only.name()));
    } else {
        let mut table = Table::new(["series"].into_iter().chain(HEADINGS));
        for summary in summaries.iter().take(MOST_SERIES) {
            table.numbers(units.label(summary.name()), row(summary, last, units));
        }
        text += &format!("; at t = {}:\n\n{table}", short(times[last]));
        if summaries.len() > MOST_SERIES {
            text += &format!(
                "and {} more series, which --out and --json hold\n",
                summaries.len() - MOST_SERIES
            );
        }
    }
    text += &extra_quantiles(statistics, units);
    for summary in summaries.iter().take(MOST_SERIES) {
        if let Some(bound) = summary.upper_bound() {
            text += &format!(
                "\n{} ends as 0 in every sample. With 95% confidence, the chance of another value is below {bound:.2e}.\n",
                summary.name()
            );
        }
    }
    let densities = summaries.iter().filter_map(|summary| Some((summary, summary.pdf()?.last()?)));
    for (summary, density) in densities.take(MOST_DENSITIES) {
        text +=
            &format!("\nAt t = {}, {}", short(times[last]), peaks(summary, density, last, units));
    }
    text
}

/// The quantiles at 5, 25, 50, 75 and 95%.
pub(super) fn fan_of(summary: &Summary) -> [&[f64]; 5] {
    FAN.map(|level| summary.quantile(level).expect("every summary has these"))
}

fn row(summary: &Summary, k: usize, units: &Units) -> [f64; 8] {
    let [low, _, median, _, high] = fan_of(summary);
    let columns = [
        summary.mean(),
        summary.standard_error(),
        summary.std(),
        summary.min(),
        low,
        median,
        high,
        summary.max(),
    ];
    let mut row = columns.map(|values| values[k] * units.scale(summary.name()));
    if k + 1 == summary.mean().len() && summary.upper_bound().is_some() {
        // An error of zero would claim that the value is certain.
        row[1] = f64::NAN;
    }
    row
}

fn peaks(summary: &Summary, density: &Pdf, k: usize, units: &Units) -> String {
    let scale = units.scale(summary.name());
    let number = |value: f64| short(value * scale);
    let listed = |modes: &[Mode]| {
        let places = modes
            .iter()
            .take(MOST_PEAKS)
            .map(|mode| format!("{} ({:.0}%)", number(mode.at), 100.0 * mode.weight));
        let places = places.collect::<Vec<_>>().join(", ")
            + if modes.len() > MOST_PEAKS { ", …" } else { "" };
        match modes.len() {
            0 => "no peak".to_owned(),
            1 => format!("one peak, at {places}"),
            count => format!("{count} peaks, at {places}"),
        }
    };
    let mut text = format!("{} has {}.\n", units.label(summary.name()), listed(density.modes()));
    let (Some(wrapped), Some(mean), Some(std)) =
        (density.circular(), summary.circular_mean(), summary.circular_std())
    else {
        return text;
    };
    if summary.max()[k] - summary.min()[k] <= std::f64::consts::PI {
        // Within half a turn, the circle has nothing to add.
        return text;
    }
    let false_peaks = density.false_peaks();
    for (_, copies) in false_peaks.iter().take(MOST_PEAKS) {
        let mut places: Vec<_> = copies.iter().map(|mode| number(mode.at)).collect();
        let last = places.pop().unwrap_or_default();
        text += &format!(
            "The peaks at {} and {last} are one physical state: they differ by whole turns.\n",
            places.join(", ")
        );
    }
    text += &format!("On the circle it has {}.\n", listed(wrapped.modes()));
    if !wrapped.modes().is_empty() {
        let without = if false_peaks.is_empty() {
            "With whole turns left out"
        } else {
            "Without the false peaks"
        };
        let (spread, mean, line) = (number(std[k]), number(mean[k]), number(summary.std()[k]));
        text +=
            &format!("{without}, its spread is {spread} about {mean}; on the line it is {line}.\n");
    }
    text
}
