//! The equations as plain text.

use super::names::Names;
use super::page::Page;
use super::sheet::{Detail, Subject};
use super::statements::{Statement, sections};
use crate::mechanism::Mechanism;
use leastaction_symbolic::Expr;

/// The column beyond which the next term goes on a new line.
const WIDTH: usize = 100;

pub(super) const OMITTED: &str = "The equations are too long to list.";

/// What the general equations mean for a rotation.
pub(super) const TURNS: &str = "For a rotation, q is a small turn about its own axes, \
    and the force also has the cross product of its momentum with its angular velocity.";

pub(super) fn text(mechanism: &Mechanism, page: &Page) -> String {
    let Page { sheet, names, .. } = page;
    let coordinate = |i: usize| names.symbol(sheet.unknowns()[i]);
    let mut blocks = vec![heading(page)];
    let mut last = None;
    for (subject, &value) in sheet.subjects.iter().zip(&sheet.values) {
        if last.replace(std::mem::discriminant(subject)) != Some(std::mem::discriminant(subject)) {
            blocks.push(String::new());
        }
        let left = match *subject {
            Subject::Mass(i, j) => format!("M[{}, {}]", coordinate(i), coordinate(j)),
            Subject::Forcing(i) => format!("f[{}]", coordinate(i)),
            Subject::Lagrangian => "L".into(),
            Subject::Applied(i) => format!("Q[{}]", coordinate(i)),
            Subject::Constraint(i) => page.constraint_label(mechanism, i) + "0",
            Subject::Rate(i) => format!("der({})", names.symbol(sheet.physics.states[i])),
        };
        blocks
            .last_mut()
            .expect("there is a heading")
            .push_str(&equation(&left, page.terms(value)));
    }
    blocks.retain(|block| !block.is_empty());
    if blocks.is_empty() {
        blocks.push("Nothing changes between events.\n".into());
    }
    for (title, statements) in sections(mechanism, page) {
        blocks.push(format!("{title}\n{}", statements.iter().map(statement).collect::<String>()));
    }
    blocks.push(definitions(&page.parts));
    blocks.extend(page.stand_in());
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn statement(Statement { left, terms, indented }: &Statement) -> String {
    let left = format!("{}{left}", if *indented { "    " } else { "" });
    if terms.is_empty() { left + "\n" } else { equation(&left, terms) }
}

fn heading(Page { sheet, names, rules, .. }: &Page) -> String {
    if sheet.detail == Detail::Omitted {
        return format!("{OMITTED}\n");
    }
    if sheet.physics.positions.is_empty() {
        return String::new();
    }
    let reactions = if sheet.has_constraints() { " + constraint forces" } else { "" };
    let note = match sheet.detail {
        Detail::Lagrangian => {
            "M = d²L/dq_dot², and f = dL/dq + Q - (d²L/dq_dot dq) q_dot - d²L/dq_dot dt.\n"
        }
        _ if sheet.physics.positions.len() > 1 => {
            "M is symmetric, and is zero where it is not given.\n"
        }
        _ => "",
    };
    let unknowns = list(names, sheet.unknowns(), rules.is_some());
    if sheet.physics.rotations.is_empty() {
        return format!("M q_ddot = f{reactions}, where q = ({unknowns}).\n{note}");
    }
    let mut text = format!("M v_dot = f{reactions}, where v = ({unknowns}).\n{note}");
    if sheet.detail == Detail::Lagrangian {
        text += &format!("{TURNS}\n");
    }
    for rotation in &sheet.physics.rotations {
        let [matrix, spin] = rotation_names(names.name(rotation.symbols.spin[0]));
        text += &format!(
            "{spin} is the angular velocity in the axes of {matrix}: der({matrix}) = {matrix} skew({spin}).\n"
        );
    }
    text
}

/// `R[1]` and `R_omega[1]`, from `R_omega[1][0]`.
pub(super) fn rotation_names(component: &str) -> [String; 2] {
    let spin = component.rsplit_once('[').map_or(component, |name| name.0);
    let (family, subscripts) = spin.rsplit_once("_omega").unwrap_or((spin, ""));
    [[family, subscripts].concat(), spin.into()]
}

fn list(names: &Names, symbols: &[Expr], in_full: bool) -> String {
    let spelled: Vec<&str> = symbols.iter().map(|&symbol| names.symbol(symbol)).collect();
    match spelled[..] {
        [first, second, _, _, _, _, _, _, _, _, _, _, .., last] if !in_full => {
            format!("{first}, {second}, ..., {last}")
        }
        _ => spelled.join(", "),
    }
}

/// One equation, broken between terms where it is long.
pub(super) fn equation(left: &str, terms: &[String]) -> String {
    let mut text = format!("{left} =");
    let mut column = text.chars().count();
    for (i, term) in terms.iter().enumerate() {
        let length = 1 + term.chars().count();
        if i > 0 && column + length > WIDTH {
            text.push_str("\n   ");
            column = 3;
        }
        text.extend([" ", term]);
        column += length;
    }
    text + "\n"
}

/// The named parts, if there are any.
pub(super) fn definitions(parts: &[(String, Vec<String>)]) -> String {
    let lines = parts.iter().map(|(name, terms)| equation(name, terms));
    if parts.is_empty() { String::new() } else { format!("where\n{}", lines.collect::<String>()) }
}
