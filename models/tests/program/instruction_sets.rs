//! `LEASTACTION_SIMD`, and what is the same on every instruction set.

use std::process::Output;

use crate::launch::{Folder, assert_near, numbers};

const STUDY: &str = "ensemble double-pendulum --vary a=uniform(-2,2) --samples 2100 --until 2 \
                     --every 1 --json";

fn capped(folder: &Folder, cap: &str, line: &str) -> Output {
    folder.command(line).env("LEASTACTION_SIMD", cap).output().unwrap()
}

/// What the study finds of its series under a cap.
fn series(folder: &Folder, cap: &str, line: &str) -> serde_json::Value {
    let output = capped(folder, cap, line);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["series"].take()
}

#[test]
fn sets_with_fused_multiply_add_agree_exactly_and_the_portable_one_closely() {
    let folder = Folder::new();
    for method in ["dop853", "taylor"] {
        let line = format!("{STUDY} --method {method} --tol 1e-11");
        let [wide, narrow, portable] =
            ["avx512", "avx2", "portable"].map(|cap| series(&folder, cap, &line));
        assert_eq!(wide, narrow);
        let [wide, portable] = [wide, portable].map(|series| numbers(&series["b"]["mean"]));
        assert_near(&portable, &wide, 1e-8);
    }
}

#[test]
fn shards_from_different_sets_merge() {
    let folder = Folder::new();
    for (cap, shard) in [("avx512", 1), ("avx2", 2)] {
        let line = format!("{STUDY} --shard {shard}/2 --out {shard}.part");
        assert!(capped(&folder, cap, &line).status.success());
    }
    assert_eq!(series(&folder, "avx2", "merge 1.part 2.part --json"), series(&folder, "", STUDY));
}

#[test]
fn a_cap_that_names_no_set_is_refused() {
    let output = capped(&Folder::new(), "sse", STUDY);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2));
    assert!(message.contains("LEASTACTION_SIMD") && message.contains("portable"), "{message}");
}
