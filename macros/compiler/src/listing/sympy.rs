//! The equations as a Python program for SymPy.

use super::names::{Names, plain};
use super::sheet::{Detail, Sheet, Subject};
use super::text::OMITTED;
use crate::mechanism::Mechanism;
use leastaction_symbolic::Expr;

/// M and f from L and Q. The symbol of time is always called `t`.
const FROM_LAGRANGIAN: &str = "\
momenta = sp.Matrix([L]).jacobian(q_dot).T
M = momenta.jacobian(q_dot)
f = sp.Matrix([L]).jacobian(q).T + Q - momenta.jacobian(q) * q_dot - momenta.diff(t)
for _state, _rate in rates.items():
    f -= momenta.diff(_state) * _rate
";

const REPORT: &str = "
if __name__ == \"__main__\":
    print(\"M =\", M)
    print(\"f =\", f)
    print(\"constraints =\", constraints)
    print(\"rates =\", rates)
";

pub(super) fn sympy(mechanism: &mut Mechanism, sheet: &Sheet, names: &Names) -> String {
    let mut lines = vec![
        format!(
            "# {}: M q_ddot = f + constraint forces. Each of `constraints` is zero,",
            mechanism.name
        ),
        "# and `rates` has the time derivative of each first-order variable.".into(),
        "import sympy as sp\n".into(),
    ];
    if sheet.detail == Detail::Omitted {
        return format!("{}\nraise SystemExit({OMITTED:?})\n", lines.join("\n"));
    }
    lines.extend(declarations(mechanism, sheet, names));
    let printed = names.print(&mut mechanism.graph, &sheet.values);
    lines.extend(printed.parts.iter().map(|(name, terms)| format!("{name} = {}", terms.join(" "))));
    let n = sheet.physics.positions.len();
    lines.push(match sheet.detail {
        Detail::Lagrangian => format!("Q = sp.zeros({n}, 1)"),
        _ => format!("M = sp.zeros({n}, {n})\nf = sp.zeros({n}, 1)"),
    });
    lines.push("constraints = []\nrates = {}".into());
    for (subject, terms) in sheet.subjects.iter().zip(&printed.terms) {
        let value = terms.join(" ");
        lines.push(match *subject {
            Subject::Mass(i, j) if i == j => format!("M[{i}, {i}] = {value}"),
            Subject::Mass(i, j) => format!("M[{i}, {j}] = M[{j}, {i}] = {value}"),
            Subject::Forcing(i) => format!("f[{i}] = {value}"),
            Subject::Lagrangian => format!("L = {value}"),
            Subject::Applied(i) => format!("Q[{i}] = {value}"),
            Subject::Constraint => format!("constraints.append({value})"),
            Subject::Rate(i) => {
                format!("rates[{}] = sp.S({value})", names.symbol(sheet.physics.states[i]))
            }
        });
    }
    let derivation = if sheet.detail == Detail::Lagrangian { FROM_LAGRANGIAN } else { "" };
    format!("{}\n{derivation}{REPORT}", lines.join("\n"))
}

fn declarations(mechanism: &mut Mechanism, sheet: &Sheet, names: &Names) -> Vec<String> {
    let physics = &sheet.physics;
    let parameters: Vec<Expr> =
        mechanism.parameters.iter().map(|parameter| parameter.symbol).collect();
    let all = [&[physics.time][..], &parameters, &physics.state(), &sheet.values].concat();
    let symbols = mechanism.graph.symbols_in(&all);
    let quoted = |symbol| {
        plain(&mechanism.graph, symbol)
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('\n', " ")
    };
    let declare = |&symbol: &Expr| {
        format!("{} = sp.Symbol(\"{}\", real=True)", names.symbol(symbol), quoted(symbol))
    };
    let mut lines: Vec<String> = symbols.iter().map(declare).collect();

    let defaults: Vec<String> = (mechanism.parameters.iter())
        .map(|parameter| format!("{}: {:?}", names.symbol(parameter.symbol), parameter.default))
        .collect();
    lines.push(format!("\nparameters = {{{}}}", defaults.join(", ")));
    for (name, symbols) in [("q", &physics.positions), ("q_dot", &physics.velocities)] {
        let members: Vec<&str> = symbols.iter().map(|&symbol| names.symbol(symbol)).collect();
        lines.push(format!("{name} = sp.Matrix([{}])", members.join(", ")));
    }
    lines.push(String::new());
    lines
}
