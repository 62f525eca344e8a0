//! The tutorial prints what its page says, and its commands run.

use std::error::Error;
use std::fmt::Write;
use std::process::ExitCode;

const PAGE: &str = include_str!("../../docs/tutorial.md");

/// Runs the page's Rust, and gives its model.
#[expect(dead_code, reason = "the page's `main` is compiled, and `run_with` stands in for it")]
fn follow(printed: &mut String) -> Result<impl leastaction::Model + use<>, Box<dyn Error>> {
    macro_rules! print {
        ($($part:tt)*) => { write!(printed, $($part)*)? };
    }
    macro_rules! println {
        ($($part:tt)*) => { writeln!(printed, $($part)*)? };
    }
    Ok(include!(concat!(env!("OUT_DIR"), "/tutorial.rs")))
}

#[test]
fn the_page_shows_what_its_code_prints_and_its_commands_run() {
    let mut printed = String::new();
    let app = leastaction_app::App::new().instance(&follow(&mut printed).unwrap());
    let page = PAGE.replace('\r', "");
    let shown = page.split("```output\n").skip(1).filter_map(|rest| rest.split("```").next());
    assert_eq!(printed, shown.collect::<String>(), "\n{printed}");

    let folder = tempfile::tempdir().unwrap();
    for line in page.lines().filter_map(|line| line.strip_prefix("cargo run --release -- ")) {
        let mut words: Vec<_> = line.split(' ').map(|word| word.replace('\'', "").into()).collect();
        let file = folder.path().join(words.pop().unwrap());
        words.push(file.clone().into_os_string());
        assert_eq!(app.run_with(words), ExitCode::SUCCESS, "{line}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}
