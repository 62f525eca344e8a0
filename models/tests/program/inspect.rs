//! `list`, `show`, `eval`, help and completions.

use crate::launch::{Folder, assert_near, numbers};

#[test]
fn every_listed_model_can_be_shown_and_run() {
    let folder = Folder::new();
    let listed = folder.json("list");
    let models = listed["models"].as_array().unwrap();
    assert!(models.len() >= 21);
    for model in models {
        let name = model["name"].as_str().unwrap().replace("-N", "-7");
        assert_ne!(model["summary"], "", "{name}");
        assert!(folder.text(&format!("show {name}")).starts_with(&name));
        assert!(folder.text(&format!("eval {name}")).contains("jacobian"));
        assert_eq!(folder.json(&format!("run {name} --until 0.5"))["status"], "done", "{name}");
    }
}

#[test]
fn show_prints_each_form_alone() {
    let folder = Folder::new();
    let show = |flag| folder.text(&format!("show double-pendulum {flag}"));
    assert!(show("--latex").trim_end().ends_with("\\end{document}"));
    assert!(show("--sympy").contains("import"));
    assert!(show("--rust").contains("impl"));
    assert!(show("--hamiltonian").contains("H"));
    let typeset = show("--hamiltonian --latex");
    assert!(typeset.contains("H &=") && typeset.trim_end().ends_with("\\end{document}"));
    assert!(show("--deps").lines().any(|line| line.starts_with("p2") && line.contains("l2")));
    let shown = folder.json("show DoublePendulum --set m2=1/4");
    assert_eq!(shown["parameters"]["m2"], 0.25);
    assert!(shown["operations"].as_u64().unwrap() > 10);
    assert!(shown["complete"].as_str().unwrap().starts_with(shown["equations"].as_str().unwrap()));
    assert!(folder.text("show cannon").contains("\nEvents\n"));
    folder.fails(2, "show lorenz --hamiltonian", &["no coordinates"]);
}

#[test]
fn eval_gives_matrices_by_rows() {
    let point = Folder::new().json("eval lorenz --set x=1 --set y=2 --set z=3 --set beta=4");
    assert_eq!(numbers(&point["derivative"]), [10.0, 23.0, -10.0]);
    assert_eq!(numbers(&point["jacobian"]), [-10.0, 10.0, 0.0, 25.0, -1.0, -1.0, 2.0, 1.0, -4.0]);
    assert_eq!(
        numbers(&point["parameter_jacobian"]),
        [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, -3.0]
    );
}

#[test]
fn families_are_set_whole_by_list_and_by_member() {
    let point =
        Folder::new().json("eval chain-3 --set m=[1,2,3] --set theta=0deg --set theta[2]=pi/3");
    assert_near(
        &numbers(&point["mass_matrix"]),
        &[6.0, 5.0, 1.5, 5.0, 5.0, 1.5, 1.5, 1.5, 3.0],
        1e-14,
    );
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let folder = Folder::new();
    let (help, script) = (folder.text("--help"), folder.text("completions bash"));
    let lines = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = lines.filter_map(|line| line[2..].split(' ').next()).collect();
    assert!(commands.contains(&"run"));
    for command in commands.into_iter().filter(|command| !["", "help"].contains(command)) {
        assert!(
            folder
                .text(&format!("{command} --help"))
                .contains(&format!("\n  leastaction {command}"))
        );
        assert!(script.contains(command));
    }
}
