//! Parts the regular orbits from the chaotic, and bounds the fraction.

use std::ops::RangeInclusive;

/// The width, in decades, over which the density is smoothed.
const BANDWIDTH: f64 = 0.25;
const STEPS: usize = 60;

/// The place within `window` where the values are sparsest.
///
/// The data choose the place, and the window only keeps it from splitting one population, as a
/// search for two clusters does when every orbit is regular or every orbit is chaotic. Among
/// places that sampling noise cannot tell apart, the middle wins.
pub(super) fn valley(values: &[f64], window: RangeInclusive<f64>) -> f64 {
    let (low, high) = window.into_inner();
    let near: Vec<f64> =
        values.iter().copied().filter(|x| (low - 1.5..high + 1.5).contains(x)).collect();
    let crowding = |step: usize| {
        let part = step as f64 / STEPS as f64;
        let place = low + part * (high - low);
        let count: f64 =
            near.iter().map(|x| libm::exp(-0.5 * ((x - place) / BANDWIDTH).powi(2))).sum();
        // The square root of a count has a standard deviation of about one half.
        (count.sqrt() + (2.0 * part - 1.0).powi(2), place)
    };
    (0..=STEPS).map(crowding).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(low, |(_, place)| place)
}

/// Wilson's 95% interval for a proportion.
pub(super) fn wilson(hits: usize, count: usize) -> (f64, f64) {
    const Z: f64 = 1.959_963_984_540_054;
    let (k, n) = (hits as f64, count as f64);
    let (middle, half) = (k + Z * Z / 2.0, Z * (k * (n - k) / n + Z * Z / 4.0).sqrt());
    let [low, high] = [middle - half, middle + half].map(|end| end / (n + Z * Z));
    (if hits == 0 { 0.0 } else { low }, if hits == count { 1.0 } else { high })
}

#[cfg(test)]
mod tests {
    use super::{valley, wilson};

    fn cluster(centre: f64) -> Vec<f64> {
        (0..500).map(|k| centre + f64::from(k).sin() * f64::from(k % 7) / 7.0).collect()
    }

    #[test]
    fn one_population_is_not_split() {
        assert!(valley(&cluster(2.5), 3.0..=6.0) > 3.4);
        assert!(valley(&cluster(6.2), 3.0..=6.0) < 5.3);
    }

    #[test]
    fn the_threshold_follows_the_gap() {
        for gap in [3.6, 5.4] {
            let found = valley(&[cluster(gap - 1.3), cluster(gap + 1.3)].concat(), 3.0..=6.0);
            assert!((found - gap).abs() < 0.2, "{found}");
        }
    }

    #[test]
    fn the_interval_solves_the_score_equation() {
        let (low, high) = wilson(81, 263);
        for end in [low, high] {
            let score = (81.0 / 263.0 - end).abs() / (end * (1.0 - end) / 263.0).sqrt();
            assert!((score - 1.959964).abs() < 1e-6);
        }
    }
}
