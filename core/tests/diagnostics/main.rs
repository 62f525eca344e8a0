//! Each compile error of `model!`, as rustc shows it. `TRYBUILD=overwrite` renews the expectations.
//!
//! trybuild checks every dev-dependency of its package afresh, so these live where there are few.

#[test]
fn mistakes_are_shown_on_their_tokens() {
    trybuild::TestCases::new().compile_fail("diagnostics/cases/*.rs");
}
