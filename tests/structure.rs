//! Imports point one way: between the crates, and between the modules of `core` and of `app`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// In each list, a name may import only those after it.
const CRATES: [&str; 7] =
    ["models", "app", "core", "macros", "macros/compiler", "macros/symbolic", "core/runtime"];
const CORE: [&str; 9] =
    ["live", "analysis", "ensemble", "run", "method", "model", "clock", "error", "number"];
const APP: [&str; 10] = [
    "commands",
    "view",
    "settings",
    "scene",
    "plot",
    "output",
    "catalogue",
    "suggestion",
    "error",
    "remedy",
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "rs")).collect()
}

/// The words and the marks of the code, without its comments.
fn tokens(source: &str) -> Vec<String> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let spaced = code.flat_map(|line| line.chars().chain([' '])).map(|letter| match letter {
        _ if letter.is_alphanumeric() || letter == '_' => letter.to_string(),
        _ => format!(" {letter} "),
    });
    spaced.collect::<String>().split_whitespace().map(Into::into).collect()
}

/// The names at the top of the crate that a module `depth` levels down reaches, by `crate::` or by
/// that many `super::`.
fn imports(source: &str, depth: usize) -> Vec<String> {
    let tokens = tokens(source);
    let tokens: Vec<&str> = tokens.iter().map(String::as_str).collect();
    let (upward, mut names) = (["super", ":", ":"].repeat(depth), Vec::new());
    for start in 0..tokens.len() {
        let rest = &tokens[start..];
        let Some(path) = rest.strip_prefix(&["crate", ":", ":"]).or(rest.strip_prefix(&upward[..]))
        else {
            continue;
        };
        let mut nesting = 0;
        for (i, &token) in path.iter().enumerate() {
            if i == 0 || nesting == 1 && matches!(path[i - 1], "{" | ",") {
                names.push(token.to_owned());
            }
            nesting += i32::from(token == "{") - i32::from(token == "}");
            if nesting == 0 {
                break;
            }
        }
    }
    names
}

/// The module that each name in `lib.rs` is re-exported from.
fn homes(lib: &str) -> BTreeMap<String, String> {
    let top = lib.lines().take_while(|line| !line.starts_with("pub mod ") || line.ends_with(';'));
    let top = top.collect::<Vec<_>>().join("\n");
    let statements = top.split("\npub use ").skip(1).map(|rest| rest.split(';').next().unwrap());
    let pairs = statements.map(tokens).flat_map(|words| {
        let names = words[1..].iter().filter(|word| word.starts_with(char::is_alphabetic));
        names.map(|name| (name.clone(), words[0].clone())).collect::<Vec<_>>()
    });
    pairs.collect()
}

fn wrong_imports(folder: &str, order: &[&str]) -> Vec<String> {
    let folder = root().join(folder);
    let homes = homes(&fs::read_to_string(folder.join("lib.rs")).unwrap());
    let place = |name: &str| order.iter().position(|&known| known == name);
    let mut faults = Vec::new();
    for path in sources(&folder) {
        let relative = path.strip_prefix(&folder).unwrap().with_extension("");
        let parts: Vec<_> = relative.iter().map(|part| part.to_str().unwrap()).collect();
        if parts == ["lib"] || parts.contains(&"tests") {
            continue;
        }
        let own = place(parts[0]).unwrap_or_else(|| panic!("`{}` is not in the order", parts[0]));
        let source = fs::read_to_string(&path).unwrap();
        let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for name in imports(code, parts.len() - usize::from(parts.contains(&"mod"))) {
            if place(homes.get(&name).unwrap_or(&name)).is_some_and(|other| other < own) {
                faults.push(format!("{} imports {name}", relative.display()));
            }
        }
    }
    faults
}

#[test]
fn modules_import_only_those_below_them() {
    assert_eq!(
        [wrong_imports("core/src", &CORE), wrong_imports("app/src", &APP)].concat(),
        [""; 0]
    );
}

#[test]
fn an_import_that_points_the_wrong_way_is_seen() {
    let source =
        "use crate::{Error, run::{Engine, Plan}};\n// crate::live\nsuper::super::method::f();";
    assert_eq!(imports(source, 2), ["{", "Error", "run", "method"]);
    let reversed: Vec<_> = CORE.into_iter().rev().collect();
    let faults = wrong_imports("core/src", &reversed);
    assert!(faults.iter().any(|fault| fault.ends_with("imports Error")), "{faults:?}");
}

#[test]
fn crates_depend_only_on_those_below_them() {
    let manifest = |folder| fs::read_to_string(root().join(folder).join("Cargo.toml")).unwrap();
    let manifests = CRATES.map(manifest);
    let names = manifests.each_ref().map(|text| text.split('"').nth(1).unwrap());
    for (place, text) in manifests.iter().enumerate() {
        let table = text.split("\n[dependencies]\n").nth(1).unwrap().split("\n[").next().unwrap();
        let needs: Vec<_> =
            table.lines().filter_map(|line| line.split(['.', ' ']).next()).collect();
        assert!(!names[..place].iter().any(|name| needs.contains(name)), "{}", names[place]);
        if place == CRATES.len() - 1 {
            assert!(needs.iter().all(|name| ["libm", "", "#"].contains(name)), "{needs:?}");
        }
    }
}
