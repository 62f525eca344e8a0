//! What is written to files and pipes, also when things go wrong.

use std::io::Read;
use std::process::Stdio;

use crate::launch::{Folder, assert_near, numbers};

#[test]
fn every_data_format_holds_the_same_bits() {
    let (folder, run) = (Folder::new(), "run lorenz --until 1 --every 0.25");
    let path = folder.json(&format!("{run} --out a.csv"));
    let columns =
        [&path["t"], &path["series"]["x"], &path["series"]["y"], &path["series"]["z"]].map(numbers);
    let by_rows: Vec<_> =
        (0..5).flat_map(|row| columns.iter().map(move |column| column[row])).collect();

    let csv = String::from_utf8(folder.read("a.csv")).unwrap();
    let cells = csv.strip_prefix("t,x,y,z\n").unwrap().trim_end().split([',', '\n']);
    assert_eq!(cells.map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>(), by_rows);

    folder.text(&format!("{run} --out a.npy"));
    let bytes: Vec<_> = by_rows.iter().flat_map(|value| value.to_le_bytes()).collect();
    assert!(folder.read("a.npy").ends_with(&bytes));

    assert_eq!(
        folder.text(&format!("{run} --out a.json --json")).as_bytes(),
        folder.read("a.json")
    );
}

#[test]
fn pictures_have_the_format_of_their_extension() {
    let folder = Folder::new();
    for (name, magic) in [("a.png", &b"\x89PNG"[..]), ("a.svg", b"<svg "), ("a.gif", b"GIF89a")] {
        folder.text(&format!("run double-pendulum --until 0.2 --degrees --plot {name}"));
        assert!(folder.read(name).starts_with(magic), "{name}");
    }
    assert!(String::from_utf8(folder.read("a.svg")).unwrap().contains("a, b (deg)"));
}

#[test]
fn a_failed_run_keeps_the_old_file_and_what_it_found() {
    let folder = Folder::new();
    folder.write("a.csv", "earlier");
    for _ in 0..2 {
        folder.fails(
            1,
            "run lorenz --max-steps 5 --out a.csv",
            &["t = ", "--max-steps", "a.partial"],
        );
    }
    assert_eq!(folder.names(), ["a.csv", "a.partial-2.csv", "a.partial.csv"]);
    assert_eq!(folder.read("a.csv"), b"earlier");
    assert!(folder.read("a.partial.csv").starts_with(b"t,x,y,z\n0,1,1,20\n"));
}

#[test]
fn a_closed_pipe_is_a_quiet_end() {
    let folder = Folder::new();
    let mut command = folder.command("run lorenz --every 0.0002 --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 1]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("/dev/full", folder.path("a.csv")).unwrap();
    folder.fails(1, "run lorenz --until 1 --out a.csv", &["cannot write", "No space"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_the_old_file_and_nothing_else_and_is_raised_again() {
    use std::os::unix::process::ExitStatusExt;

    let shell = |line: &str| std::process::Command::new("sh").args(["-c", line]).status().unwrap();
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        // Under `nohup`, or in the background of a script, a signal is ignored, and stays so.
        if shell(&format!("kill -{name} $$")).success() {
            continue;
        }
        let folder = Folder::new();
        folder.write("a.csv", "earlier");
        let mut command = folder.command("run lorenz --until 100 --every 1e-4 --out a.csv");
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let size = |name: &String| folder.path(name).metadata().map_or(0, |file| file.len());
        while !folder.names().iter().any(|name| name != "a.csv" && size(name) > 0) {
            assert_eq!(child.try_wait().unwrap(), None, "it ended before it could be interrupted");
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert!(shell(&format!("kill -{name} {}", child.id())).success());
        let status = child.wait().unwrap();
        assert_eq!(folder.read("a.csv"), b"earlier");
        assert_eq!((status.signal(), folder.names().len()), (Some(number), 1));
    }
}

#[test]
fn a_start_and_an_end_have_columns_of_different_names() {
    let folder = Folder::new();
    for command in
        ["sweep lorenz --points 2 --report x", "optimize lorenz --samples 8 --maximize x"]
    {
        folder.text(&format!("{command} --over x=0..1 --until 0.01 --out a.csv"));
        assert!(folder.read("a.csv").starts_with(b"start(x),x\n"), "{command}");
    }
}

#[test]
fn a_table_of_samples_is_read_in_any_encoding() {
    let (folder, text) = (Folder::new(), "theta (°);notes\n90;été\n");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let saved: [Vec<u8>; 8] = [
        text.into(),
        text.chars().map(|latin| latin as u8).collect(),
        b"theta\n90\xb0\n".into(),
        b"theta [\xb0]\n90\n".into(),
        b"theta\n\x96270\xb0+360\xb0\n".into(),
        utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        utf16(text, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
    ];
    for bytes in saved {
        folder.write("a.csv", &bytes);
        let report = folder.json("ensemble inverted-pendulum --samples-from a.csv --until 0");
        assert_near(&numbers(&report["series"]["theta"]["mean"]), &[90_f64.to_radians()], 1e-15);
    }
}
