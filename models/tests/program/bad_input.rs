//! Mistakes get a message that names them, and status 2.

use crate::launch::Folder;

#[test]
fn each_mistake_is_named() {
    let cases: &[(&str, &[&str])] = &[
        ("run", &["name a model", "lorenz"]),
        ("run lorentz", &["lorentz", "`lorenz`"]),
        ("run lorenz --set sigm=1", &["sigm", "`sigma`"]),
        ("run lorenz --set rho", &["NAME=VALUE"]),
        ("run lorenz --set rho=", &["rho", "missing"]),
        ("run lorenz --set rho=nan", &["rho", "finite"]),
        ("run lorenz --set rho=0,5", &["rho", "0.5"]),
        ("run lorenz --set sigma=-1", &["sigma > 0"]),
        ("run chain-3 --set m=[1,2]", &["3 values"]),
        ("run chain-3 --set energy=1", &["energy"]),
        ("run lorenz --until inf", &["--until", "finite"]),
        ("run lorenz --every 0", &["--every"]),
        ("run lorenz --every -1", &["--every"]),
        ("run lorenz --every 1e-300", &["limit"]),
        ("run lorenz --tol 0", &["--tol"]),
        ("run lorenz --tol 1e-6 --step 0.1", &["--tol", "--step"]),
        ("run lorenz --method rk5", &["rk5", "rk4"]),
        ("run lorenz --max-steps 0", &["--max-steps"]),
        ("run lorenz --track rho", &["rho", "parameter"]),
        ("run lorenz --phase x", &["two series"]),
        ("run lorenz --track abc", &["abc", "there are: x, y, z"]),
        ("run lorenz --table abc=a.csv", &["abc", "has none"]),
        ("sweep lorenz --over rho=0...2 --report x", &["0...2", "two dots"]),
        ("fit lorenz --data a.csv --over rho=0...2", &["0...2", "two dots"]),
        ("ensemble lorenz --quantiles 1e300", &["1e300 does not"]),
        ("eval lorenz --time nan", &["--time"]),
        ("ensemble lorenz --seed -1", &["--seed", "whole number, 0 or more"]),
        ("ensemble lorenz --seed 2^60+1", &["--seed", "in digits"]),
        ("view lorenz --port 1e5", &["--port", "too large"]),
    ];
    let folder = Folder::new();
    cases.iter().for_each(|(line, words)| folder.fails(2, line, words));
}

#[test]
fn a_run_without_end_is_given_up_and_replaces_no_file() {
    let folder = Folder::new();
    folder.write("earlier.csv", "kept");
    for command in [
        "run lorenz",
        "ensemble lorenz --vary x=normal(1,1) --samples 3",
        "lyapunov lorenz",
        "poincare lorenz --section z=27",
        "sensitivity lorenz --by x --set rho=0.5 --set x=1e-300",
        "sweep lorenz --over x=1..2 --points 3 --report z",
    ] {
        folder.fails(1, &format!("{command} --until 1e18 --out earlier.csv"), &["at this pace"]);
        assert_eq!(folder.read("earlier.csv"), b"kept");
    }
}

#[test]
fn a_bad_path_is_found_before_the_work() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("taken.csv")).unwrap();
    // The run itself would fail, with status 1.
    let run = "run lorenz --max-steps 1";
    folder.fails(2, &format!("{run} --out missing/a.csv"), &["missing", "no folder"]);
    folder.fails(2, &format!("{run} --out taken.csv"), &["taken.csv", "folder"]);
    folder.fails(2, &format!("{run} --out a.xlsx"), &["a.xlsx", ".csv"]);
    folder.fails(2, &format!("{run} --out a.csv --plot a.jpg"), &["a.jpg", ".png"]);
    assert_eq!(folder.names(), ["taken.csv"]);
}
