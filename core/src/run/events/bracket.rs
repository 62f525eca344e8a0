//! Narrows a bracket on a root by Chandrupatla's method (*Advances in Engineering Software* 28,
//! 1997): inverse quadratic interpolation where that is safe, and otherwise bisection.

/// An argument and the function's value there.
pub(crate) type Sample = (f64, f64);

/// From a point where `function` is not negative and a later one where it is, gives two such points
/// that are within `resolution` and rounding of each other. If `inclusive`, zero counts as negative.
pub(crate) fn refine_bracket(
    before: Sample,
    after: Sample,
    resolution: f64,
    inclusive: bool,
    mut function: impl FnMut(f64) -> f64,
) -> (f64, f64) {
    let is_past = |value: f64| value < 0.0 || inclusive && value == 0.0;
    // `newest` and `other` bracket the root, and `dropped` lies beyond `newest`.
    let (mut newest, mut other) = (before, after);
    let mut part = before.1 / (before.1 - after.1);
    // Halving alone would need about 70 rounds.
    for _ in 0..200 {
        let least =
            (f64::EPSILON * newest.0.min(other.0) + resolution) / (other.0 - newest.0).abs();
        if least >= 0.5 || inclusive && (newest.1 == 0.0 || other.1 == 0.0) {
            break;
        }
        let x = newest.0
            + (other.0 - newest.0)
                * if part.is_nan() { 0.5 } else { part.clamp(least, 1.0 - least) };
        let sample = (x, function(x));
        let dropped = if is_past(sample.1) == is_past(newest.1) {
            newest
        } else {
            std::mem::replace(&mut other, newest)
        };
        newest = sample;
        let ((a, fa), (b, fb), (c, fc)) = (newest, other, dropped);
        let (xi, phi) = ((a - b) / (c - b), (fa - fb) / (fc - fb));
        part = if phi * phi < xi && (1.0 - phi) * (1.0 - phi) < 1.0 - xi {
            fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
        } else {
            0.5
        };
    }
    (newest.0.min(other.0), newest.0.max(other.0))
}

#[cfg(test)]
mod tests {
    use super::refine_bracket;

    fn solve(function: fn(f64) -> f64) -> (f64, f64, usize) {
        let mut calls = 0;
        let (low, high) =
            refine_bracket((0.0, function(0.0)), (1.0, function(1.0)), 1e-18, false, |x| {
                calls += 1;
                function(x)
            });
        assert!(function(low) >= 0.0 && function(high) < 0.0);
        (low, high, calls)
    }

    #[test]
    fn a_simple_root_takes_few_calls() {
        let (low, high, calls) = solve(|x| 0.5 - x * x);
        assert!((low - 0.5f64.sqrt()).abs() < 4e-16 && high - low < 4e-16);
        assert!(calls <= 10, "{calls} calls");
    }

    #[test]
    fn a_jump_and_a_flat_root_are_found() {
        assert!((solve(|x| if x < 0.3 { 1e300 } else { -1.0 }).1 - 0.3).abs() < 3e-16);
        assert!((solve(|x| (0.3 - x).powi(9)).1 - 0.3).abs() < 3e-16);
    }
}
