//! Operators on numbers, vectors, matrices and conditions.

use leastaction_symbolic::{Condition, Expr, Level, Relation};

use super::Checker;
use super::value::{Truth, Value};
use crate::diagnostics::Site;
use crate::limits;
use crate::parse::syntax::{Expression, Link, Operator};

/// Two values with as many entries as each other, if their shapes agree.
pub(super) fn aligned(a: &Value, b: &Value) -> Option<(Value, Value)> {
    match (a, b) {
        (Value::Truth(_), _) | (_, Value::Truth(_)) => None,
        (Value::Zero, _) => Some((Value::filled(b.shape(), Expr::ZERO), b.clone())),
        (_, Value::Zero) => Some((a.clone(), Value::filled(a.shape(), Expr::ZERO))),
        _ if a.shape() == b.shape() || a.entries().len() * b.entries().len() == 1 => {
            Some((a.clone(), b.clone()))
        }
        _ => None,
    }
}

/// Like [`aligned`], where a plain `0` also stands for a vector of zeros.
pub(super) fn aligned_with_zero(a: &Value, b: &Value) -> Option<(Value, Value)> {
    let widened = |value: &Value| match value {
        Value::Scalar(Expr::ZERO) => Value::Zero,
        _ => value.clone(),
    };
    aligned(&widened(a), &widened(b))
}

impl<'a> Checker<'a> {
    pub(super) fn chain(&mut self, first: &'a Expression, links: &'a [Link]) -> Option<Value> {
        match links[0].operator {
            Operator::And | Operator::Or => return self.logic(first, links),
            Operator::Compare(_) => return self.comparisons(first, links),
            _ => {}
        }
        let mut value = self.numbers(first);
        for link in links {
            let pair = value.zip(self.numbers(&link.operand));
            value = pair.and_then(|(a, b)| self.arithmetic(&a, link.operator, &b, link.site));
        }
        value
    }

    pub(super) fn arithmetic(
        &mut self,
        a: &Value,
        operator: Operator,
        b: &Value,
        site: Site,
    ) -> Option<Value> {
        match (operator, a, b) {
            (Operator::Multiply, ..) => self.product(a, b, site),
            (Operator::Remainder, ..) => self.remainder(a, b, site),
            (Operator::Divide, Value::Zero, Value::Scalar(_)) => Some(Value::Zero),
            (Operator::Divide, ..) => match b.entries() {
                &[divisor] => Some(a.map(|x| self.graph().div(x, divisor))),
                _ => self.fail(site, format!("cannot divide by {}", b.describe())),
            },
            (_, Value::Zero, Value::Zero) => Some(Value::Zero),
            _ => {
                let subtract = operator == Operator::Subtract;
                let Some((a, b)) = aligned(a, b) else {
                    let (a, b) = (a.describe(), b.describe());
                    let attempt = if subtract {
                        format!("subtract {b} from {a}")
                    } else {
                        format!("add {a} and {b}")
                    };
                    return self.fail(site, format!("sizes do not match: cannot {attempt}"));
                };
                Some(a.zip(&b, |x, y| self.graph().add(x, y.negated_if(subtract))))
            }
        }
    }

    fn product(&mut self, a: &Value, b: &Value, site: Site) -> Option<Value> {
        let (rows, inner, columns, shape) = match (a.shape(), b.shape()) {
            _ if matches!(a, Value::Zero) || matches!(b, Value::Zero) => return Some(Value::Zero),
            ([], _) => return Some(b.map(|y| self.graph().mul(a.entries()[0], y))),
            (_, []) => return Some(a.map(|x| self.graph().mul(x, b.entries()[0]))),
            (&[rows, inner], &[length]) if inner == length => (rows, inner, 1, vec![rows]),
            (&[length], &[inner, columns]) if inner == length => (1, inner, columns, vec![columns]),
            (&[rows], &[1, columns]) => (rows, 1, columns, vec![rows, columns]),
            (&[rows, inner], &[length, columns]) if inner == length => {
                (rows, inner, columns, vec![rows, columns])
            }
            ([_], [_]) => {
                return self
                    .fail(site, "two vectors are multiplied by `dot(a, b)` or `cross(a, b)`");
            }
            _ => {
                let (a, b) = (a.describe(), b.describe());
                return self.fail(site, format!("sizes do not match: cannot multiply {a} by {b}"));
            }
        };
        self.within_limit(rows * columns, limits::MEMBERS, "numbers in an array", site)?;
        self.spend(rows * inner * columns / 4, site)?;
        let mut entries = Vec::with_capacity(rows * columns);
        for row in a.entries().chunks(inner) {
            for first in 0..columns {
                let column: Vec<Expr> =
                    b.entries()[first..].iter().step_by(columns).copied().collect();
                entries.push(self.graph().dot(row, &column));
            }
        }
        Some(Value::new(&shape, entries))
    }

