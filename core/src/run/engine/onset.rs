//! Foresees the size of variables that are about to leave zero.

use crate::model::Point;

/// The first term of each variable's change over a time `h`, by Picard's iteration.
struct LeadingTerms {
    terms: Vec<f64>,
    /// Whether the rate that gave the term still holds, once every variable has moved by its own.
    holds: Vec<bool>,
}

impl LeadingTerms {
    fn new(start: &Point, h: f64) -> Self {
        let (mut point, count) =
            (Point { time: start.time + h, ..start.clone() }, start.state.len());
        let (mut terms, mut first, mut rates) =
            (vec![0.0; count], vec![0.0; count], vec![0.0; count]);
        for power in 1..=64 {
            point.rates_into(&mut rates);
            let moved: Vec<_> =
                (0..count).filter(|&i| first[i] == 0.0 && rates[i] != 0.0).collect();
            for &i in &moved {
                (first[i], terms[i]) = (rates[i], h * rates[i] / f64::from(power));
                point.state[i] += terms[i];
            }
            if moved.is_empty() {
                break;
            }
        }
        let holds =
            rates.iter().zip(first).map(|(now, first)| (now - first).abs() <= 0.5 * first.abs());
        Self { terms, holds: holds.collect() }
    }
}

/// The sizes that the variables whose size is still zero will reach, where that can be told.
///
/// They are their leading terms after the longest time 4ʲ `h`, up to `longest`, through which those go on
/// growing as the same powers of the time. A variable's own faster motion ends that, so no size is
/// overrated by much.
pub(super) fn sizes(start: &Point, known: &[f64], h: f64, longest: f64) -> Vec<(usize, f64)> {
    let mut latest = LeadingTerms::new(start, h);
    let mut rising: Vec<usize> =
        (0..known.len()).filter(|&i| known[i] == 0.0 && latest.terms[i] != 0.0).collect();
    let (mut time, mut found, mut growth) =
        (4.0 * h, vec![0.0_f64; known.len()], Vec::<f64>::new());
    while time.abs() <= longest.abs() && !rising.is_empty() {
        let next = LeadingTerms::new(start, time);
        let ratios: Vec<f64> = next.terms.iter().zip(&latest.terms).map(|(a, b)| a / b).collect();
        if !rising.iter().all(|&i| next.holds[i]) {
            break;
        }
        if !growth.is_empty() {
            rising.retain(|&i| (ratios[i] / growth[i] - 1.0).abs() < 0.3);
            rising.iter().for_each(|&i| found[i] = next.terms[i].abs());
        }
        (latest, growth, time) = (next, ratios, 4.0 * time);
    }
    found.into_iter().enumerate().filter(|(_, size)| size.is_normal()).collect()
}
