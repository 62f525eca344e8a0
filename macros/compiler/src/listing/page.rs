//! All the expressions of one listing, spelled in one notation.

use super::names::Names;
use super::rules::{Logic, Rules};
use super::sheet::Sheet;
use crate::mechanism::Mechanism;
use leastaction_symbolic::{Expr, Notation, Test};
use rustc_hash::FxHashMap;

pub(super) struct Page<'a> {
    pub notation: Notation,
    pub sheet: &'a Sheet,
    /// Present if the listing is complete.
    pub rules: Option<&'a Rules>,
    pub names: Names,
    /// The name and the terms of each named part.
    pub parts: Vec<(String, Vec<String>)>,
    terms: FxHashMap<Expr, Vec<String>>,
}

impl<'a> Page<'a> {
    pub fn new(
        mechanism: &mut Mechanism,
        notation: Notation,
        sheet: &'a Sheet,
        rules: Option<&'a Rules>,
    ) -> Self {
        let values = [&sheet.values[..], rules.map_or(&[], |rules| &rules.values)].concat();
        let names = Names::new(mechanism, notation, &values, rules.is_some());
        let printed = names.print(&mut mechanism.graph, &values);
        let terms = values.into_iter().zip(printed.terms).collect();
        Self { notation, sheet, rules, names, parts: printed.parts, terms }
    }

    /// The terms of a value of the sheet or of the rules.
    pub fn terms(&self, x: Expr) -> &[String] {
        &self.terms[&x]
    }

    pub fn value(&self, x: Expr) -> String {
        self.terms(x).join(" ")
    }

    /// The name of a constraint, if it has one and the listing is complete.
    pub fn constraint_name(&self, index: usize) -> Option<&str> {
        self.rules?.constraints[index].as_deref()
    }

    /// What a complete listing says in place of anything that it omits, as a line.
    pub fn stand_in(&self) -> Option<String> {
        self.rules?.stand_in.as_ref().map(|sentence| format!("{sentence}\n"))
    }

    pub fn condition(&self, logic: &Logic) -> String {
        let word = |words: [&'static str; 3]| words[self.notation as usize];
        let bracketed = |logic: &Logic| match logic {
            Logic::And(_) | Logic::Or(_) => format!("({})", self.condition(logic)),
            _ => self.condition(logic),
        };
        let (pair, words) = match logic {
            Logic::Constant(true) => return word(["true", r"\text{true}", "sp.true"]).into(),
            Logic::Constant(false) => return word(["false", r"\text{false}", "sp.false"]).into(),
            Logic::Compare(test, gap) => return self.comparison(*test, *gap),
            Logic::Not(inner) => {
                return format!("{}({})", word(["!", r"\lnot ", "sp.Not"]), self.condition(inner));
            }
            Logic::And(pair) => (pair, ["&&", r"\land", "sp.And"]),
            Logic::Or(pair) => (pair, ["||", r"\lor", "sp.Or"]),
        };
        match (self.notation, &**pair) {
            (Notation::Python, [a, b]) => {
                format!("{}({}, {})", word(words), self.condition(a), self.condition(b))
            }
            (_, [a, b]) => format!("{} {} {}", bracketed(a), word(words), bracketed(b)),
        }
    }

    /// `x > 1` for the gap x − 1.
    pub fn comparison(&self, test: Test, gap: Expr) -> String {
        let side = |negative: bool| {
            let terms = self.terms(gap).iter().filter(|term| term.starts_with('-') == negative);
            let terms: Vec<&str> =
                terms.map(|term| term.trim_start_matches(['+', '-', ' '])).collect();
            if terms.is_empty() { "0".into() } else { terms.join(" + ") }
        };
        self.notation.comparison(test, [&side(false), &side(true)])
    }
}
