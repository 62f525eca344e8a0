//! Masses, energies, forces, constraints and drawings.

use leastaction_runtime::{Figure, Shape};
use leastaction_symbolic::{Expr, Level};

use super::Checker;
use super::operators::aligned_with_zero;
use super::quantity::{Needs, Quantity};
use super::rigid::BodySites;
use super::value::{Value, member_names};
use crate::diagnostics::{Site, likeliest};
use crate::interface::Located;
use crate::limits;
use crate::mechanism::{Body, Force, Spin};
use crate::parse::syntax::{Attitude, Expression, Mass, Member, Name, Term};

const SHAPES: [(&str, Shape); 4] = [
    ("rod", Shape::Rod),
    ("spring", Shape::Spring),
    ("line", Shape::Line),
    ("circle", Shape::Circle),
];

/// A point or a direction, padded with zeros.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub components: [Expr; 3],
    /// How many components were written; none for an empty sum, which fits any number.
    pub size: Option<usize>,
    pub site: Site,
}

/// A 3×3 matrix from its entries, by rows.
pub(super) fn rows<T: Copy>(entries: &[T]) -> [[T; 3]; 3] {
    std::array::from_fn(|row| std::array::from_fn(|column| entries[3 * row + column]))
}

impl<'a> Checker<'a> {
    /// A number that takes part in the equations of motion.
    pub(super) fn amount(&mut self, source: &'a Expression, what: &str) -> Option<Expr> {
        let x = self.scalar(source)?;
        self.forbid(&[x], Needs::RESULTS, source.site, what)?;
        Some(x)
    }

    fn point(&mut self, source: &'a Expression, banned: Needs, what: &str) -> Option<Point> {
        let value = self.numbers(source)?;
        let size = value.entries().len();
        if value.shape().len() > 1 || size > 3 {
            return self.mismatch(source.site, "a vector of 1, 2 or 3 components", &value);
        }
        self.forbid(value.entries(), banned | Needs::RESULTS, source.site, what)?;
        let mut components = [Expr::ZERO; 3];
        components[..size].copy_from_slice(value.entries());
        let size = (!matches!(value, Value::Zero)).then_some(size);
        Some(Point { components, size, site: source.site })
    }

    pub(super) fn mass(&mut self, source: &'a Mass) -> Option<()> {
        let mass = self.amount(&source.mass, "a mass");
        let point = self.point(&source.position, Needs::VELOCITY, "a position");
        let spin =
            source.attitude.as_ref().map_or(Some(Spin::None), |attitude| self.spin(attitude));
        let (mass, point, spin) = (mass?, point?, spin?);
        if let Some(Attitude { value, inertia, .. }) = &source.attitude {
            let [attitude, inertia] =
                [value.site, inertia.site].map(|site| (site, self.text(site)));
            self.rigid.push(BodySites { body: self.mechanism.bodies.len(), attitude, inertia });
        }
        self.mechanism.bodies.push(Body { mass, position: point.components, spin });
        self.positions.push(point);
        let (rotation, dimensions) = match spin {
            Spin::None => (Vec::new(), 0),
            Spin::Planar { angle, .. } => (self.rotation_matrix(2, angle).concat(), 2),
            Spin::Spatial { rotation, .. } => (rotation.concat(), 3),
        };
        let shape = if rotation.is_empty() { Shape::Mass } else { Shape::Body };
        let numbers = [&point.components[..], &[mass], &rotation].concat();
        let dimensions = dimensions.max(point.size.unwrap_or(1));
        self.figure(shape, point.site, source.color.as_deref(), &numbers, dimensions)
    }

    fn spin(&mut self, attitude: &'a Attitude) -> Option<Spin> {
        let (site, banned) = (attitude.value.site, Needs::RESULTS | Needs::VELOCITY);
        if !attitude.spatial {
            let angle = self.scalar(&attitude.value);
            let inertia = self.amount(&attitude.inertia, "a moment of inertia");
            self.forbid(&[angle?], banned, site, "an angle")?;
            return Some(Spin::Planar { angle: angle?, inertia: inertia? });
        }
        let (rotation, inertia) =
            (self.numbers(&attitude.value), self.inertia_tensor(&attitude.inertia));
        let rotation = rotation?;
        if rotation.shape() != [3, 3] {
            return self.mismatch(
                site,
                "a 3×3 matrix, such as `rot_z(phi) * rot_x(theta)`",
                &rotation,
            );
        }
        self.forbid(rotation.entries(), banned, site, "a rotation")?;
        Some(Spin::Spatial { rotation: rows(rotation.entries()), inertia: inertia? })
    }

    fn inertia_tensor(&mut self, source: &'a Expression) -> Option<[[Expr; 3]; 3]> {
        let value = self.numbers(source)?;
        self.forbid(value.entries(), Needs::RESULTS, source.site, "an inertia")?;
        let mut tensor = [[Expr::ZERO; 3]; 3];
        match value.shape() {
            [3] => (0..3).for_each(|axis| tensor[axis][axis] = value.entries()[axis]),
            [3, 3] => tensor = rows(value.entries()),
            _ => return self.mismatch(source.site, "3 principal moments or a 3×3 matrix", &value),
        }
        Some(tensor)
    }

    pub(super) fn gravity(&mut self, source: &'a Expression) -> Option<()> {
        let field = self.point(source, Needs::default(), "gravity")?;
        for (axis, component) in field.components.into_iter().enumerate() {
            self.mechanism.gravity[axis] =
                self.mechanism.graph.add(self.mechanism.gravity[axis], component);
        }
        self.fields.push(field);
        Some(())
    }

