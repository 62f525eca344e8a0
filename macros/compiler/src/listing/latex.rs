//! The equations in LaTeX.

use super::names::{Names, escape};
use super::sheet::{Detail, Sheet, Subject};
use super::text::OMITTED;
use leastaction_symbolic::Graph;

/// The length of source beyond which the next term goes on a new line of the page.
const WIDTH: usize = 220;

/// The most equations in one display; TeX holds a whole display in memory.
const DISPLAY: usize = 20;

/// The left side of an equation, and the terms of its right side.
type Equation = (String, Vec<String>);

/// A whole document, and each of its formulas.
pub(super) fn latex(
    graph: &mut Graph,
    title: &str,
    sheet: &Sheet,
    names: &Names,
) -> (String, Vec<String>) {
    let printed = names.print(graph, &sheet.values);
    let left = |subject: &Subject| match *subject {
        Subject::Mass(i, j) if sheet.physics.positions.len() < 10 => {
            format!("M_{{{}{}}}", i + 1, j + 1)
        }
        Subject::Mass(i, j) => format!("M_{{{},{}}}", i + 1, j + 1),
        Subject::Forcing(i) => format!("f_{{{}}}", i + 1),
        Subject::Lagrangian => "L".into(),
        Subject::Applied(i) => format!("Q_{{{}}}", i + 1),
        Subject::Constraint => "0".into(),
        Subject::Rate(i) => names.symbol(graph.time_derivative(sheet.physics.states[i])).into(),
    };
    let mut equations = heading(sheet, names);
    equations.extend(sheet.subjects.iter().map(left).zip(printed.terms));
    equations.extend(printed.parts);

    let displays = equations.chunks(DISPLAY).map(|equations| {
        let lines: Vec<String> = equations.iter().map(aligned).collect();
        format!("\\begin{{align*}}\n{}\n\\end{{align*}}\n", lines.join(" \\\\\n"))
    });
    let note = match sheet.detail {
        Detail::Omitted => format!("{OMITTED}\n"),
        Detail::Explicit if sheet.physics.positions.len() > 1 => {
            "$M$ is symmetric, and is zero where it is not given.\n".into()
        }
        _ => String::new(),
    };
    let document = format!(
        "\\documentclass{{article}}\n\\usepackage{{amsmath}}\n\\allowdisplaybreaks\n\\begin{{document}}\n\
         \\section*{{{}}}\n{}{note}\\end{{document}}\n",
        escape(title),
        displays.collect::<String>(),
    );
    (
        document,
        equations.iter().map(|(left, terms)| format!("{left} = {}", terms.join(" "))).collect(),
    )
}

fn heading(sheet: &Sheet, names: &Names) -> Vec<Equation> {
    let positions = &sheet.physics.positions;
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
    let mut equations = vec![equation(r"M \ddot{q}", forces), ("q".into(), list)];
    if sheet.detail == Detail::Lagrangian {
        equations.push(equation("M", r"\frac{\partial^2 L}{\partial \dot{q}^2}"));
        equations.push(equation(
            "f",
            r"\frac{\partial L}{\partial q} + Q - \frac{\partial^2 L}{\partial \dot{q} \, \partial q} \dot{q} - \frac{\partial^2 L}{\partial \dot{q} \, \partial t}",
        ));
    }
    equations
}

fn aligned((left, terms): &Equation) -> String {
    let (mut text, mut used) = (format!("{left} &="), 0);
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
