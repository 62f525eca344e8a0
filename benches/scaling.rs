//! The time and the peak memory of whole `ensemble` commands, against the number of samples.
//!
//! Each command runs in a process of its own, since a process's peak never falls. Memory is read
//! from `/proc`, and so is shown only on Linux.

use std::error::Error;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use leastaction_models::{DoublePendulum, InvertedPendulum};

const CASES: [(&str, [u64; 3]); 2] = [
    (
        "inverted-pendulum --vary theta=normal(0,10deg) --until 10 --every 0.01 --pdf theta",
        [10_000, 100_000, 1_000_000],
    ),
    (
        "double-pendulum --vary a=uniform(-2,2) --vary b=uniform(-2,2) --until 1",
        [100_000, 1_000_000, 10_000_000],
    ),
];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == "ensemble") {
        return Ok(run_and_tell_peak(arguments));
    }
    // `cargo bench` passes this flag; `cargo test --all-targets` does not, and gets a brief trial.
    let divisor = if arguments.iter().any(|flag| flag == "--bench") { 1 } else { 10_000 };
    for (line, sizes) in CASES {
        println!(
            "ensemble {line} --json\n{:>10} {:>9} {:>7} {:>9} {:>7}",
            "samples", "seconds", "ratio", "peak MB", "ratio"
        );
        let mut before = None;
        for samples in sizes.map(|samples| samples / divisor) {
            let (seconds, megabytes) =
                measure(&format!("ensemble {line} --json --samples {samples}"))?;
            let (earlier, smaller) =
                before.replace((seconds, megabytes)).unwrap_or((seconds, megabytes));
            println!(
                "{samples:>10} {seconds:>9.2} {:>7.2} {megabytes:>9.1} {:>7.2}",
                seconds / earlier,
                megabytes / smaller
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The seconds and the megabytes that a command takes.
fn measure(line: &str) -> Result<(f64, f64), Box<dyn Error>> {
    let began = Instant::now();
    let output = Command::new(std::env::current_exe()?)
        .args(line.split(' '))
        .stdout(Stdio::null())
        .output()?;
    let (seconds, told) = (began.elapsed().as_secs_f64(), String::from_utf8(output.stderr)?);
    if !output.status.success() {
        return Err(told.into());
    }
    let kibibytes = told.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
    Ok((seconds, kibibytes.map_or(Ok(f64::NAN), str::parse)? * 1024.0 / 1e6))
}

fn run_and_tell_peak(arguments: Vec<String>) -> ExitCode {
    let status = leastaction_app::App::new()
        .model::<InvertedPendulum>()
        .model::<DoublePendulum>()
        .run_with(arguments);
    let process = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    eprintln!("{}", process.lines().find(|line| line.starts_with("VmHWM:")).unwrap_or_default());
    status
}
