//! Noise, tables, tails and the questions about them, as flags.

use crate::launch::{Folder, assert_near, numbers};

/// Without a spring to speak of, a floor falls behind the ground by the double integral of the record.
const LOOSE: &str = "run shear-building --set k=1e-12 --until 2 --every 2 --track x[0]";

#[test]
fn a_table_comes_from_any_column_of_a_file_or_from_a_scenario() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("study")).unwrap();
    folder.write("study/ramp.csv", "time (s);north;east\n0;0;1\n1,5;4,5;1\n2;6;1\n");
    folder.write("study/ramp.toml", "title = \"a note\"\n[table]\nground = \"ramp.csv:east\"\n");
    for (flags, fallen) in [
        ("--table ground=study/ramp.csv", -4.0),
        ("--table ground=study/ramp.csv:East", -2.0),
        ("--table ground=study/ramp.csv:3", -2.0),
        ("--scenario study/ramp.toml", -2.0),
        ("--scenario study/ramp.toml --table ground=study/ramp.csv", -4.0),
    ] {
        let report = folder.json(&format!("{LOOSE} {flags}"));
        assert_near(&numbers(&report["series"]["x[0]"]), &[0.0, fallen], 1e-7);
    }
}

#[test]
fn a_bad_table_is_refused_with_its_line() {
    let folder = Folder::new();
    folder.write("twice.csv", "t,a\n0,1\n\n1,2\n1,3\n");
    folder.write("back.csv", "0 1\n2 2\n1 3\n");
    folder.write("one.csv", "t,a\n0,1\n");
    for (flag, words) in [
        ("ground=twice.csv", ["twice.csv, line 5", "repeats that on line 4"]),
        ("ground=back.csv", ["back.csv, line 3", "must rise"]),
        ("ground=one.csv", ["one.csv", "two points"]),
        ("ground=one.csv:b", ["no column `b`", "t, a"]),
        ("ground=none.csv", ["cannot read", "none.csv"]),
        ("grund=one.csv", ["grund", "`ground`"]),
    ] {
        folder.fails(2, &format!("{LOOSE} --table {flag}"), &words);
    }
}

#[test]
fn every_command_warns_once_of_a_table_that_is_too_short() {
    let folder = Folder::new();
    folder.write("brief.csv", "0,0\n1,1\n");
    for command in [
        "run",
        "ensemble --samples 50 --vary k=uniform(1e7,2e7)",
        "ensemble --sample 3 --vary k=uniform(1e7,2e7)",
        "sweep --over k=1e7..2e7 --points 3 --report x[0]",
        "sensitivity --by k",
        "probability --samples 50 --vary k=uniform(1e7,2e7) --that x[0]>0",
    ] {
        let line = format!("{command} shear-building --table ground=brief.csv --until");
        let said = folder.warnings(&format!("{line} 2"));
        assert_eq!(said.matches("`ground` goes from 0 to 1").count(), 1, "{command}: {said}");
        assert_eq!(folder.warnings(&format!("{line} 0.9")), "", "{command}");
    }
}

#[test]
fn a_run_with_noise_names_its_step_and_follows_its_seed() {
    let folder = Folder::new();
    assert!(folder.warnings("run warm-pendulum").contains("`heun` with a step of 0.0"));
    assert_eq!(folder.warnings("run warm-pendulum --step 0.01"), "");
    assert!(folder.warnings("run warm-pendulum --method dop853 --step 0.01").contains("by `heun`"));
    let path = |line: &str| {
        folder.json(&format!("{line} warm-pendulum --step 0.01 --every 1"))["series"]["theta"]
            .clone()
    };
    assert_eq!(path("run --seed 4"), path("ensemble --seed 4 --sample 0"));
    assert_ne!(path("run --seed 4"), path("run --seed 5"));
}

#[test]
fn an_ensemble_reports_peaks_far_quantiles_and_joint_densities() {
    let folder = Folder::new();
    let study = "ensemble inverted-pendulum --set g=0 --vary theta=grid(0,1) --samples 20000 --until 1 --every 1";
    let flags = "--track max(theta) --quantiles 0.001,0.025 --pdf theta,theta_dot";
    let report = folder.json(&format!("{study} {flags} --out tails.csv --plot joint.svg"));
    let peak = &report["series"]["max(theta)"];
    assert_near(&numbers(&peak["quantiles"]["0.001"]), &[0.001; 2], 1e-4);
    assert_eq!(numbers(&report["running"]), [20_000.0; 2]);
    assert!(report["joint"]["theta,theta_dot"]["density"][0][0].as_f64().unwrap() > 0.0);
    assert!(
        String::from_utf8(folder.read("tails.csv"))
            .unwrap()
            .contains("_q00.1,max(theta)_q02.5,max(theta)_q05,")
    );
    assert!(folder.text(&format!("{study} --track theta_dot")).contains("below 1.50e-4"));
}

/// Without gravity the angle stays at its start.
#[test]
fn probability_and_indices_report_their_intervals() {
    let folder = Folder::new();
    let still = "inverted-pendulum --set g=0 --vary theta=normal(0,10deg) --until 0.1";
    let found = folder
        .json(&format!("probability {still} --samples 30000 --that max(theta)>40deg --plot p.svg"));
    let ends = numbers(&found["interval"]);
    assert!(ends[0] < 3.167e-5 && 3.167e-5 < ends[1] && ends[1] < 3.0 * ends[0], "{ends:?}");
    assert!(
        folder
            .text(&format!("probability {still} --samples 1000 --that theta>3"))
            .contains("below 2.99e-3")
    );
    folder.fails(2, &format!("probability {still} --that theta"), &["compare an objective"]);

    let found = folder.json(&format!(
        "indices {still} --vary l=uniform(1,2) --report theta --plot i.svg --out i.csv"
    ));
    assert_near(&numbers(&found["total_interval"]["l"]), &[0.0; 2], 1e-12);
    assert_near(&numbers(&found["first"]["theta"]), &[1.0], 0.01);
}

#[test]
fn every_picture_takes_a_title_labels_limits_a_size_and_an_overlay() {
    let folder = Folder::new();
    folder.write("seen.csv", "t,measured\n0,0.1\n0.5,0.2\n");
    let flags = "--title A<b> --xlabel Across --ylabel Upward --xlim -7..7 --ylim -700..-100 --size 900x500 --overlay seen.csv";
    for command in [
        "run double-pendulum --until 1",
        "ensemble double-pendulum --samples 20 --vary a=uniform(0,1) --until 1",
        "sweep double-pendulum --over a=0..1 --points 3 --report b --until 1",
        "modes double-pendulum",
    ] {
        folder.text(&format!("{command} {flags} --plot paper.svg"));
        let picture = String::from_utf8(folder.read("paper.svg")).unwrap();
        for part in [
            ">A&lt;b&gt;<",
            ">Across<",
            ">Upward<",
            ">−400<",
            ">measured<",
            "width=\"900\" height=\"500\"",
        ] {
            assert!(picture.contains(part), "{command}: {part}");
        }
    }
    folder.text("run lorenz --until 1 --size 1801x1203 --plot paper.png");
    assert_eq!(
        folder.read("paper.png")[16..24],
        [1801_u32.to_be_bytes(), 1203_u32.to_be_bytes()].concat()
    );
    folder.fails(2, "run lorenz --size 10x1e9 --plot paper.png", &["200 to 6000"]);
    assert!(folder.warnings("run lorenz --until 1 --title Lost").contains("without --plot"));
}
