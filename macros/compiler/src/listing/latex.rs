//! The equations in LaTeX.

use super::names::{Names, escape};
use super::page::Page;
use super::sheet::{Detail, Sheet, Subject};
use super::statements::{Statement, sections};
use super::text::{OMITTED, TURNS, rotation_names};
use crate::mechanism::Mechanism;

/// The length of source beyond which the next term goes on a new line of the page.
const WIDTH: usize = 220;

/// The most equations in one display; TeX holds a whole display in memory.
const DISPLAY: usize = 20;

/// The left side of an equation, and the terms of its right side.
type Equation = (String, Vec<String>);

/// A whole document, and each of its formulas.
pub(super) fn latex(mechanism: &mut Mechanism, page: &Page) -> (String, Vec<String>) {
    let Page { sheet, names, .. } = page;
    let rates: Vec<_> =
        sheet.physics.states.iter().map(|&x| mechanism.graph.time_derivative(x)).collect();
    let left = |subject: &Subject| match *subject {
        Subject::Mass(i, j) if sheet.physics.positions.len() < 10 => {
            format!("M_{{{}{}}}", i + 1, j + 1)
        }
        Subject::Mass(i, j) => format!("M_{{{},{}}}", i + 1, j + 1),
        Subject::Forcing(i) => format!("f_{{{}}}", i + 1),
        Subject::Lagrangian => "L".into(),
        Subject::Applied(i) => format!("Q_{{{}}}", i + 1),
        Subject::Constraint(i) => page.constraint_label(mechanism, i) + "0",
        Subject::Rate(i) => names.symbol(rates[i]).into(),
    };
    let mut equations = heading(sheet, names);
    let terms = sheet.values.iter().map(|&value| page.terms(value).to_vec());
    equations.extend(sheet.subjects.iter().map(left).zip(terms));
    equations.extend(page.parts.iter().cloned());
    let mut formulas: Vec<String> =
        equations.iter().map(|(left, terms)| formula(left, terms)).collect();

    let mut body = displays(&equations.iter().map(aligned).collect::<Vec<_>>());
    match sheet.detail {
        Detail::Omitted => body += &format!("{OMITTED}\n"),
        Detail::Lagrangian if !sheet.physics.rotations.is_empty() => body += &format!("{TURNS}\n"),
        Detail::Explicit if sheet.physics.positions.len() > 1 => {
            body += "$M$ is symmetric, and is zero where it is not given.\n";
        }
        _ => {}
    }
    for (title, statements) in sections(mechanism, page) {
        let lines: Vec<String> = statements.iter().map(flush_left).collect();
        body += &format!("\\subsection*{{{title}}}\n{}", displays(&lines));
        formulas.push(page.words(title));
        formulas.extend(statements.iter().map(|each| formula(&each.left, &each.terms)));
    }
    body.extend(page.stand_in());
    formulas.extend(page.stand_in().map(|sentence| page.words(sentence.trim_end())));
    (document(&mechanism.name, &body), formulas)
}

fn formula(left: &str, terms: &[String]) -> String {
    if terms.is_empty() { left.into() } else { format!("{left} = {}", terms.join(" ")) }
}

pub(super) fn document(title: &str, body: &str) -> String {
    format!(
        "\\documentclass{{article}}\n\\usepackage{{amsmath}}\n\\allowdisplaybreaks\n\\begin{{document}}\n\
         \\section*{{{}}}\n{body}\\end{{document}}\n",
        escape(title),
    )
}

/// Lines that each have one `&`, in as many displays as they need.
pub(super) fn displays(lines: &[String]) -> String {
    let display = |lines: &[String]| {
        format!("\\begin{{align*}}\n{}\n\\end{{align*}}\n", lines.join(" \\\\\n"))
    };
    lines.chunks(DISPLAY).map(display).collect()
}

fn heading(sheet: &Sheet, names: &Names) -> Vec<Equation> {
    let positions = sheet.unknowns();
    if positions.is_empty() || sheet.detail == Detail::Omitted {
        return Vec::new();
    }
    let equation = |left: &str, right: &str| (left.to_owned(), vec![right.to_owned()]);
    let mut list: Vec<String> =
        positions.iter().map(|&q| format!("{},", names.symbol(q))).collect();
    list[0].insert(0, '(');
    let last = list.last_mut().expect("there are coordinates");
    last.replace_range(last.len() - 1.., ")");
    let forces = if sheet.has_constraints() { r"f + A^{\top} \lambda" } else { "f" };
    let (left, unknown) =
        if sheet.physics.rotations.is_empty() { (r"M \ddot{q}", "q") } else { (r"M \dot{v}", "v") };
    let mut equations = vec![equation(left, forces), (unknown.into(), list)];
    for rotation in &sheet.physics.rotations {
        let [name, _] = rotation_names(names.name(rotation.symbols.spin[0]));
        let (matrix, spin) = (
            format!(r"\textit{{{}}}", escape(&name)),
            rotation.symbols.spin.map(|x| names.symbol(x)),
        );
        let rate = format!(r"{matrix} \, [{}]_{{\times}}", spin.join(", "));
        equations.push(equation(&format!(r"\tfrac{{d}}{{dt}} {matrix}"), &rate));
    }
    if sheet.detail == Detail::Lagrangian {
        equations.push(equation("M", r"\frac{\partial^2 L}{\partial \dot{q}^2}"));
        equations.push(equation(
            "f",
            r"\frac{\partial L}{\partial q} + Q - \frac{\partial^2 L}{\partial \dot{q} \, \partial q} \dot{q} - \frac{\partial^2 L}{\partial \dot{q} \, \partial t}",
        ));
    }
    equations
}

pub(super) fn aligned((left, terms): &Equation) -> String {
    with_terms(format!("{left} &="), terms)
}

fn flush_left(Statement { left, terms, indented }: &Statement) -> String {
    let indent = if *indented { r"\qquad" } else { "" };
    with_terms(format!("&{indent} {left}{}", if terms.is_empty() { "" } else { " =" }), terms)
}

fn with_terms(mut text: String, terms: &[String]) -> String {
    let mut used = 0;
    for term in terms {
        if used > 0 && used + term.len() > WIDTH {
            text.push_str(" \\\\\n  &\\quad");
            used = 0;
        }
        text.extend([" ", term]);
        used += term.len() + 1;
    }
    text
}
