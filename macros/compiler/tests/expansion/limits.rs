//! Past a limit the compiler says which, and neither panics nor overflows its stack.

use super::{errors, errors_in};

#[track_caller]
fn refused(statements: &str, limit: &str) {
    let found = errors(&format!("coord x; mass 1 at [x]; {statements}"));
    let explained = |error: &String| error.contains("limit") && error.contains(limit);
    assert!(found.len() == 1 && explained(&found[0]), "{found:?}");
}

/// `first`, then `step` for each of 1 to `count`, with `#` for that number and `@` for the last.
fn recurrence(first: &str, step: &str, count: usize) -> String {
    let line = |n: usize| step.replace('#', &n.to_string()).replace('@', &(n - 1).to_string());
    first.to_owned() + &(1..=count).map(line).collect::<String>()
}

#[test]
fn deep_nesting_is_refused() {
    let deep = |open: &str, close: &str| open.repeat(10_000) + "x" + &close.repeat(10_000);
    for (open, close) in [("(", ")"), ("[", "]"), ("sin(", ")"), ("-", ""), ("!", ""), ("x^", "")] {
        refused(&format!("potential {};", deep(open, close)), "256");
    }
    refused(&deep("for i in 0..1 {", "}"), "256");
    refused(&format!("potential {}x;", "if ".repeat(10_000)), "256");
    let found = errors_in(&format!("#[doc = {}] struct Model {{}}", deep("-", "")));
    assert!(found[0].contains("limit"), "{found:?}");
}

#[test]
fn long_runs_of_operators_are_not_deep() {
    let accepted = |statements: String| {
        assert_eq!(errors(&format!("state x; {statements}")), [""; 0]);
    };
    accepted(format!("der(x) = x{};", " + x".repeat(100_000)));
    accepted(format!("der(x) = {} {{ x }};", "if 1 < 0 { 0 } else ".repeat(10_000)));
    accepted(recurrence("let a0 = x;", "let a# = sin(a@);", 3_000) + "der(x) = a3000;");
}

#[test]
fn long_loops_are_refused() {
    refused("for i in 0..999_999_999_999 {}", "turns");
    refused("for i in 0..1000 { for j in 0..1000 {} }", "turns");
    refused("potential sum(i in 0..1e300, x);", "1e15");
}

#[test]
fn functions_that_multiply_are_refused() {
    let doubling = recurrence("fn f0(a) = a;", "fn f#(a) = f@(a) * f@(1);", 60);
    refused(&(doubling + "potential f60(x);"), "expanded");
    refused("fn f(a) = f(a) + f(a); potential f(x);", "64");
    refused(&format!("fn f(a) = {}f(a); potential f(x);", "-".repeat(200)), "2048");
}

#[test]
fn large_families_are_refused() {
    refused("param m[1_000_000_000] = 1;", "members");
    refused("param m[100_000_000_000][100_000_000_000] = 1;", "members");
    refused(&recurrence("", "param p# = 1;", 10_000), "declared names");
    refused("coord q[501];", "coordinates");
    refused("state s[5001];", "variables");
    refused(&recurrence("let a0 = x;", "let a# = [a@, a@];", 60), "numbers in an array");
}

#[test]
fn huge_numbers_are_refused() {
    refused(&format!("potential {} * x;", "9".repeat(5_000)), "digits");
    refused("potential 1e999999999 * x;", "f64");
    let found = errors("state x; der(x) = 9^9^9^9 * x;");
    assert!(found[0].contains("not a finite number"), "{found:?}");
}

#[test]
fn a_large_graph_is_refused() {
    refused("param A[100][100] = 1; potential x * sum(A * A);", "expressions");
}
