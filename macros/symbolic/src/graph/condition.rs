//! Comparisons and the logic that joins them.

use super::{Expr, Function, Graph, Level, Test};

/// The margin of a comparison that cannot turn between events.
const SETTLED: f64 = 1e300;

/// A comparison operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the operators go by their usual names")]
pub enum Relation {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
}

/// Something that is true or false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    test: Test,
    gap: Expr,
    /// Absent if the condition cannot turn between events.
    margin: Option<Margin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Margin {
    value: Expr,
    strict: bool,
}

impl Condition {
    /// Always true.
    pub const TRUE: Self = Self { test: Test::Positive, gap: Expr::ONE, margin: None };
    /// Never true.
    pub const FALSE: Self = Self { test: Test::Positive, gap: Expr::ZERO, margin: None };

    /// True where `flag`, which is held at 0 or 1, is 1.
    pub fn flag(flag: Expr) -> Self {
        Self { test: Test::Positive, gap: flag, margin: None }
    }

    /// The test, and the gap that passes it where the condition holds.
    pub fn parts(self) -> (Test, Expr) {
        (self.test, self.gap)
    }

    /// Whether it is false where its [margin](Graph::margin) is zero.
    pub fn is_strict(self) -> bool {
        self.margin.is_none_or(|margin| margin.strict)
    }
}

impl Graph {
    /// Compares `a` with `b`.
    pub fn compare(&mut self, a: Expr, relation: Relation, b: Expr) -> Condition {
        let excess = self.sub(a, b);
        let (test, gap) = match relation {
            Relation::Less => (Test::Positive, -excess),
            Relation::LessOrEqual => (Test::NonNegative, -excess),
            Relation::Greater => (Test::Positive, excess),
            Relation::GreaterOrEqual => (Test::NonNegative, excess),
            Relation::Equal | Relation::NotEqual => (Test::Zero, excess),
        };
        let margin = (self.level(gap) > Level::Held).then(|| Margin {
            value: if test == Test::Zero { -self.call(Function::Abs, gap) } else { gap },
            strict: test == Test::Positive,
        });
        let condition = Condition { test, gap, margin };
        if relation == Relation::NotEqual { self.not(condition) } else { condition }
    }

    /// `!condition`
    pub fn not(&mut self, condition: Condition) -> Condition {
        let (test, gap) = match condition.test {
            Test::Positive => (Test::NonNegative, -condition.gap),
            Test::NonNegative => (Test::Positive, -condition.gap),
            Test::Zero => (Test::Positive, self.select(condition, Expr::ZERO, Expr::ONE)),
        };
        let opposite = |margin: Margin| Margin { value: -margin.value, strict: !margin.strict };
        Condition { test, gap, margin: condition.margin.map(opposite) }
    }

    /// `a && b`
    pub fn and(&mut self, a: Condition, b: Condition) -> Condition {
        let second = self.truth(b);
        let gap = self.select(a, second, Expr::ZERO);
        let strict = [a.margin, b.margin].into_iter().flatten().map(|margin| margin.strict).max();
        let margin = strict.map(|strict| {
            let (first, second) = (self.margin(a), self.margin(b));
            Margin { value: self.min(first, second), strict }
        });
        Condition { test: Test::Positive, gap, margin }
    }

    /// `a || b`
    pub fn or(&mut self, a: Condition, b: Condition) -> Condition {
        let second = self.truth(b);
        let gap = self.select(a, Expr::ONE, second);
        let strict = [a.margin, b.margin].into_iter().flatten().map(|margin| margin.strict).min();
        let margin = strict.map(|strict| {
            let (first, second) = (self.margin(a), self.margin(b));
            Margin { value: self.max(first, second), strict }
        });
        Condition { test: Test::Positive, gap, margin }
    }

    /// `if condition { then } else { otherwise }`
    pub fn select(&mut self, condition: Condition, then: Expr, otherwise: Expr) -> Expr {
        self.branch(condition.test, condition.gap, then, otherwise)
    }

    /// 1 where the condition holds, and otherwise 0.
    pub fn truth(&mut self, condition: Condition) -> Expr {
        self.select(condition, Expr::ONE, Expr::ZERO)
    }

    /// Whether the condition holds, if that is known now.
    pub fn decide(&mut self, condition: Condition) -> Option<bool> {
        self.constant_value(condition.gap).map(|gap| condition.test.holds(gap))
    }

    /// A value that is positive where the condition holds, and passes through zero as it turns.
    pub fn margin(&mut self, condition: Condition) -> Expr {
        if let Some(margin) = condition.margin {
            return margin.value;
        }
        let settled = self.float(SETTLED);
        self.select(condition, settled, -settled)
    }
}
