//! What an expression comes to: a number, a vector or matrix of them, or a condition.

use std::collections::BTreeMap;
use std::rc::Rc;

use leastaction_symbolic::{Condition, Expr};

use crate::diagnostics::{Site, counted};

#[derive(Clone, Debug)]
pub(super) enum Value {
    Scalar(Expr),
    Array(Rc<Array>),
    /// An empty sum: zero, of whatever shape is needed.
    Zero,
    Truth(Truth),
}

/// Its entries are in the order of their indices, and there is at least one.
#[derive(Debug)]
pub(super) struct Array {
    shape: Vec<usize>,
    entries: Vec<Expr>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Truth {
    pub condition: Condition,
    /// An `==` or `!=` in it between values that move continuously, which no event can wait for.
    pub equality: Option<Site>,
}

impl Value {
    pub fn new(shape: &[usize], entries: Vec<Expr>) -> Self {
        if shape.is_empty() {
            Self::Scalar(entries[0])
        } else {
            Self::Array(Rc::new(Array { shape: shape.to_vec(), entries }))
        }
    }

    pub fn vector(entries: Vec<Expr>) -> Self {
        Self::new(&[entries.len()], entries)
    }

    pub fn truth(condition: Condition) -> Self {
        Self::Truth(Truth { condition, equality: None })
    }

    pub fn filled(shape: &[usize], entry: Expr) -> Self {
        Self::new(shape, vec![entry; shape.iter().product()])
    }

    pub fn shape(&self) -> &[usize] {
        match self {
            Self::Array(array) => &array.shape,
            _ => &[],
        }
    }

    /// Its numbers; a condition has none.
    pub fn entries(&self) -> &[Expr] {
        match self {
            Self::Scalar(entry) => std::slice::from_ref(entry),
            Self::Array(array) => &array.entries,
            Self::Zero => &[Expr::ZERO],
            Self::Truth(_) => &[],
        }
    }

    /// The same shape with `change` made to each entry.
    pub fn map(&self, mut change: impl FnMut(Expr) -> Expr) -> Self {
        match self {
            Self::Scalar(entry) => Self::Scalar(change(*entry)),
            _ => Self::new(self.shape(), self.entries().iter().map(|&x| change(x)).collect()),
        }
    }

    /// Combines it with a value of as many entries.
    pub fn zip(&self, other: &Self, mut combine: impl FnMut(Expr, Expr) -> Expr) -> Self {
        let mut others = other.entries().iter();
        self.map(|entry| combine(entry, others.next().copied().unwrap_or(Expr::ZERO)))
    }

    /// The member at `index`, which is in range, of an array.
    pub fn member(&self, index: usize) -> Self {
        let size = self.entries().len() / self.shape()[0];
        match &self.shape()[1..] {
            [] => Self::Scalar(self.entries()[index]),
            shape => Self::new(shape, self.entries()[index * size..][..size].to_vec()),
        }
    }

    /// An array of these members, or the places of two whose shapes differ.
    pub fn stack(members: &[Self]) -> Result<Self, [usize; 2]> {
        let shaped = members.iter().position(|member| !matches!(member, Self::Zero)).unwrap_or(0);
        let inner = members[shaped].shape();
        let mut entries = Vec::new();
        for (place, member) in members.iter().enumerate() {
            match member {
                Self::Zero => entries.extend(Self::filled(inner, Expr::ZERO).entries()),
                Self::Truth(_) => return Err([shaped, place]),
                _ if member.shape() == inner => entries.extend(member.entries()),
                _ => return Err([shaped, place]),
            }
        }
        Ok(Self::new(&[&[members.len()], inner].concat(), entries))
    }

    /// `a number`, `a vector of 3 components`.
    pub fn describe(&self) -> String {
        if matches!(self, Self::Truth(_)) { "a condition".into() } else { describe(self.shape()) }
    }
}

pub(super) fn describe(shape: &[usize]) -> String {
    let sizes = || shape.iter().map(usize::to_string).collect::<Vec<_>>().join("×");
    match shape {
        [] => "a number".into(),
        [length] => format!("a vector of {}", counted(*length, "component")),
        [_, _] => format!("a {} matrix", sizes()),
        _ => format!("a {} array", sizes()),
    }
}

/// `p[1][2]`
pub(super) fn indexed(name: &str, indices: &[usize]) -> String {
    indices.iter().fold(name.into(), |text, index| format!("{text}[{index}]"))
}

/// The name of each member of an array of this shape.
pub(crate) fn member_names(name: &str, shape: &[usize]) -> Vec<String> {
    shape.iter().fold(vec![name.to_owned()], |names, &length| {
        names.iter().flat_map(|name| (0..length).map(move |i| indexed(name, &[i]))).collect()
    })
}

/// Values that are declared one index at a time, as by `let p[i]`.
#[derive(Debug, Default)]
pub(super) struct Family {
    /// How many indices a member has.
    pub rank: usize,
    /// `None` for a member whose mistake has been reported.
    pub members: BTreeMap<Vec<usize>, Option<Value>>,
    /// Whether a member's index was itself a mistake, so that a gap is not news.
    pub spoiled: bool,
}

impl Family {
    /// The members whose indices begin with `prefix`, as one value. The error is a message, unless
    /// the mistake has been reported before.
    pub fn gather(&self, name: &str, prefix: &[usize]) -> Result<Value, Option<String>> {
        let missing = |indices: &[usize]| {
            let text = format!("`{}` is out of range, or not declared yet", indexed(name, indices));
            let ends = self.members.keys().next().zip(self.members.keys().next_back());
            let (first, last) = ends.filter(|_| !self.spoiled)?;
            let (first, last) = (indexed(name, first), indexed(name, last));
            Some(format!("{text}: so far the members run from `{first}` to `{last}`"))
        };
        if prefix.len() == self.rank {
            return self.members.get(prefix).ok_or_else(|| missing(prefix))?.clone().ok_or(None);
        }
        let after = [prefix, &[usize::MAX]].concat();
        let last = self.members.range(prefix.to_vec()..after).next_back();
        let length = last.ok_or_else(|| missing(prefix))?.0[prefix.len()] + 1;
        let members: Vec<Value> = (0..length)
            .map(|index| self.gather(name, &[prefix, &[index]].concat()))
            .collect::<Result<_, _>>()?;
        Value::stack(&members).map_err(|places| {
            let [first, second] = places.map(|place| {
                let member = indexed(name, &[prefix, &[place]].concat());
                format!("`{member}` is {}", members[place].describe())
            });
            Some(format!("`{name}` does not make one array of numbers: {first}, and {second}"))
        })
    }

    /// A bound on how many numbers it would make as one array.
    pub fn size(&self) -> usize {
        let largest = self.members.values().flatten().map(|value| value.entries().len()).max();
        self.members.len() * largest.unwrap_or(0)
    }
}
