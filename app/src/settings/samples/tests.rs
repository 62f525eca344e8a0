use super::parse;

const NAMES: [&str; 6] = ["l", "m", "M", "theta", "theta_dot", "R[0,1]"];

#[test]
fn files_as_people_save_them_read_alike() {
    let wanted = vec![("theta".to_owned(), vec![0.125, -2.0]), ("l".to_owned(), vec![1234.5, 3.0])];
    for text in [
        "theta,l\n0.125,1234.5\n-2,3\n",
        "theta;l\n0,125;1234,5\n-2;3",
        "sep=;\ntheta;l\n0,125;1.234,5\n−2;3",
        "theta\tl\n0,125\t1 234,5\n-2\t3\n",
        "\"theta\",\"l\"\n\"0.125\",\"1,234.5\"\n-2,3\n",
        "theta,l\n\"0,125\",\"1234,5\"\n-2,3\n",
        " THETA , L ,\n\n 1.25E-1 , 1234.5 ,\n,,\n-2,+3,\n\n",
        "Draws of theta and l, 2024\n2024-01-02\n,\ntheta,l\n0.125,1234.5\n# second batch\ntheta,l\n-2,3\n",
        "# theta l\n  0.125   1234.5\n -2  3\n",
        ",theta (rad),l\n0,0.125,1234.5\n1,-2,3\n",
        "```csv\ntheta,l,Remarks\n0.125,1234.5,\"one, two\"\n#0,0\n-2,3\n```\n",
        "sample|theta|l\na|0.125|1234.5\nb|-2|3\n",
    ] {
        assert_eq!(parse(text, &NAMES).as_ref(), Ok(&wanted), "{text}");
    }
}

#[test]
fn one_column_and_units() {
    let only = |text| parse(text, &NAMES).unwrap().remove(0);
    assert_eq!(only("theta\n0,5\n1,250\n").1, [0.5, 1.25]);
    assert_eq!(only("theta [deg]\n180\n").1, [std::f64::consts::PI]);
    assert_eq!(
        only("theta\n180deg\npi/2\n").1,
        [std::f64::consts::PI, std::f64::consts::FRAC_PI_2]
    );
    assert_eq!(only("R[0, 1],M\n1,2\n"), ("R[0,1]".to_owned(), vec![1.0]));
    assert_eq!(only("Theta dot,M\n1,2\n").0, "theta_dot");
}

#[test]
fn what_is_wrong_or_ambiguous_is_located() {
    for (text, says) in [
        ("theta,l\n1,2\n\n3,x\n", "line 4, column 2: l: `x` is not a number"),
        ("theta,l\n1\n", "line 2, column 2: l has no value"),
        ("theta,l\n0,5,2\n", "line 2, column 3: `2` has no name"),
        ("theta,l,\n0,5,2\n", "line 2, column 3: `2` has no name"),
        ("l,thetta\n1,2\n", "line 1, column 2: `thetta` is no parameter"),
        ("thetta,ll\n1,2\n", "did you mean `theta`"),
        ("1,2\n3,4\n", "line 1, column 1"),
        ("l,L\n1,2\n", "column 2: l has a column already"),
        ("theta;l\n0,5;1.234\n", "line 2, column 2: l: `1.234` could be"),
        ("theta\n1,234\n", "could be a decimal or thousands"),
        ("theta;l\n0,5;1\n0.25;1\n", "line 3, column 1: theta: `0.25` does not fit"),
        ("theta\n2024-01-02\n", "not a number"),
        ("theta,l\n1,2\n#DIV/0!,2\n", "line 3, column 1"),
        ("My draws\nthetta;ll\n1;2\n", "line 2, column 1: `thetta`"),
        ("theta\nnan\n", "not a finite number"),
        ("theta (deg)\n10deg\n", "has a unit"),
        ("theta\n1\n2\ntheta,l\n1,2\n", "line 4"),
        ("theta,l\n", "no rows"),
        ("\n\n", "empty"),
    ] {
        let fault = parse(text, &NAMES).unwrap_err();
        assert!(fault.contains(says), "{text}: {fault}");
    }
    assert!(parse("ab\n1\n", &["aB", "Ab"]).unwrap_err().contains("could be `aB` or `Ab`"));
}
