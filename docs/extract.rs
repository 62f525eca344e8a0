//! Joins the tutorial's Rust into one block, which `tests/outside/tutorial.rs` runs.

use std::path::Path;
use std::{env, fs, io};

const PAGE: &str = "docs/tutorial.md";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={PAGE}");
    let page = fs::read_to_string(PAGE)?.replace('\r', "");
    let blocks = page.split("```rust\n").skip(1).filter_map(|rest| rest.split("```").next());
    let folder = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    let code: String = blocks.collect();
    fs::write(Path::new(&folder).join("tutorial.rs"), format!("{{\n{code}crane\n}}\n"))
}
