//! Which names are in sight, and what they mean.

use rustc_hash::FxHashMap;

use super::value::Value;
use crate::parse::syntax::{Class, Function};

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    Declared(Class, Value),
    /// A `let` or an `output`.
    Named(Value),
    /// The index of a loop or a sum.
    Index(i64),
    Argument(Value),
    /// By its place among the checker's families.
    Family(usize),
    Function(&'a Function),
    /// Its declaration was a mistake, so its uses are passed over in silence.
    Spoiled,
}

#[derive(Clone)]
pub(super) struct Binding<'a> {
    pub meaning: Meaning<'a>,
    /// Its place in the order of binding.
    pub serial: usize,
    /// How many blocks enclose it.
    pub depth: usize,
}

/// The serial numbers that a function's body cannot see: those bound between its declaration and
/// its call.
pub(super) type Hidden = std::ops::Range<usize>;

#[derive(Default)]
pub(super) struct Scope<'a> {
    /// For each name, from the outermost to the innermost.
    bindings: FxHashMap<&'a str, Vec<Binding<'a>>>,
    /// The names that each open block has bound.
    blocks: Vec<Vec<&'a str>>,
    hidden: Hidden,
    serial: usize,
}

impl<'a> Scope<'a> {
    pub fn depth(&self) -> usize {
        self.blocks.len()
    }

    pub fn open(&mut self) {
        self.blocks.push(Vec::new());
    }

    pub fn close(&mut self) {
        for name in self.blocks.pop().unwrap_or_default() {
            self.bindings.get_mut(name).and_then(Vec::pop);
        }
    }

    /// Opens the body of the function that was bound with this serial number.
    pub fn enter_function(&mut self, serial: usize) -> Hidden {
        self.open();
        std::mem::replace(&mut self.hidden, serial + 1..self.serial)
    }

    pub fn leave_function(&mut self, outer: Hidden) {
        self.close();
        self.hidden = outer;
    }

    /// Binds a name until its block closes.
    pub fn bind(&mut self, name: &'a str, meaning: Meaning<'a>) {
        let binding = self.binding(meaning, self.depth());
        self.bindings.entry(name).or_default().push(binding);
        if let Some(block) = self.blocks.last_mut() {
            block.push(name);
        }
    }

    /// Binds a name that outlives the open blocks.
    pub fn bind_outermost(&mut self, name: &'a str, meaning: Meaning<'a>) {
        let binding = self.binding(meaning, 0);
        self.bindings.entry(name).or_default().insert(0, binding);
    }

    fn binding(&mut self, meaning: Meaning<'a>, depth: usize) -> Binding<'a> {
        self.serial += 1;
        Binding { meaning, serial: self.serial - 1, depth }
    }

    pub fn find(&self, name: &str) -> Option<&Binding<'a>> {
        self.bindings.get(name)?.iter().rfind(|binding| !self.hidden.contains(&binding.serial))
    }

    pub fn meaning(&self, name: &str) -> Option<&Meaning<'a>> {
        self.find(name).map(|binding| &binding.meaning)
    }

    /// The names in sight that are functions, or those that are not, in the order of binding.
    pub fn names(&self, functions: bool) -> Vec<&'a str> {
        let mut names: Vec<_> = (self.bindings.keys())
            .filter_map(|&name| Some((self.find(name)?, name)))
            .filter(|(binding, _)| matches!(binding.meaning, Meaning::Function(_)) == functions)
            .map(|(binding, name)| (binding.serial, name))
            .collect();
        names.sort_unstable();
        names.into_iter().map(|(_, name)| name).collect()
    }
}
