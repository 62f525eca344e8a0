//! `ensemble`: its inputs, its report and its files.

use std::f64::consts::PI;

use crate::launch::{Folder, assert_near, numbers};

const STUDY: &str = "ensemble inverted-pendulum --vary theta=normal(0,10deg) --tol 1e-6";

fn table(folder: &Folder, name: &str) -> (String, Vec<Vec<f64>>) {
    let text = String::from_utf8(folder.read(name)).unwrap();
    let row = |line: &str| line.split(',').map(|cell| cell.parse().unwrap_or(f64::NAN)).collect();
    (text.lines().next().unwrap().into(), text.lines().skip(1).map(row).collect())
}

#[test]
fn the_two_peaks_of_a_fallen_pendulum_are_one_state() {
    let (folder, line) = (Folder::new(), format!("{STUDY} --until 30 --every 15 --pdf theta"));
    let theta = &folder.json(&line)["series"]["theta"];
    let at = |modes: &str| {
        theta["pdf"][modes][2]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|mode| numbers(&mode["at"]))
            .collect::<Vec<_>>()
    };
    assert_near(&at("modes"), &[-PI, PI], 1e-3);
    assert_near(
        &[at("circular_modes")[0].abs(), at("circular_modes").len() as f64],
        &[PI, 1.0],
        1e-3,
    );
    assert_near(&[numbers(&theta["std"])[2], numbers(&theta["circular_std"])[2]], &[PI, 0.0], 0.02);
    let text = folder.text(&format!("{line} --degrees"));
    assert!(
        text.contains("are one physical state")
            && text.contains("Without the false peaks, its spread is 0.0"),
        "{text}"
    );
}

#[test]
fn the_files_hold_what_the_json_and_a_rerun_say() {
    let (folder, line) = (
        Folder::new(),
        format!("{STUDY} --vary l=grid(-0.1,0.9) --samples 10 --until 1 --every 0.5 --track theta"),
    );
    let report = folder.json(&format!("{line} --out statistics.csv"));
    assert_eq!(
        (report["failed"].as_u64(), numbers(&report["failures"][0]["samples"])),
        (Some(1), vec![0.0])
    );
    let (header, rows) = table(&folder, "statistics.csv");
    assert!(header.starts_with("t,count,theta_mean,") && header.ends_with("theta_q75,theta_q95"));
    assert_eq!(
        rows.iter().map(|row| row[2]).collect::<Vec<_>>(),
        numbers(&report["series"]["theta"]["mean"])
    );

    let alone = folder.json(&format!("{line} --sample 7"));
    let path = numbers(&alone["series"]["theta"]);
    folder.text(&format!("{line} --keep finals --out finals.csv"));
    let (header, rows) = table(&folder, "finals.csv");
    assert_eq!(header, "sample,l,start(theta),failed,stopped,t,theta");
    assert_eq!(
        rows[7],
        [7.0, alone["inputs"]["l"].as_f64().unwrap(), path[0], 0.0, 0.0, 1.0, path[2]]
    );
    assert!(rows[0][3] == 1.0 && rows[0][6].is_nan());

    folder.text(&format!("{line} --keep paths --out paths.npy"));
    let bytes = folder.read("paths.npy");
    assert!(String::from_utf8_lossy(&bytes).contains("(10, 3, 3)"));
    let values: Vec<f64> = bytes[bytes.len() - 720..]
        .as_chunks()
        .0
        .iter()
        .map(|bytes| f64::from_le_bytes(*bytes))
        .collect();
    assert_eq!(values[63..72], [7.0, 0.0, path[0], 7.0, 0.5, path[1], 7.0, 1.0, path[2]]);

    let advice = "--sample K in place of any --out and --plot, with K = 0";
    folder.fails(0, &line, &["1 of 10 samples failed", "l > 0", advice]);
    folder.fails(2, &format!("{line} --sample 0"), &["sample 0", "l > 0"]);
}

#[test]
fn a_table_of_samples_reads_alike_however_it_was_saved() {
    let (folder, line) =
        (Folder::new(), "ensemble inverted-pendulum --until 1 --every 1 --samples-from");
    folder.write("clean.csv", "theta,l\n0.25,0.5\n-0.75,1.5\n");
    folder
        .write("excel.csv", "\u{feff}My draws;\r\n\r\nTheta;L\r\n0,25; 0,5\r\n;\r\n-0,75;1,5\r\n");
    folder.write("wrong.csv", "theta,l\n0.25,0.5\n-0.75,long\n");
    let clean = folder.json(&format!("{line} clean.csv"));
    assert_eq!(
        (clean["samples"].as_u64(), numbers(&clean["series"]["theta"]["mean"])[0]),
        (Some(2), -0.25)
    );
    assert_eq!(folder.json(&format!("{line} excel.csv")), clean);
    folder.fails(2, &format!("{line} wrong.csv"), &["wrong.csv, line 3, column 2"]);
    folder.fails(2, &format!("{line} clean.csv --vary l=grid(1,2)"), &["both"]);
}

#[test]
fn pictures_have_their_panels() {
    let (folder, line) = (Folder::new(), format!("{STUDY} --samples 50 --until 1 --every 0.5"));
    folder.text(&format!("{line} --pdf theta --degrees --plot all.svg"));
    let svg = String::from_utf8(folder.read("all.svg")).unwrap();
    for words in ["theta (deg)", "density on the circle", "median", "40 of the paths"] {
        assert!(svg.contains(words), "{words}");
    }
    folder.text(&format!("{line} --pdf theta --plot film.gif"));
    // Each frame begins with a graphic control extension.
    assert_eq!(
        folder.read("film.gif").windows(3).filter(|bytes| bytes == b"\x21\xf9\x04").count(),
        3
    );
}

#[test]
fn bad_input_is_refused_before_the_work() {
    let folder = Folder::new();
    for (flags, says) in [
        ("--vary l=normal(0,-1)", "l=normal"),
        ("--vary thetta=normal(0,1)", "did you mean `theta`"),
        ("--pdf l", "parameter"),
        ("--samples 1e13", "limit"),
        ("--every 1e-9", "limit"),
        ("--keep finals", "--out"),
        ("--keep paths --out all.npy", "limit"),
        ("--out nowhere/x.csv", "nowhere"),
        ("--checkpoint nowhere/x", "nowhere"),
        ("--checkpoint x.csv --out x.csv", "both"),
        ("--plot film.gif", "--pdf"),
        ("--shard 4/3", "I/K"),
        ("--sample 99999999999", "no number"),
    ] {
        folder.fails(2, &format!("{STUDY} --samples 1e10 {flags}"), &[says]);
    }
    assert_eq!(folder.names(), [""; 0]);
}
