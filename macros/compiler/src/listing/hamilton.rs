//! The momenta, the Hamiltonian and Hamilton's equations, as text.

use super::names::{Names, plain};
use super::sheet::{Detail, PRINTED, Sheet, shortest};
use super::text::{OMITTED, definitions, equation};
use crate::derive::physics::{add, subtract};
use crate::mechanism::Mechanism;
use leastaction_symbolic::{Expr, Graph, Level, Notation, Number};

pub(super) fn hamiltonian(mechanism: &mut Mechanism, sheet: &Sheet, quadratic: bool) -> String {
    let (physics, graph) = (&sheet.physics, &mut mechanism.graph);
    if physics.positions.is_empty() {
        return String::new();
    }
    if sheet.detail != Detail::Explicit {
        return "p = dL/dq_dot\nH = p·q_dot - L\nder(q) = dH/dp\nder(p) = -dH/dq + Q\n".into();
    }
    let symbols: Vec<Expr> = physics.positions.iter().map(|&q| momentum_symbol(graph, q)).collect();
    let kinetic = &sheet.equations.kinetic;
    let momenta = kinetic.momenta(graph, physics);
    let momenta = shortest(graph, &momenta);
    let lagrangian = kinetic.lagrangian(graph);
    let solved = if quadratic { solve(graph, sheet, &symbols, &momenta, lagrangian) } else { None };
    let (energy, velocities) =
        solved.unwrap_or_else(|| (kinetic.energy(graph, physics), Vec::new()));
    let slopes = graph.gradient(lagrangian, &physics.positions);
    let forces = add(graph, &slopes, &sheet.equations.applied);
    let values =
        [momenta, shortest(graph, &[&[energy], &velocities[..], &forces].concat())].concat();
    if graph.order(&values).steps.len() > PRINTED || graph.is_exhausted() {
        return format!("{OMITTED}\n");
    }

    let names = Names::new(mechanism, Notation::Text, &[&values[..], &symbols].concat());
    let printed = names.print(&mut mechanism.graph, &values);
    let mut terms = printed.terms.iter();
    let mut block = |lefts: Vec<String>| -> String {
        lefts.iter().zip(terms.by_ref()).map(|(left, terms)| equation(left, terms)).collect()
    };
    let rates =
        |symbols: &[Expr]| symbols.iter().map(|&x| format!("der({})", names.symbol(x))).collect();
    let mut blocks = vec![
        block(symbols.iter().map(|&symbol| names.symbol(symbol).to_owned()).collect()),
        block(vec!["H".into()]),
        block(rates(&physics.positions[..velocities.len()])) + &block(rates(&symbols)),
        definitions(&printed.parts),
    ];
    if velocities.is_empty() {
        blocks.push(
            "The velocities, dH/dp, are found by solving the equations for the momenta.\n".into(),
        );
    }
    if sheet.has_constraints() {
        blocks.push("The constraint forces add to the rates of the momenta.\n".into());
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

/// `x_momentum`, or `theta_momentum[2]`.
fn momentum_symbol(graph: &mut Graph, position: Expr) -> Expr {
    let mut name = plain(graph, position);
    name.insert_str(name.find('[').unwrap_or(name.len()), "_momentum");
    graph.symbol(name, Level::Varying)
}

/// H and the velocities in terms of the momenta, where M's inverse is short enough to read.
fn solve(
    graph: &mut Graph,
    sheet: &Sheet,
    symbols: &[Expr],
    momenta: &[Expr],
    lagrangian: Expr,
) -> Option<(Expr, Vec<Expr>)> {
    let (n, speeds) = (symbols.len(), &sheet.physics.velocities);
    let rows = graph.jacobian(momenta, speeds);
    let is_diagonal = rows.iter().enumerate().all(|(i, row)| matches!(row[..], [(j, _)] if i == j));
    let is_pair = n == 2 && !sheet.has_constraints();
    if !is_diagonal && !is_pair {
        return None;
    }
    let entry = |i: usize, j: usize| {
        rows[i].iter().find(|entry| entry.0 == j).map_or(Expr::ZERO, |entry| entry.1)
    };
    let mut at_rest = graph.substitute(&[momenta, &[lagrangian]].concat(), |x| {
        speeds.contains(&x).then_some(Expr::ZERO)
    });
    let resting_lagrangian = at_rest.pop()?;
    let excess = subtract(graph, symbols, &at_rest);
    let (twice_kinetic, velocities) = if is_diagonal {
        let velocities: Vec<Expr> = (0..n).map(|i| graph.div(excess[i], entry(i, i))).collect();
        (graph.dot(&velocities, &excess), velocities)
    } else {
        let determinant = graph.dot(&[entry(0, 0), -entry(0, 1)], &[entry(1, 1), entry(0, 1)]);
        let scaled = [0, 1]
            .map(|i| graph.dot(&[entry(1 - i, 1 - i), -entry(0, 1)], &[excess[i], excess[1 - i]]));
        let form = graph.dot(&scaled, &excess);
        let parts = shortest(graph, &[determinant, form, scaled[0], scaled[1]]);
        (
            graph.div(parts[1], parts[0]),
            parts[2..].iter().map(|&top| graph.div(top, parts[0])).collect(),
        )
    };
    let kinetic = graph.scale(Number::ratio(1, 2), twice_kinetic);
    let potential = -shortest(graph, &[resting_lagrangian])[0];
    Some((graph.add(kinetic, potential), velocities))
}
