//! Starts the program in a folder of its own.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

/// An empty folder to run the program in. In a command line, spaces part the arguments.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The names of the files in it, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_leastaction"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// A launcher that gives up on a job that hangs.
    #[cfg(feature = "mpi")]
    pub fn mpirun(&self) -> Command {
        let mut mpirun = Command::new("mpirun");
        mpirun.args(["--oversubscribe", "--timeout", "120"]).current_dir(self.0.path());
        // Containers run as root.
        mpirun.envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")]);
        mpirun
    }

    fn ending_with(&self, status: i32, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "{line}\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }

    /// The standard output of a command that must succeed.
    pub fn text(&self, line: &str) -> String {
        String::from_utf8(self.ending_with(0, line).stdout).unwrap()
    }

    /// The standard error of a command that must succeed.
    pub fn warnings(&self, line: &str) -> String {
        String::from_utf8(self.ending_with(0, line).stderr).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    /// Asserts that a command ends with this status, and that its message holds these words.
    pub fn fails(&self, status: i32, line: &str, words: &[&str]) {
        let message = String::from_utf8(self.ending_with(status, line).stderr).unwrap();
        assert!(
            words.iter().all(|word| message.contains(word)),
            "{line}\nwanted {words:?} in: {message}"
        );
    }
}

/// The numbers of an array, or of an array of arrays by rows.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(values) => values.iter().flat_map(numbers).collect(),
        number => vec![number.as_f64().unwrap()],
    }
}

#[track_caller]
pub fn assert_near(got: &[f64], wanted: &[f64], tolerance: f64) {
    let near = got.len() == wanted.len()
        && got.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "got {got:?}, wanted {wanted:?}");
}
