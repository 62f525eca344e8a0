//! What several of the test programs use.

/// Asserts that two lists agree: relatively for a value above 1, and absolutely below.
#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let near = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs().max(1.0);
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(near);
    assert!(agree, "found {found:?}, expected {expected:?}");
}
