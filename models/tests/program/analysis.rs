//! The commands of analysis, on the catalogue.

use crate::launch::{Folder, assert_near, numbers};

const SHELL: &str = "double-pendulum --set g=1 --section a=0 --energy -1.5 --over b=-pi..pi --over b_momentum=-2..2";

#[test]
fn the_modes_of_a_hand_written_chain_are_the_roots_of_a_laguerre_polynomial() {
    let modes = Folder::new().json("modes chain-7 --set g=1 --set theta=0.2");
    let laguerre = |x: f64| {
        let next = |(before, now): (f64, f64), k: f64| {
            (now, ((2.0 * k + 1.0 - x) * now - k * before) / (k + 1.0))
        };
        (0..7).map(f64::from).fold((0.0, 1.0), next).1
    };
    let residuals: Vec<f64> =
        numbers(&modes["frequencies"]).iter().map(|w| laguerre(w * w)).collect();
    assert_near(&residuals, &[0.0; 7], 1e-8);
}

#[test]
fn the_exponents_of_lorenz_sum_to_its_divergence() {
    let exponents = numbers(&Folder::new().json("lyapunov lorenz --until 500")["exponents"]);
    assert_near(&[exponents.iter().sum()], &[-41.0 / 3.0], 1e-5);
    assert_near(&exponents, &[0.9056, 0.0, -14.5723], 0.05);
}

#[test]
fn descriptors_and_sali_agree_at_a_mixed_energy() {
    let verdicts = |indicator: &str| -> Vec<bool> {
        let found = Folder::new()
            .json(&format!("chaos {SHELL} --samples 100 --until 500 --indicator {indicator}"));
        let threshold = found["threshold"].as_f64().unwrap();
        numbers(&found["values"])
            .iter()
            .map(|&value| (value > threshold) != (indicator == "sali"))
            .collect()
    };
    let sali = verdicts("sali");
    assert!((15..85).contains(&sali.iter().filter(|&&chaotic| chaotic).count()));
    for indicator in ["descriptor", "second-difference", "ftle"] {
        let agreed = verdicts(indicator).iter().zip(&sali).filter(|(a, b)| a == b).count();
        assert!(agreed >= 90, "{indicator} agrees on {agreed}");
    }
}

#[test]
fn the_longest_flight_is_where_its_derivative_vanishes() {
    let folder = Folder::new();
    let found =
        folder.json("optimize cannon --over phi=0..1.5 --maximize flight --until 400 --samples 64");
    assert_near(&numbers(&found["best"]["phi"]), &[0.464_243_77], 1e-6);
    let found = folder.json("sensitivity cannon --set phi=0.46424377 --until 400 --by phi");
    assert_near(&numbers(&found["derivatives"]["flight"]["phi"]), &[0.0], 1e-5);
}

#[test]
fn every_command_gives_a_table_a_file_and_a_picture() {
    let folder = Folder::new();
    for (line, heading, word) in [
        ("modes double-pendulum --set a=0.1", "frequency,a,b", "neutral"),
        ("lyapunov lorenz --until 50", "t,exponent[0]", "standard error"),
        (&format!("poincare {SHELL} --orbits 3 --until 50"), "orbit,t,a,b", "crossings of a = 0"),
        (&format!("chaos {SHELL} --grid 6 --until 50"), "b,b_momentum,sali,chaotic", "fraction"),
        ("sensitivity mass-spring", "d(u)/d(m)", "∂y/∂p"),
        (
            "sweep mass-spring --over m=1..2 --over c=1..2 --points 3 --report min(u)",
            "m,c,min(u)",
            "least",
        ),
        (
            "optimize mass-spring --over m=1..2 --maximize u --minimize u_dot --until 1",
            "m,u,u_dot",
            "Pareto",
        ),
    ] {
        assert!(
            folder.text(&format!("{line} --out data.csv --plot picture.svg")).contains(word),
            "{line}"
        );
        assert!(folder.read("data.csv").starts_with(heading.as_bytes()), "{line}");
        assert!(folder.read("picture.svg").len() > 2000, "{line}");
    }
}

#[test]
fn bad_requests_name_their_cause() {
    let folder = Folder::new();
    folder.fails(2, "sweep lorenz --over x=2..1 --report z", &["range"]);
    folder.fails(2, "sweep lorenz --over x=1..2 --report median(z)", &["median", "mean"]);
    folder.fails(2, "optimize lorenz --over x=1..2", &["--maximize"]);
    folder.fails(2, "poincare lorenz", &["section"]);
    folder.fails(2, "modes kapitza", &["time"]);
    folder.fails(1, "lyapunov lanchester", &["stops", "t = "]);
}
