//! `draw`, and the figures of a scene.

use leastaction_runtime::{Figure, Shape};
use leastaction_symbolic::{Expr, Number};

use super::Checker;
use super::quantity::Needs;
use crate::diagnostics::{Site, likeliest};
use crate::limits;
use crate::mechanism::IDENTITY;
use crate::parse::syntax::{Expression, Name};
use crate::vector::Matrix;

/// Each shape's name and arguments.
const SHAPES: [(&str, &str, Shape); 7] = [
    ("rod", "from, to", Shape::Rod),
    ("spring", "from, to", Shape::Spring),
    ("line", "from, to", Shape::Line),
    ("circle", "centre, radius", Shape::Circle),
    ("box", "centre, rotation, sides", Shape::Box),
    ("cylinder", "centre, rotation, radius, length", Shape::Cylinder),
    ("sphere", "centre, radius", Shape::Sphere),
];

const WHAT: &str = "a drawing";

impl<'a> Checker<'a> {
    pub(super) fn draw(
        &mut self,
        name: &Name,
        arguments: &'a [Expression],
        color: Option<&str>,
    ) -> Option<()> {
        let word = &name.text;
        let Some((_, usage, shape)) = SHAPES.into_iter().find(|known| known.0 == word) else {
            let hint = match likeliest(word, SHAPES.map(|known| known.0)) {
                Some(likely) => format!("did you mean `{likely}`?"),
                None => format!("the shapes are `{}`", SHAPES.map(|known| known.0).join("`, `")),
            };
            return self.fail(name.site, format!("unknown shape `{word}`; {hint}"));
        };
        let Some((first, rest)) =
            arguments.split_first().filter(|_| arguments.len() == usage.split(',').count())
        else {
            return self
                .fail(name.site, format!("wrong number of arguments: write `{word}({usage})`"));
        };
        let (from, rest_drawn) =
            (self.point(first, Needs::default(), WHAT), self.outline(shape, rest));
        let (from, (numbers, size)) = (from?, rest_drawn?);
        let site = Site::between(name.site.first, rest[rest.len() - 1].site.last + 1);
        let numbers = [&from.components[..], &numbers].concat();
        self.figure(
            shape,
            (site, self.label_of(site)),
            color,
            &numbers,
            from.size.max(size).unwrap_or(1),
        )
    }

    /// The numbers of a shape that follow its first point, and how many dimensions they need.
    fn outline(
        &mut self,
        shape: Shape,
        arguments: &'a [Expression],
    ) -> Option<(Vec<Expr>, Option<usize>)> {
        let half = |checker: &mut Self, x| checker.graph().scale(Number::ratio(1, 2), x);
        let ((rotation, dimensions), reach) = match (shape, arguments) {
            (Shape::Circle, [radius]) => return Some((vec![self.amount(radius, WHAT)?], None)),
            (Shape::Sphere, [radius]) => ((IDENTITY, 2), [self.amount(radius, WHAT)?; 3]),
            (Shape::Box, [attitude, sides]) => {
                let (axes, sides) =
                    (self.axes(attitude), self.point(sides, Needs::default(), WHAT));
                (axes?, sides?.components.map(|side| half(self, side)))
            }
            (Shape::Cylinder, [attitude, radius, length]) => {
                let (axes, radius, length) =
                    (self.axes(attitude), self.amount(radius, WHAT), self.amount(length, WHAT));
                (axes?, [radius?, radius?, half(self, length?)])
            }
            _ => {
                let to = self.point(&arguments[0], Needs::default(), WHAT)?;
                return Some((to.components.into(), to.size));
            }
        };
        Some(([rotation.as_flattened(), &reach].concat(), Some(dimensions)))
    }

    /// The axes of a solid and their dimensions, from a rotation, or from an angle in a plane.
    fn axes(&mut self, source: &'a Expression) -> Option<(Matrix, usize)> {
        let value = self.numbers(source)?;
        self.forbid(value.entries(), Needs::RESULTS, source.site, WHAT)?;
        if let &[angle] = value.entries() {
            return Some((self.rotation_about(2, angle), 2));
        }
        Some((self.matrix_of(&value, source.site)?, 3))
    }

    pub(super) fn figure(
        &mut self,
        shape: Shape,
        (site, label): (Site, String),
        color: Option<&str>,
        numbers: &[Expr],
        dimensions: usize,
    ) -> Option<()> {
        self.mechanism.scene.extend(numbers);
        let color = color.map(|color| color.to_owned().into());
        self.interface.figures.push(Figure::new(shape, label.into(), color));
        self.interface.dimensions = self.interface.dimensions.max(dimensions);
        self.within_limit(
            self.interface.figures.len(),
            limits::MEMBERS,
            "masses and drawings",
            site,
        )
    }
}
