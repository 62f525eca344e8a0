//! Included files and URDFs as people save them, sound and broken.

use leastaction_compiler::describe_text;
use leastaction_runtime::Description;

const LINK: &str = r#"<inertial><origin xyz="0.1 0.2 0.3"/><mass value="2"/>
<inertia ixx="2" ixy="0.1" ixz="0" iyy="3" iyz="0" izz="4"/></inertial>"#;

fn joint(name: &str, parent: &str, child: &str, inside: &str) -> String {
    format!(
        r#"<joint name="{name}" type="continuous"><parent link="{parent}"/><child link="{child}"/>{inside}</joint>"#
    )
}

/// A robot of one hinge, with `extra` on its fifth line.
fn pendulum(extra: &str) -> String {
    let hinge = joint("hinge", "base", "bob", "");
    format!(
        "<robot name=\"é\"><link name=\"base\"/>\n<link name=\"bob\">{LINK}</link>\n{hinge}\n{extra}\n</robot>"
    )
}

/// Compiles `body`, in which `FILE` names a file with these contents.
fn with_file(contents: impl AsRef<[u8]>, body: &str) -> Result<Description, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    std::fs::write(&path, contents).unwrap();
    let body = body.replace("FILE", &format!("{:?}", path.to_str().unwrap()));
    let messages = |error: syn::Error| {
        Vec::from_iter(error.into_iter().map(|each| each.to_string())).join("\n")
    };
    describe_text(&format!("struct Model {{ {body} }}")).map_err(messages)
}

fn robot(contents: impl AsRef<[u8]>) -> Result<Description, String> {
    with_file(contents, "use arm = urdf(FILE); gravity [0, 0, -10];")
}

#[test]
fn a_robot_is_the_same_however_its_file_was_saved() {
    let clean = pendulum("");
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = clean.chars().map(|letter| letter as u8).collect();
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        format!("\n  <?xml version=\"1.0\"?>{clean}"),
        pendulum("<gazebo><sensor:camera/></gazebo><!-- ${unused} -->"),
        clean.replace("0.1 0.2 0.3", " 1e-1\t.2  +0.3 "),
    ];
    let expected = robot(&clean).unwrap().complete.text;
    for contents in texts.map(String::into_bytes).into_iter().chain([utf16, latin]) {
        assert_eq!(robot(&contents).unwrap().complete.text, expected);
    }
}

