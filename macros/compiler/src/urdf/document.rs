//! From text to the `<robot>` element.

use roxmltree::{Document, Error, Node, ParsingOptions};

use crate::parse::Fault;

/// The most prefixes, such as that of `<sensor:camera>`, that a file may use without declaring them.
const UNDECLARED: usize = 16;

/// What to do about a xacro.
pub(super) const EXPAND: &str =
    "this is a xacro; expand it first, as with `xacro robot.urdf.xacro > robot.urdf`";

/// Shows `read` the root element. The text is first mended where ROS's own parser lets a fault pass,
/// in ways that move no byte.
pub(super) fn with_root<T>(
    text: &str,
    read: impl FnOnce(Node<'_, '_>) -> Result<T, Fault>,
) -> Result<T, Fault> {
    // A declaration that follows a comment or a blank line is passed over as an instruction.
    let (mut text, mut undeclared) = (text.replace("<?xml ", "<?was "), 0);
    loop {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        text = match Document::parse_with_options(&text, options) {
            Ok(document) => return read(robot(&document)?),
            Err(Error::UnknownNamespace(prefix, _)) if undeclared < UNDECLARED => {
                let mended = |text: String, before| {
                    text.replace(&format!("{before}{prefix}:"), &format!("{before}{prefix}_"))
                };
                ["<", "/", " ", "\t", "\n"].into_iter().fold(text, mended)
            }
            Err(error) => return Err(broken(&text, &error)),
        };
        undeclared += 1;
    }
}

fn broken(text: &str, error: &Error) -> Fault {
    let place = error.pos();
    let offset = match error {
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => text.trim_end().len(),
        _ => {
            let mut lines = text.split_inclusive('\n');
            let before: usize = lines.by_ref().take(place.row as usize - 1).map(str::len).sum();
            let letters = lines.next().unwrap_or_default().chars().take(place.col as usize - 1);
            before + letters.map(char::len_utf8).sum::<usize>()
        }
    };
    let reason = error.to_string().replace(&format!(" at {place}"), "");
    Fault { offset, message: format!("this is not well-formed XML: {reason}") }
}

fn robot<'a, 'b>(document: &'a Document<'b>) -> Result<Node<'a, 'b>, Fault> {
    let root = document.root_element();
    let fault =
        |node: Node<'_, '_>, message: String| Err(Fault { offset: node.range().start, message });
    if root.tag_name().name() != "robot" {
        return fault(
            root,
            format!("a URDF is one `<robot>`, and this is `<{}>`", root.tag_name().name()),
        );
    }
    // What a xacro holds for a simulator, or declares and never uses, changes no link.
    let matters = |node: &Node<'_, '_>| {
        node.parent_element().is_some_and(|outer| {
            ["robot", "link", "joint", "inertial"].contains(&outer.tag_name().name())
        })
    };
    let is_macro = |node: &Node<'_, '_>| {
        let tag = node.tag_name();
        let declared = tag.namespace().filter(|space| {
            space.contains("xacro") && node.lookup_namespace_uri(None) != Some(space)
        });
        let name = declared.map(|_| tag.name()).or(tag.name().strip_prefix("xacro_"));
        name.is_some_and(|name| !["property", "arg"].contains(&name))
    };
    root.descendants()
        .filter(matters)
        .find(is_macro)
        .map_or(Ok(root), |node| fault(node, EXPAND.into()))
}
