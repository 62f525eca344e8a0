//! `--scenario`.

use crate::launch::Folder;

const SCENARIO: &str = r#"model = "chain-3"
until = 0.5
every = 0.25
rtol = 1e-6
track = ["theta", "energy"]

[set]
theta = "30°"
"theta[0]" = 0
m = [1, 2, "1/2"]
"#;

const FLAGS: &str = "run chain-3 --until 0.5 --every 0.25 --track theta --track energy --json \
                     --set theta=30deg --set theta[0]=0 --set m=[1,2,0.5]";

#[test]
fn a_file_means_what_its_flags_mean_however_it_was_saved() {
    let folder = Folder::new();
    let wanted = folder.text(&format!("{FLAGS} --rtol 1e-6"));
    let variants: [Vec<u8>; 11] = [
        SCENARIO.into(),
        format!("\u{feff}{}", SCENARIO.replace('\n', "\r\n")).into(),
        SCENARIO.replace('\n', " \r\r\t").into(),
        format!("\u{feff}{SCENARIO}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        SCENARIO.chars().map(|latin| latin as u8).collect(),
        SCENARIO.replace("\"chain-3\"", "\u{a0}“chain-3”").into(),
        [
            b"model = \x93chain-3\x94\n",
            SCENARIO.split_once('\n').unwrap().1.replace('°', "deg").as_bytes(),
        ]
        .concat(),
        format!("title = \"A “quick” run\"\n{SCENARIO}").into(),
        format!(
            "```toml\ntitle = \"A “quick” run\"\n{}```",
            SCENARIO.replace("\"energy\"", "‘energy’")
        )
        .into(),
        SCENARIO.replace("until", "Until").replace("[set]\ntheta", "[SET]\nTheta").into(),
        format!("latex = true\n{}[run]\nuntil = 0.5", SCENARIO.replace("0.5", "9")).into(),
    ];
    for variant in variants {
        folder.write("a.toml", &variant);
        assert_eq!(
            folder.text("run --scenario a.toml --json"),
            wanted,
            "{}",
            variant.escape_ascii()
        );
    }
    folder.write("a.toml", format!("command = \"run\"\njson = true\n{SCENARIO}"));
    assert_eq!(folder.text("--scenario a.toml"), wanted);
}

#[test]
fn flags_override_the_file() {
    let folder = Folder::new();
    folder.write("a.toml", SCENARIO);
    for flags in ["--tol 1e-3", "--method rk4 --step 0.05", "--rtol 1e-8 --set m=3 --until 0.1"] {
        let overridden = folder.text(&format!("run --scenario a.toml --json {flags}"));
        assert_eq!(overridden, folder.text(&format!("{FLAGS} {flags}")), "{flags}");
    }
    let other = folder.json("run chain-4 --scenario a.toml --set m=1 --track energy");
    assert_eq!(
        (&other["model"], other["series"].as_object().unwrap().len()),
        (&"chain-4".into(), 1)
    );
}

#[test]
fn paths_are_taken_from_the_files_folder() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("study")).unwrap();
    folder.write("study/a.toml", format!("out = \"a.csv\"\n{SCENARIO}"));
    folder.text("run --scenario study/a.toml");
    assert!(folder.read("study/a.csv").starts_with(b"t,theta[0],"));
}

#[test]
fn a_path_keeps_its_typeset_characters() {
    let folder = Folder::new();
    folder.write("a.toml", format!("out = 'Ann’s “−1”.csv'\n{SCENARIO}"));
    folder.text("run --scenario a.toml");
    assert_eq!(folder.names(), ["Ann’s “−1”.csv", "a.toml"]);
}

#[test]
fn a_mistake_has_a_line_and_a_column() {
    let cases = [
        ("until = 0.5", "untill = 0.5", ["line 2, column 1", "`until`"]),
        ("until = 0.5", "until = 0,5", ["line 2, column 10", "point"]),
        ("until = 0.5", "until = [1, 2]", ["line 2, column 1", "one value"]),
        ("every = 0.25", "every = -1", ["line 3, column 9", "above zero"]),
        ("every = 0.25", "UNTIL = 1", ["line 3, column 1", "twice"]),
        ("\"energy\"", "\"power\"", ["line 5, column 19", "power"]),
        ("\"30°\"", "30deg", ["line 8, column", "quotes"]),
        ("m = ", "  mass = ", ["line 10, column 3", "mass"]),
        ("\"1/2\"", "nan", ["line 10, column 1", "finite"]),
    ];
    let folder = Folder::new();
    for (right, wrong, words) in cases {
        folder.write("a.toml", SCENARIO.replace(right, wrong));
        folder.fails(2, "run --scenario a.toml", &words);
    }
    folder.fails(2, "run --scenario absent.toml", &["absent.toml"]);
}