    pub(super) fn term(&mut self, term: Term, source: &'a Expression) -> Option<()> {
        let x = self.amount(
            source,
            if term == Term::Dissipation { "a dissipation" } else { "the Lagrangian" },
        )?;
        match term {
            Term::Dissipation => self.mechanism.dissipation.push(x),
            _ => self.mechanism.lagrangian.push(x.negated_if(term == Term::Potential)),
        }
        Some(())
    }

    /// `force … at …` or `force … on …`, as `word` says.
    pub(super) fn force(
        &mut self,
        force: &'a Expression,
        word: &str,
        place: &'a Expression,
    ) -> Option<()> {
        let (strength, along) = (self.numbers(force), self.numbers(place));
        let (strength, along) = (strength?, along?);
        let Some((strength, along)) = aligned_with_zero(&strength, &along) else {
            let (strength, along) = (strength.describe(), along.describe());
            let message =
                format!("sizes do not match: the force is {strength}, and it acts {word} {along}");
            return self.fail(force.site, message);
        };
        self.forbid(strength.entries(), Needs::RESULTS, force.site, "a force")?;
        let what = format!("what a force acts {word}");
        self.forbid(along.entries(), Needs::RESULTS | Needs::VELOCITY, place.site, &what)?;
        // A loop may well reach a fixed end, which is a constant.
        let named = along.entries().iter().any(|&x| self.level(x) > Level::Constant);
        if word == "on" && named && !self.needs(along.entries()).any(Needs::POSITION) {
            let message = "a force acts on a coordinate or a function of them, and this reads none";
            return self.fail(place.site, message);
        }
        let pairs = strength.entries().iter().zip(along.entries());
        self.mechanism.forces.extend(pairs.map(|(&strength, &along)| Force { strength, along }));
        Some(())
    }

    pub(super) fn constraint(
        &mut self,
        label: Option<&'a Member>,
        left: &'a Expression,
        right: &'a Expression,
    ) -> Option<()> {
        let site = left.site.to(right.site);
        let residual = self.residual(left, right, site);
        let reactions = residual.map(|residual| {
            // A plane linkage that is written in space has a component that says 0 = 0.
            let vacuous = residual.entries().iter().all(|x| x.is_zero());
            residual
                .map(|x| if x.is_zero() && !vacuous { x } else { self.mechanism.add_constraint(x) })
        });
        let name = label.and_then(|label| self.label(label, "reaction", reactions.clone()));
        let reactions = reactions?;
        let name = name.unwrap_or_else(|| match reactions.entries() {
            [_] => self.text(site),
            _ => format!("({})", self.text(site)),
        });
        let shape = if reactions.entries().len() > 1 { reactions.shape() } else { &[] };
        for (label, &symbol) in member_names(&name, shape).into_iter().zip(reactions.entries()) {
            if !symbol.is_zero() {
                self.quantities.insert(symbol, Quantity::Reaction);
                self.interface.constraints.push(Located { item: label, site });
            }
        }
        self.within_limit(
            self.mechanism.constraints.len(),
            2 * limits::COORDINATES,
            "constraints",
            site,
        )
    }

    fn residual(
        &mut self,
        left: &'a Expression,
        right: &'a Expression,
        site: Site,
    ) -> Option<Value> {
        let (left, right) = (self.numbers(left), self.numbers(right));
        let (left, right) = (left?, right?);
        let Some((left, right)) = aligned_with_zero(&left, &right) else {
            let (left, right) = (left.describe(), right.describe());
            let message =
                format!("sizes do not match: the left side is {left}, and the right is {right}");
            return self.fail(site, message);
        };
        let residual = left.zip(&right, |a, b| self.graph().sub(a, b));
        self.forbid(residual.entries(), Needs::RESULTS, site, "a constraint")?;
        Some(residual)
    }

    pub(super) fn draw(
        &mut self,
        name: &Name,
        arguments: &'a [Expression],
        color: Option<&str>,
    ) -> Option<()> {
        let word = &name.text;
        let Some((_, shape)) = SHAPES.into_iter().find(|known| known.0 == word) else {
            let hint = match likeliest(word, SHAPES.map(|known| known.0)) {
                Some(likely) => format!("did you mean `{likely}`?"),
                None => "the shapes are `rod`, `spring`, `line` and `circle`".into(),
            };
            return self.fail(name.site, format!("unknown shape `{word}`; {hint}"));
        };
        let [first, second] = arguments else {
            let usage = if shape == Shape::Circle { "centre, radius" } else { "from, to" };
            return self
                .fail(name.site, format!("wrong number of arguments: write `{word}({usage})`"));
        };
        let from = self.point(first, Needs::default(), "a drawing");
        let (rest, size) = if shape == Shape::Circle {
            (vec![self.amount(second, "a drawing")?], None)
        } else {
            let to = self.point(second, Needs::default(), "a drawing")?;
            (to.components.to_vec(), to.size)
        };
        let numbers = [&from?.components[..], &rest].concat();
        let site = Site { first: name.site.first, last: second.site.last + 1 };
        self.figure(shape, site, color, &numbers, from?.size.max(size).unwrap_or(1))
    }

    fn figure(
        &mut self,
        shape: Shape,
        site: Site,
        color: Option<&str>,
        numbers: &[Expr],
        dimensions: usize,
    ) -> Option<()> {
        self.mechanism.scene.extend(numbers);
        let color = color.map(|color| color.to_owned().into());
        self.interface.figures.push(Figure::new(shape, self.text(site).into(), color));
        self.interface.dimensions = self.interface.dimensions.max(dimensions);
        self.within_limit(
            self.interface.figures.len(),
            limits::MEMBERS,
            "masses and drawings",
            site,
        )
    }
}
