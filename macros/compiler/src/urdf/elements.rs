//! One `<link>` or `<joint>` at a time.

use leastaction_runtime::Shape;
use roxmltree::Node;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::document::EXPAND;
use super::{Inertial, Joint, Link, Motion, Pose, Solid};
use crate::check::NOT_FIELDS;
use crate::diagnostics::Site;
use crate::parse::Fault;

/// An element, whose attributes and children are read with clear errors.
#[derive(Clone, Copy)]
pub(super) struct Element<'a, 'b>(pub Node<'a, 'b>);

impl<'a> Element<'a, '_> {
    pub fn offset(self) -> usize {
        self.0.range().start
    }

    pub fn fail<T>(self, message: impl Into<String>) -> Result<T, Fault> {
        Err(Fault { offset: self.offset(), message: message.into() })
    }

    pub fn children(self, tag: &str) -> impl Iterator<Item = Self> {
        self.0.children().filter(move |node| node.has_tag_name(tag)).map(Self)
    }

    pub fn child(self, tag: &str) -> Option<Self> {
        self.children(tag).next()
    }

    pub fn required_child(self, tag: &str) -> Result<Self, Fault> {
        self.child(tag)
            .map_or_else(|| self.fail(format!("`<{}>` needs a `<{tag}>`", self.tag())), Ok)
    }

    fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    pub fn text(self, attribute: &str) -> Result<&'a str, Fault> {
        match self.0.attribute(attribute).map(str::trim).filter(|text| !text.is_empty()) {
            None => self.fail(format!("`<{}>` needs a `{attribute}`", self.tag())),
            Some(text) if text.contains("${") || text.contains("$(") => self.fail(EXPAND),
            Some(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
                self.fail(format!("its `{attribute}` is not UTF-8; save the file in that encoding"))
            }
            Some(text) => Ok(text),
        }
    }

    fn required_numbers<const N: usize>(self, attribute: &str) -> Result<[f64; N], Fault> {
        let text = self.text(attribute)?;
        let number = |word: &str| word.parse().ok().filter(|x: &f64| x.is_finite());
        let numbers: Option<Vec<f64>> = text.split_whitespace().take(N + 1).map(number).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).map_or_else(
            || {
                let wanted = if N == 1 {
                    "a number".into()
                } else {
                    format!("{N} numbers with spaces between them")
                };
                self.fail(format!(
                    "`{attribute}` must be {wanted}, and is {:?}",
                    String::from_iter(text.chars().take(80))
                ))
            },
            Ok,
        )
    }

    pub fn numbers<const N: usize>(
        self,
        attribute: &str,
        default: [f64; N],
    ) -> Result<[f64; N], Fault> {
        if self.0.attribute(attribute).is_none_or(|text| text.trim().is_empty()) {
            return Ok(default);
        }
        self.required_numbers(attribute)
    }

    pub fn number(self, attribute: &str, default: f64) -> Result<f64, Fault> {
        Ok(self.numbers(attribute, [default])?[0])
    }

    /// Its name as the model language can write it, and as Rust can name a field.
    pub fn identifier(self) -> Result<String, Fault> {
        let name = self.text("name")?.replace(|c| !is_xid_continue(c), "_");
        let is_word =
            name.starts_with(|c| c == '_' || is_xid_start(c)) && !NOT_FIELDS.contains(&&*name);
        Ok(if is_word { name } else { format!("_{name}") })
    }

    fn origin(self) -> Result<Pose, Fault> {
        let read = |attribute| {
            self.child("origin").map_or(Ok([0.0; 3]), |origin| origin.numbers(attribute, [0.0; 3]))
        };
        Ok(Pose::new(read("xyz")?, read("rpy")?))
    }

    /// A `<link>` of this `<robot>`, as yet without its joint.
    pub fn link(self, robot: Self, site: Site) -> Result<Link, Fault> {
        let inertial = self.child("inertial").map(Self::inertial).transpose()?.flatten();
        // A mesh cannot be drawn, and the shapes for collisions are the next best.
        let solids = |tag| Vec::from_iter(self.children(tag).filter_map(|each| each.solid(robot)));
        let solids = Some(solids("visual"))
            .filter(|seen| !seen.is_empty())
            .unwrap_or_else(|| solids("collision"));
        Ok(Link { name: self.identifier()?, site, joint: None, inertial, solids })
    }

    fn inertial(self) -> Result<Option<Inertial>, Fault> {
        let mut tensor = [[0.0; 3]; 3];
        if let Some(inertia) = self.child("inertia") {
            for (name, i, j) in [
                ("ixx", 0, 0),
                ("ixy", 0, 1),
                ("ixz", 0, 2),
                ("iyy", 1, 1),
                ("iyz", 1, 2),
                ("izz", 2, 2),
            ] {
                [tensor[i][j], tensor[j][i]] = [inertia.number(name, 0.0)?; 2];
            }
        } else if self.child("mass").is_none() {
            return Ok(None);
        }
        let (element, pose) = (self.required_child("mass")?, self.origin()?);
        let [mass] = element.required_numbers("value")?;
        if mass < 0.0 {
            return element.fail("a link's mass cannot be negative");
        }
        let inertial = Inertial { mass, centre: pose.position, tensor: pose.tensor(tensor) };
        Ok((mass > 0.0 || tensor != [[0.0; 3]; 3]).then_some(inertial))
    }

    /// A `<visual>` or a `<collision>`, if it is a primitive. A faulty one changes no motion, and is left out.
    fn solid(self, robot: Self) -> Option<Solid> {
        let form = Self(self.child("geometry")?.0.first_element_child()?);
        let number = |attribute| form.required_numbers(attribute).ok().map(|[x]| x);
        let (shape, reach) = match form.tag() {
            "box" => (Shape::Box, form.required_numbers("size").ok()?.map(|side| side / 2.0)),
            "cylinder" => {
                (Shape::Cylinder, [number("radius")?, number("radius")?, number("length")? / 2.0])
            }
            "sphere" => (Shape::Sphere, [number("radius")?; 3]),
            _ => return None,
        };
        let color = self.child("material").and_then(|own| {
            let named = |other: &Self| other.0.attribute("name") == own.0.attribute("name");
            let color = own
                .child("color")
                .or_else(|| robot.children("material").find(named)?.child("color"))?;
            let [red, green, blue, _] =
                color.required_numbers("rgba").ok()?.map(|part| (255.0 * part).round() as u8);
            Some(format!("#{red:02x}{green:02x}{blue:02x}"))
        });
        Some(Solid { shape, pose: self.origin().ok()?, reach, color })
    }

    /// A `<joint>` on the link with this place, as yet without its mimic.
    pub fn joint(self, parent: usize, site: Site) -> Result<Joint, Fault> {
        let (name, kind) = (self.identifier()?, self.text("type")?);
        let motion = match kind {
            "fixed" => Motion::Fixed,
            "revolute" | "continuous" => Motion::Revolute,
            "prismatic" => Motion::Prismatic,
            "planar" => Motion::Planar,
            "floating" => Motion::Floating(format!("{name}_rotation")),
            _ => {
                let known = "fixed, revolute, continuous, prismatic, planar or floating";
                return self.fail(format!("a joint's type is {known}, and this is {kind:?}"));
            }
        };
        let moves = |tag| self.child(tag).filter(|_| motion != Motion::Fixed);
        let mut axis = [1.0, 0.0, 0.0];
        if let Some(element) = moves("axis").filter(|_| !matches!(motion, Motion::Floating(_))) {
            axis = element.numbers("xyz", axis)?;
            let length = axis.iter().map(|x| x * x).sum::<f64>().sqrt();
            if !length.is_normal() {
                return element.fail("this axis has no direction");
            }
            axis = axis.map(|x| x / length);
        }
        let read =
            |tag, attribute| moves(tag).map_or(Ok(0.0), |element| element.number(attribute, 0.0));
        let has_limits = ["revolute", "prismatic"].contains(&kind) && moves("limit").is_some();
        let passive = |attribute| match read("dynamics", attribute)? {
            value if value < 0.0 => {
                self.fail(format!("a joint's `{attribute}` cannot be negative"))
            }
            value => Ok(value),
        };
        Ok(Joint {
            limits: if has_limits {
                Some([read("limit", "lower")?, read("limit", "upper")?])
            } else {
                None
            },
            damping: passive("damping")?,
            friction: passive("friction")?,
            origin: self.origin()?,
            mimic: None,
            name,
            site,
            parent,
            motion,
            axis,
        })
    }
}