    /// `%` is for indices, so it is never negative: `(i - 1) % N` goes round a ring.
    fn remainder(&mut self, a: &Value, b: &Value, site: Site) -> Option<Value> {
        let (&[a], &[b]) = (a.entries(), b.entries()) else {
            return self.fail(site, "`%` takes two whole numbers");
        };
        let a = self.whole_value(a, site, "each side of `%`")?;
        match a.checked_rem_euclid(self.whole_value(b, site, "each side of `%`")?) {
            Some(remainder) => Some(Value::Scalar(self.graph().integer(remainder))),
            None => self.fail(site, "this divides by zero"),
        }
    }

    pub(super) fn power(
        &mut self,
        base: &'a Expression,
        exponent: &'a Expression,
    ) -> Option<Value> {
        let (value, exponent) = (self.numbers(base), self.scalar(exponent));
        match value?.entries() {
            &[x] => Some(Value::Scalar(self.graph().pow(x, exponent?))),
            _ => self
                .fail(base.site, "only a number has powers; the square of a vector is `dot(v, v)`"),
        }
    }

    fn logic(&mut self, first: &'a Expression, links: &'a [Link]) -> Option<Value> {
        let mut whole = self.truth(first);
        for link in links {
            // What is settled at compile time guards the rest, as in `i > 0 && x[i - 1] > 0`.
            let either = link.operator == Operator::Or;
            if whole.is_some_and(|truth| self.graph().decide(truth.condition) == Some(either)) {
                break;
            }
            whole =
                whole.zip(self.truth(&link.operand)).map(|(a, b)| self.join_truths(a, either, b));
        }
        whole.map(Value::Truth)
    }

    fn join_truths(&mut self, a: Truth, either: bool, b: Truth) -> Truth {
        let (graph, first, second) = (self.graph(), a.condition, b.condition);
        let condition = if either { graph.or(first, second) } else { graph.and(first, second) };
        Truth { condition, equality: a.equality.or(b.equality) }
    }

    /// `a < b < c` holds where each of its comparisons does.
    fn comparisons(&mut self, first: &'a Expression, links: &'a [Link]) -> Option<Value> {
        let mut left = self.numbers(first);
        let truths = self.each(links, |checker, link| {
            let right = checker.numbers(&link.operand);
            let left = std::mem::replace(&mut left, right.clone());
            let Operator::Compare(relation) = link.operator else { return None };
            checker.compare(&left?, relation, &right?, link.site)
        })?;
        truths.into_iter().flatten().reduce(|a, b| self.join_truths(a, false, b)).map(Value::Truth)
    }

    /// One comparison; or in a `require`, one for each member.
    fn compare(
        &mut self,
        a: &Value,
        relation: Relation,
        b: &Value,
        site: Site,
    ) -> Option<Vec<Truth>> {
        let (left, right) = (a.entries(), b.entries());
        let count = left.len().max(right.len());
        let fits = a.shape() == b.shape() || left.len().min(right.len()) == 1;
        if count > 1 && !(self.in_requirement && fits) {
            let (a, b) = (a.describe(), b.describe());
            return self.fail(
                site,
                format!("cannot compare {a} with {b}; compare components or a `norm`"),
            );
        }
        let exact = matches!(relation, Relation::Equal | Relation::NotEqual);
        let truth = |place: usize| {
            let (x, y) = (left[place % left.len()], right[place % right.len()]);
            let moving = self.level(x).max(self.level(y)) == Level::Varying;
            let condition = self.graph().compare(x, relation, y);
            Truth { condition, equality: (exact && moving).then_some(site) }
        };
        Some((0..count).map(truth).collect())
    }

    pub(super) fn select(
        &mut self,
        test: Truth,
        then: &Value,
        otherwise: &Value,
        site: Site,
    ) -> Option<Value> {
        if let (&Value::Truth(then), &Value::Truth(otherwise)) = (then, otherwise) {
            let opposite: Condition = self.graph().not(test.condition);
            let taken = self.join_truths(test, false, then);
            let other = self.join_truths(Truth { condition: opposite, ..test }, false, otherwise);
            return Some(Value::Truth(self.join_truths(taken, true, other)));
        }
        if let (Value::Zero, Value::Zero) = (then, otherwise) {
            return Some(Value::Zero);
        }
        let Some((a, b)) = aligned_with_zero(then, otherwise) else {
            let (a, b) = (then.describe(), otherwise.describe());
            return self.fail(
                site,
                format!("sizes do not match: this branch is {a}, and the next is {b}"),
            );
        };
        Some(a.zip(&b, |x, y| self.graph().select(test.condition, x, y)))
    }
}
