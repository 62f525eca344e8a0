//! Settings that are allowed, and likely not what was meant.

use crate::launch::Folder;

/// Each command gives one warning with its words, or none if it has no words.
fn assert_warnings(folder: &Folder, cases: &[(&str, &str)]) {
    for (line, words) in cases {
        let said = folder.warnings(line);
        assert!(
            said.contains(words) && said.lines().count() == usize::from(!words.is_empty()),
            "{line}\n{said}"
        );
    }
}

#[test]
fn an_angle_that_looks_like_degrees() {
    let folder = Folder::new();
    folder.write("a.toml", "[set]\na = 45");
    folder.write("bare.csv", "a\n5\n22.5\n");
    folder.write("unit.csv", "a (rad),b\n30,30deg\n");
    folder.write("wound.csv", "a\n30\n17.283748\n");
    assert_warnings(
        &folder,
        &[
            ("eval double-pendulum --set a=30", "--set a=30: 30 is read as radians"),
            ("eval chain-3 --set theta=[0,-90,1]", "write -90deg"),
            ("eval cannon --set phi=45", "write 45deg"),
            ("eval double-pendulum --scenario a.toml", "a.toml, line 2, column 1: --set a=45"),
            ("ensemble double-pendulum --until 0 --vary a=normal(0,10)", "write 10deg"),
            ("ensemble double-pendulum --until 0 --samples-from bare.csv", "`a (deg)`"),
            ("sweep double-pendulum --until 0.1 --over a=-20..90deg --report b", "write -20deg"),
            ("eval double-pendulum --set a=30deg --set b=30rad --set a_dot=30 --set g=30", ""),
            ("eval chain-5 --set theta=[7,31.4,10pi,1000,-12.566]", ""),
            ("eval kapitza --set w=90", ""),
            ("ensemble double-pendulum --until 0 --vary a=vonmises(0,30)", ""),
            ("ensemble double-pendulum --until 0 --samples-from unit.csv", ""),
            ("ensemble double-pendulum --until 0 --samples-from wound.csv", ""),
        ],
    );
}

#[test]
fn a_varied_input_with_no_effect() {
    let folder = Folder::new();
    folder.write("a.csv", "height,v\n1,0.5\n2,0.6\n");
    assert_warnings(
        &folder,
        &[
            (
                "ensemble cannon --until 1 --vary height=uniform(1,2) --set y=3",
                "varying height has no effect",
            ),
            ("ensemble cannon --until 1 --samples-from a.csv --set y=3", "a.csv: varying height"),
            (
                "sweep kapitza --until 0.1 --over w=1..2 --set a=0 --report theta",
                "--over w=1..2: varying w",
            ),
            ("ensemble slider-crank --until 0.1 --vary rod=uniform(-0.1,0.1)", "only a guess"),
            ("ensemble slider-crank --until 0.1 --vary rod=uniform(0,3) --samples 16", ""),
            ("ensemble cannon --until 1 --vary height=uniform(1,2) --track x", ""),
            ("sweep kapitza --until 0.1 --over w=1..2 --set a=1e-30 --report theta", ""),
            ("ensemble chain-20 --until 0.01 --samples 4 --vary m=uniform(1,2)", ""),
        ],
    );
}
