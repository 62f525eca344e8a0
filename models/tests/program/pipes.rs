//! Shards and data on their way through pipes.

use std::process::Command;

use crate::launch::Folder;

/// Each of its shards is more than a pipe holds.
const STUDY: &str =
    "ensemble lorenz --vary x=grid\\(0,1\\) --until 0.1 --every 0.01 --samples 2000";

/// The standard output of a script, in which `la` is the program.
fn bash(folder: &Folder, script: &str) -> Vec<u8> {
    let script = format!("la() {{ \"$0\" \"$@\"; }}; {script}");
    let mut bash = Command::new("bash");
    bash.args(["-ec", &script, env!("CARGO_BIN_EXE_leastaction")]).current_dir(folder.path(""));
    let output = bash.output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn shards_go_through_pipes() {
    let (folder, study) = (Folder::new(), format!("la {STUDY} --keep finals --json"));
    let wanted = bash(&folder, &format!("{study} --out whole.csv"));
    let shard = |number, out| format!("{study} --shard {number}/2 --out {out}");
    let [first, second] = [1, 2].map(|number| shard(number, "/dev/stdout"));
    for script in [
        format!("la merge <({second}) <({first})"),
        format!("{first} > 1.part; {second} | la merge 1.part /dev/stdin"),
        format!("mkfifo a b; ({}; {}) > /dev/null & la merge a b", shard(2, "b"), shard(1, "a")),
    ] {
        assert!(bash(&folder, &format!("{script} --json --out merged.csv")) == wanted, "{script}");
        assert!(folder.read("merged.csv") == folder.read("whole.csv"), "{script}");
    }
}

#[test]
fn what_needs_a_file_refuses_a_pipe_before_the_work() {
    let folder = Folder::new();
    bash(&folder, "mkfifo a.npy saved");
    folder.fails(2, "run lorenz --out a.npy", &["--out a.npy", "pipe"]);
    folder.fails(2, "ensemble lorenz --samples 1e9 --keep finals --out a.npy", &["pipe"]);
    folder.fails(2, "ensemble lorenz --checkpoint saved", &["--checkpoint saved", "pipe"]);
}
