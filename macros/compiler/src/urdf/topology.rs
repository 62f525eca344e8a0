//! Puts the links in a tree, and finds the leader of each mimic.

use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::elements::Element;
use super::{Link, Mimic, Motion, Robot};
use crate::diagnostics::{Site, likeliest};
use crate::limits;
use crate::parse::Fault;

/// The links or the joints of a file, in its order.
struct Named<'a, 'b> {
    kind: &'static str,
    elements: Vec<Element<'a, 'b>>,
    places: FxHashMap<&'a str, usize>,
}

impl<'a, 'b> Named<'a, 'b> {
    fn new(robot: Element<'a, 'b>, kind: &'static str) -> Result<Self, Fault> {
        let elements: Vec<_> = robot.children(kind).collect();
        let (mut places, mut identifiers) = (FxHashMap::default(), FxHashMap::default());
        for (place, element) in elements.iter().enumerate() {
            let (name, identifier) = (element.text("name")?, element.identifier()?);
            if place == limits::LINKS {
                return element.fail(format!("this is past the limit of {place} {kind}s"));
            }
            if places.insert(name, place).is_some() {
                return element.fail(format!("an earlier {kind} is also called `{name}`"));
            }
            if let Some(other) = identifiers.insert(identifier.clone(), name) {
                return element.fail(format!(
                    "the {kind}s `{other}` and `{name}` would both be called `{identifier}`"
                ));
            }
        }
        Ok(Self { kind, elements, places })
    }

    /// The place of the one that an element such as `<parent link="base"/>` names.
    fn find(&self, reference: Element<'_, '_>) -> Result<usize, Fault> {
        let (kind, name) = (self.kind, reference.text(self.kind)?);
        self.places.get(name).copied().map_or_else(
            || {
                let hint = likeliest(name, self.places.keys().copied());
                let hint =
                    hint.map(|likely| format!("; did you mean `{likely}`?")).unwrap_or_default();
                reference.fail(format!("there is no {kind} called `{name}`{hint}"))
            },
            Ok,
        )
    }
}

pub(super) fn robot(
    root: Node<'_, '_>,
    site: &mut dyn FnMut(usize) -> Site,
) -> Result<Robot, Fault> {
    let robot = Element(root);
    let (links, joints) = (Named::new(robot, "link")?, Named::new(robot, "joint")?);
    // For each link: the joint that holds it, with that joint's parent, and the links that it holds.
    let mut holders = vec![None; links.elements.len()];
    let mut children = vec![Vec::new(); links.elements.len()];
    for (place, joint) in joints.elements.iter().enumerate() {
        let parent = links.find(joint.required_child("parent")?)?;
        let child = links.find(joint.required_child("child")?)?;
        if holders[child].replace((place, parent)).is_some() {
            let name = links.elements[child].text("name")?;
            return joint.fail(format!(
                "this joint closes a loop, since another holds `{name}`; a URDF is a tree, so leave it out and write a `constraint`"
            ));
        }
        children[parent].push(child);
    }
    let mut roots = (0..holders.len()).filter(|&link| holders[link].is_none());
    let mut pending = Vec::from_iter(roots.next());
    if let (Some(&first), Some(other)) = (pending.first(), roots.next()) {
        let [root, name] = [first, other].map(|link| links.elements[link].text("name"));
        return links.elements[other].fail(format!("no joints join `{}` to `{}`", name?, root?));
    }

    let (mut tree, mut places) = (Vec::<Link>::new(), vec![None; holders.len()]);
    // For each joint, the place in the tree of the link that it holds.
    let mut held = vec![0; joints.elements.len()];
    while let Some(next) = pending.pop() {
        let mut link = links.elements[next].link(robot, site(links.elements[next].offset()))?;
        if let Some((joint, parent)) = holders[next] {
            let element = joints.elements[joint];
            link.joint = Some(element.joint(places[parent].unwrap_or(0), site(element.offset()))?);
            held[joint] = tree.len();
        }
        places[next] = Some(tree.len());
        tree.push(link);
        pending.extend(children[next].iter().rev());
    }
    if let Some(mut lost) = places.iter().position(Option::is_none) {
        // Going inwards for long enough leads onto the loop itself.
        (0..holders.len()).for_each(|_| lost = holders[lost].map_or(lost, |holder| holder.1));
        let joint = joints.elements[holders[lost].map_or(0, |holder| holder.0)];
        return joint.fail("this joint is part of a loop, and a URDF is a tree");
    }
    if tree.is_empty() {
        return robot.fail("this robot has no `<link>`");
    }
    for (element, &link) in joints.elements.iter().zip(&held) {
        let mimic = mimic(*element, link, &joints, &held, &tree)?;
        tree[link].joint.iter_mut().for_each(|joint| joint.mimic = mimic);
    }
    Ok(Robot { links: tree })
}

/// What a joint follows in the end, through any joints that are mimics themselves.
fn mimic(
    joint: Element<'_, '_>,
    link: usize,
    joints: &Named<'_, '_>,
    held: &[usize],
    tree: &[Link],
) -> Result<Option<Mimic>, Fault> {
    let motion = |link: usize| tree[link].joint.as_ref().map(|joint| &joint.motion);
    let is_simple = |link| matches!(motion(link), Some(Motion::Revolute | Motion::Prismatic));
    let (mut found, mut element) = (Mimic { leader: link, multiplier: 1.0, offset: 0.0 }, joint);
    for _ in 0..limits::PART_DEPTH {
        let Some(mimic) = element.child("mimic").filter(|_| is_simple(found.leader)) else {
            return Ok((found.leader != link).then_some(found));
        };
        let next = joints.find(mimic)?;
        if !is_simple(held[next]) && motion(held[next]) != Some(&Motion::Fixed) {
            return mimic.fail("a joint can mimic only one that has a single angle or distance");
        }
        found.offset += found.multiplier * mimic.number("offset", 0.0)?;
        found.multiplier *= mimic.number("multiplier", 1.0)?;
        (found.leader, element) = (held[next], joints.elements[next]);
    }
    joint.fail("the mimics that this joint follows go round in a loop")
}
