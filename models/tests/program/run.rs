//! `run`.

use crate::launch::{Folder, assert_near, numbers};

#[test]
fn a_spring_follows_its_cosine_in_either_direction() {
    let folder = Folder::new();
    for (until, times) in [("1.25", [0.0, 0.5, 1.0, 1.25]), ("-1.25", [0.0, -0.5, -1.0, -1.25])] {
        let path = folder.json(&format!("run mass-spring --until {until} --every 1/2 --tol 1e-12"));
        assert_eq!(numbers(&path["t"]), times);
        assert_near(&numbers(&path["series"]["u"]), &times.map(f64::cos), 1e-10);
    }
}

#[test]
fn a_stop_is_a_success_with_its_event() {
    let folder = Folder::new();
    let path = folder.json("run lanchester --until 1000 --tol 1e-12");
    assert_eq!(path["status"], "stopped");
    assert_eq!(path["events"][0]["name"], "defeat");
    assert_near(&numbers(&path["events"][0]["t"]), &[100.0 * 0.6_f64.atanh()], 1e-8);
    assert!(folder.text("run lanchester --until 1000").contains("69.3147  defeat"));
}

#[test]
fn degrees_reach_tables_and_not_json() {
    let (folder, line) = (Folder::new(), "run double-pendulum --until 0 --set a_dot=pi --degrees");
    let table = folder.text(line);
    assert!(table.contains("a (deg)") && table.contains("a_dot (deg/s)"), "{table}");
    assert_eq!(
        table.lines().nth(1).unwrap().split_whitespace().collect::<Vec<_>>()[..4],
        ["0", "120", "0", "180"]
    );
    for command in ["show", "eval"] {
        let table = folder.text(&format!("{command} double-pendulum --degrees"));
        assert!(
            table.lines().any(|row| row.starts_with("a (deg)") && row.contains(" 120 ")),
            "{table}"
        );
    }
    assert_eq!(folder.json(line)["series"]["a_dot"][0], std::f64::consts::PI);
}

#[test]
fn tracking_chooses_series_and_reaches_momenta() {
    let path = Folder::new().json("run mass-spring --until 0 --set u_dot=2 --track u_momentum");
    assert_eq!(path["series"], serde_json::json!({ "u_momentum": [10.0] }));
}

#[test]
fn no_step_is_longer_than_max_step() {
    let folder = Folder::new();
    folder.write("a.toml", "max_step = 0.01");
    for flags in ["--max-step 0.01", "--scenario a.toml"] {
        let times = numbers(&folder.json(&format!("run mass-spring --until 1 {flags}"))["t"]);
        assert!(times.windows(2).all(|pair| pair[1] - pair[0] < 0.01 + 1e-12), "{flags}");
    }
    folder.text("run mass-spring --until 1 --scenario a.toml --step 0.1");
    folder.fails(2, "run mass-spring --max-step 0", &["--max-step", "above zero"]);
    folder.fails(2, "run mass-spring --max-step 1 --step 1", &["--max-step", "--step"]);
}
