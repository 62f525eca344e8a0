//! Checkpoints, shards and MPI ranks give the bytes of one unbroken process.

use std::process::Stdio;
use std::time::Duration;

use crate::launch::Folder;

/// Enough samples to need bins, of which a few break a `require`.
const STUDY: &str = "ensemble inverted-pendulum --vary theta=normal(0,10deg) --vary l=normal(0.5,0.2) \
                     --until 1 --every 0.25 --pdf theta --tol 1e-5 --json";

/// The standard output and the kept rows of an unbroken run.
fn unbroken(folder: &Folder, line: &str) -> (String, Vec<u8>) {
    (folder.text(&format!("{line} --out unbroken.csv")), folder.read("unbroken.csv"))
}

#[test]
fn a_killed_run_resumes() {
    // Every sample costs the same, so the run is as long as the number of samples says.
    const STUDY: &str = "ensemble inverted-pendulum --vary theta=normal(0,10deg) --until 20 --every 5 \
                         --pdf theta --method rk4 --step 0.01 --json";
    let folder = Folder::new();
    let killed_midway = |samples: &u32| {
        let line = format!(
            "{STUDY} --samples {samples} --keep finals --out resumed.csv --checkpoint {samples}.saved"
        );
        let mut child =
            folder.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !folder.path(&format!("{samples}.saved")).exists()
            && child.try_wait().unwrap().is_none()
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        std::thread::sleep(Duration::from_millis(30));
        child.kill().and_then(|()| child.wait()).unwrap();
        // `merge` tells a checkpoint that has samples left from one that has none.
        let merged = folder.command(&format!("merge {samples}.saved")).output().unwrap();
        String::from_utf8_lossy(&merged.stderr).contains("unfinished")
    };
    // A fast machine needs more samples to be caught in the act.
    let samples = [30_000, 150_000, 750_000, 4_000_000].into_iter().find(killed_midway).unwrap();
    let line = format!("{STUDY} --samples {samples} --keep finals");
    let resume = format!("{line} --out resumed.csv --checkpoint {samples}.saved --threads 3");
    assert!((folder.text(&resume), folder.read("resumed.csv")) == unbroken(&folder, &line));
}

#[test]
fn a_foreign_or_damaged_checkpoint_is_refused_and_left_alone() {
    let (folder, line) = (Folder::new(), format!("{STUDY} --samples 100 --checkpoint saved"));
    let report = folder.text(&line);
    let saved = folder.read("saved");
    assert_eq!(folder.text(&line), report);
    for change in [
        "--seed 1",
        "--samples 101",
        "--set c=0.2",
        "--tol 1e-6",
        "--max-step 0.1",
        "--until 2",
        "--pdf energy",
        "--sampler sobol",
        "--shard 1/2",
    ] {
        folder.fails(2, &format!("{line} {change}"), &["other settings", "left as it is"]);
        assert_eq!(folder.read("saved"), saved);
    }
    let mut flipped = saved.clone();
    flipped[saved.len() / 2] ^= 1;
    for damaged in
        [&flipped[..], &saved[..saved.len() - 1], &[&saved[..], b"\n"].concat(), b"my notes", b""]
    {
        folder.write("saved", damaged);
        folder.fails(2, &line, &["damaged"]);
        assert_eq!(folder.read("saved"), damaged);
    }
}

#[test]
fn shards_merge_in_any_order() {
    let (folder, line) = (Folder::new(), format!("{STUDY} --samples 9000 --keep finals"));
    for shard in 0..3 {
        folder.text(&format!("{line} --shard {shard}/3 --out {shard}.part"));
    }
    let merged = folder.text("merge 2.part 0.part 1.part --out merged.csv --json");
    assert!((merged, folder.read("merged.csv")) == unbroken(&folder, &line));

    folder.text(&format!("{line} --shard 2/3 --seed 1 --out foreign.part"));
    folder.fails(2, "merge 0.part 1.part --out lost.csv", &["part 2/3", "missing"]);
    folder.fails(2, "merge 0.part 1.part 1.part 2.part", &["1.part", "repeated"]);
    folder.fails(2, "merge 0.part 1.part foreign.part", &["foreign.part", "other settings"]);
    folder.fails(2, "merge 0.part 1.part 2.part --keep paths --out lost.csv", &["--keep"]);
    assert!(!folder.path("lost.csv").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_clear_error() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("/dev/full", folder.path("full.csv")).unwrap();
    folder.fails(
        1,
        &format!("{STUDY} --keep paths --out full.csv"),
        &["cannot write", "No space left"],
    );
}

#[test]
#[cfg(feature = "mpi")]
fn three_mpi_ranks_give_the_bytes_of_one_process() {
    let (folder, line) = (Folder::new(), format!("{STUDY} --samples 9000 --keep paths"));
    let on_three_ranks = |flags: &str| {
        let mut mpirun = folder.mpirun();
        mpirun.args(["-n", "3", env!("CARGO_BIN_EXE_leastaction")]);
        mpirun.args(format!("{line} {flags}").split_whitespace()).output().unwrap()
    };
    let wanted = unbroken(&folder, &line);
    for flags in ["--out ranks.csv", "--out ranks.csv --checkpoint saved"] {
        let output = on_three_ranks(flags);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert!((String::from_utf8(output.stdout).unwrap(), folder.read("ranks.csv")) == wanted);
    }
    assert!(folder.path("saved.3-of-3").exists());

    // A fault that only the first rank sees ends them all, and is told once.
    let refused = on_three_ranks("--out nowhere/ranks.csv");
    assert_eq!(
        (
            refused.status.code(),
            String::from_utf8_lossy(&refused.stderr).matches("error: --out").count()
        ),
        (Some(2), 1)
    );
}
