//! The compiler as the macro calls it: tokens in, tokens out.

mod files;
mod limits;
mod mutations;
mod readers;

use proc_macro2::{TokenStream, TokenTree};

/// The message of each compile error for a model with this body.
fn errors(body: &str) -> Vec<String> {
    errors_in(&format!("struct Model {{ {body} }}"))
}

fn errors_in(declaration: &str) -> Vec<String> {
    let input: TokenStream = format!("leastaction; {declaration}").parse().unwrap();
    let trees: Vec<TokenTree> = leastaction_compiler::expand(input).into_iter().collect();
    let message = |window: &[TokenTree]| match window {
        [TokenTree::Ident(name), _, TokenTree::Group(text)] if name == "compile_error" => {
            Some(text.stream().to_string())
        }
        _ => None,
    };
    trees.windows(3).filter_map(message).collect()
}

#[test]
fn a_mistake_in_a_loop_is_reported_once() {
    let found = errors("state x[50]; for i in 0..50 { der(x[i]) = -rate * x[i]; }");
    assert_eq!(found.len(), 1, "{found:?}");
}

#[test]
fn what_follows_from_a_mistake_is_not_reported() {
    for body in [
        "const N = oops; coord q[N]; for i in 0..N { let p[i] = [q[i]]; mass 1 at p[i]; } output a = p[0];",
        "coord x, y; let p = [x, y, oops]; mass 1 at p; gravity [0, -1]; output v = norm(der(p));",
        "param a = 1, b = * 2, c = 3; state x; der(x) = a + b + c;",
        "state x; der(x) = 1 +;",
        "param k = [1, oops]; state x; der(x) = k[0];",
        "coord x; mass 1 at [x]; contact floor: x >= 0; output down = touching(floor);",
        "coord x; mass 1 at [x]; contact floor: x >= oops, restitution 0; force if touching(floor) { 1 } else { 0 } on x;",
        "coord x; mas 1 at [x];",
    ] {
        let found = errors(body);
        assert_eq!(found.len(), 1, "{body}: {found:?}");
    }
}