#[test]
fn a_faulty_robot_is_refused_with_its_line() {
    let mimic = r#"<link name="tip"/><joint name="j" type="prismatic"><parent link="bob"/><child link="tip"/><mimic joint="j"/></joint>"#;
    let cases = [
        ("<link name=tip/>".into(), "not well-formed XML"),
        (joint("back", "base", "bob", ""), "closes a loop"),
        (joint("back", "bob", "base", ""), "loop"),
        (joint("next", "bob", "bobb", ""), "did you mean `bob`"),
        (r#"<link name="stray"/>"#.into(), "no joints join"),
        (r#"<link name="bob"/>"#.into(), "also called `bob`"),
        (r#"<xacro:include filename="leg.xacro"/>"#.into(), "xacro"),
        (
            format!(
                r#"<link name="tip"/>{}"#,
                joint("j", "bob", "tip", r#"<origin xyz="${l} 0 0"/>"#)
            ),
            "xacro",
        ),
        (
            format!(
                r#"<link name="tip"/>{}"#,
                joint("j", "bob", "tip", r#"<origin xyz="0,1 0 nan"/>"#)
            ),
            "3 numbers",
        ),
        (
            format!(r#"<link name="tip"/>{}"#, joint("j", "bob", "tip", r#"<axis xyz="0 0 0"/>"#)),
            "no direction",
        ),
        (mimic.into(), "go round in a loop"),
    ];
    for (extra, says) in cases {
        let message = robot(pendulum(&extra)).unwrap_err();
        assert!(message.contains(says), "{extra}: {message}");
        assert!(message.contains("file:5:") || says == "loop", "{extra}: {message}");
    }
}

#[test]
fn a_file_that_is_missing_empty_or_too_large_is_refused() {
    assert!(
        with_file("", r#"use arm = urdf("no such.urdf");"#)
            .unwrap_err()
            .contains("cannot read no such.urdf")
    );
    assert!(robot("").unwrap_err().contains("not well-formed XML"));
    assert!(robot(pendulum(&" ".repeat(5 << 20))).unwrap_err().contains("limit of 4 MB"));
    assert!(robot(pendulum(&"<a>".repeat(500_000))).is_err());
}

#[test]
fn a_mistake_in_an_included_part_names_its_place_and_the_use() {
    let part = "part Bob(k) {\n    coord x;\n    mass 1 at [x];\n    potential k * y;\n}";
    let message = with_file(part, "include FILE; use first = Bob(2);").unwrap_err();
    for says in ["unknown name `y`", "file:4:19", "first"] {
        assert!(message.contains(says), "{message}");
    }
    assert!(
        with_file("include \"file\";", "include FILE;").unwrap_err().contains("includes itself")
    );
    assert!(with_file("part A() { use a = A(); }", "include FILE; use a = A();").is_err());
}

#[test]
fn the_work_for_a_floating_chain_of_ball_joints_is_linear_in_its_length() {
    let operations = |links: usize| {
        let chain = format!(
            "struct Chain {{ coord p[3], R[{links}]: rotation; let A[0] = R[0]; let joint[0] = p;
             for i in 1..{links} {{ let A[i] = A[i - 1] * R[i]; let joint[i] = joint[i - 1] + A[i - 1] * [0, 0.1, 1]; }}
             for i in 0..{links} {{ body 2 at joint[i] + A[i] * [0.1, 0, 0.5], rotation A[i], inertia [2, 3, 4]; }}
             gravity [0, 0, -10]; }}"
        );
        describe_text(&chain).unwrap().complete.operations
    };
    let [short, middle, long] = [4, 8, 16].map(operations);
    assert!(10 * (long - middle) <= 21 * (middle - short), "{short}, {middle}, {long}");
}

/// Files often give right angles to five digits, which leaves axes a few millionths from parallel.
#[test]
fn an_arm_with_rounded_right_angles_has_the_cost_of_a_tree_even_when_it_is_pinned() {
    const ANGLES: [&str; 7] = ["0", "1.5708", "-1.5708", "3.14159", "0", "1.309", "6.12323e-17"];
    for seed in 1..=12_usize {
        let angle =
            |k: usize| ANGLES[(seed * 7919 + k * k * 104_729 + seed * k) / 3 % ANGLES.len()];
        let link = |i: usize| {
            let [roll, pitch, yaw] = [0, 1, 2].map(|k| angle(3 * i + k));
            let inside = format!(
                r#"<origin xyz="0.1 0 0.2" rpy="{roll} {pitch} {yaw}"/><axis xyz="0 1 6e-17"/>"#
            );
            let (parent, child) = (format!("l{i}"), format!("l{}", i + 1));
            format!(
                r#"<link name="{child}">{LINK}</link>{}"#,
                joint(&format!("j{i}"), &parent, &child, &inside)
            )
        };
        let file =
            format!(r#"<robot><link name="l0"/>{}</robot>"#, String::from_iter((0..12).map(link)));
        let pin = if seed == 1 { "constraint arm.l12.position[2] = 0;" } else { "" };
        let model = with_file(file, &format!("use arm = urdf(FILE); gravity [0, 0, -10]; {pin}"));
        let operations = model.unwrap().complete.operations;
        assert!(operations < 12 * if seed == 1 { 500 } else { 250 }, "{seed}: {operations}");
    }
}

#[test]
fn a_joints_friction_is_a_support_unless_it_is_zero_or_negative() {
    let rough = |friction: &str| {
        let dynamics = format!(r#"<dynamics friction="{friction}"/></joint>"#);
        robot(pendulum("").replace("</joint>", &dynamics)).map(|robot| robot.supports.len())
    };
    assert_eq!([rough("0.0"), rough("0.2")], [Ok(0), Ok(1)]);
    assert!(rough("-0.2").unwrap_err().contains("`friction` cannot be negative"));
    let driven = pendulum("").replace("</joint>", r#"<dynamics damping="-1"/></joint>"#);
    assert!(robot(driven).map(drop).unwrap_err().contains("`damping` cannot be negative"));
}
