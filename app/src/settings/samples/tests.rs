/// Each input's name and values, from a table that gives no warning.
fn parse(text: &str, names: &[&str]) -> Result<Vec<(String, Vec<f64>)>, String> {
    let table = super::parse(text, names, super::Contents::Inputs)?;
    assert_eq!(table.warnings, [""; 0], "{text}");
    Ok(table.columns.into_iter().map(|column| (column.name, column.values)).collect())
}

const NAMES: [&str; 6] = ["l", "m", "M", "theta", "theta_dot", "R[0,1]"];

#[test]
fn a_row_of_units_converts_degrees_and_is_never_a_row_of_values() {
    let read = |text| parse(text, &NAMES).map(|columns| columns[0].1.clone());
    assert_eq!(read("theta,l\ndeg,m\n180,1\n"), Ok(vec![std::f64::consts::PI]));
    assert_eq!(read("l,m\n1,2\n3,1\n"), Ok(vec![1.0, 3.0]));
    for doubtful in ["l,m\nmm,kg\n1,2\n", "l,m\n2 m,3 kg\n1,2\n", "l,m\n,\n-,2\n"] {
        assert_ne!(read(doubtful), Ok(vec![1.0]), "{doubtful}");
    }
}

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
        // A row of units.
        "theta,l\n[rad],[m]\n0.125,1234.5\n-2,3\n",
        "label;theta;l (m)\n;-;m\na;0,125;1234,5\nb;-2;3\n",
        // Quoted line breaks.
        "theta,l,notes\n0.125,1234.5,\"first\n7,8,9\n\n# last\"\n-2,3,\n",
        "theta, l, notes\n0.125, 1234.5, \"a \"\"b\"\"\ntheta,l\n\" \n-2, 3, c\n",
        "\"theta\n[rad]\";\"l\n(m)\"\n0,125;1234,5\n-2;3\n",
        // Quotes and brackets that are only text.
        "\"Draws\ntheta,l,notes\n0.125,1234.5,\"open\n-2,3,\"again\n",
        "label,theta,l,notes\n5\" pipe,0.125,1234.5,3\" long\n\"[0\",-2,3,1]\n",
        "label,theta,l\n[1,2],0.125,1234.5\nthe \"a,b\" run,-2,3\n",
        // Ids.
        "id;theta;l\n#7;0,125;1234,5\n# 8;0;0\n#see above; and below\n#b;-2;3\n",
        "#,theta,l\n1,0.125,1234.5\n2,-2,3\n",
        // R and pandas.
        "\"theta\" \"l\"\n\"a\" 0.125 1234.5\n\"b c\"\t-2 3\n",
        "\"theta\";\"l\"\n\"1\";0,125;1234,5\n\"2\";-2;3\n",
        "Unnamed: 0.1,Unnamed: 0,theta [-],l (kg m^2/s),Unnamed: 4\n0,0,0.125,1234.5,\n1,1,-2,3,\n",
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
    assert_eq!(only("\"l\"\n\"1\" 0.5\n\"2\" 4\n").1, [0.5, 4.0]);
    assert_eq!(only("\"theta\n(deg)\"\n180\n").1, [std::f64::consts::PI]);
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
        ("l\n1\n\n\"\"\n2\n", "line 4, column 1: l has no value"),
        ("l,notes\n1,\"a\nb\"\nx,c\n", "line 4, column 1"),
        ("id,l\n#1,2\n#2,x\n", "line 3, column 2"),
        ("l\n1\nTotal\n", "`Total` is not a number"),
        ("Draws\nl [mm],theta\n1,2\n", "line 2, column 1: `mm` is not an SI unit"),
        ("l[1]\n1\n", "`l[1]` is no parameter"),
        ("\"theta\",\"l\"\n\"0\",\"5\",\"2\"\n", "`2` has no name"),
        ("theta,l\n", "no rows"),
        ("\n\n", "empty"),
    ] {
        let fault = parse(text, &NAMES).unwrap_err();
        assert!(fault.contains(says), "{text}: {fault}");
    }
    assert!(parse("ab\n1\n", &["aB", "Ab"]).unwrap_err().contains("could be `aB` or `Ab`"));
}

#[test]
fn a_row_that_may_be_no_sample_is_named() {
    for (text, wanted, says) in [
        ("name,l\na,1\nb,2\nGrand total:,3\n", &[1.0, 2.0][..], "line 4: the row `Grand total:`"),
        (",l\na,1\nSUM,\nb,2\n", &[1.0, 2.0], "line 3: the row `SUM`"),
        ("name,l\na,1\nb,3\nMean,2\n", &[1.0, 3.0, 2.0], "line 4: the row `Mean`"),
        ("id,l\n1,1\n#2,2\n", &[1.0, 2.0], "line 3: its `#`"),
        ("name,l\n#old,1\nnew,2\n", &[1.0, 2.0], "line 2: its `#`"),
    ] {
        let table = super::parse(text, &NAMES, super::Contents::Inputs).unwrap();
        assert_eq!(table.columns[0].values, wanted, "{text}");
        assert!(matches!(&table.warnings[..], [only] if only.contains(says)), "{table:?}");
    }
}

fn points(text: &str, wanted: super::Wanted) -> Result<Vec<Vec<f64>>, String> {
    Ok(super::columns::parse(text, wanted)?.columns.into_iter().map(|it| it.values).collect())
}

#[test]
fn a_record_is_read_with_any_header_or_none() {
    for text in [
        "t,a\n0.5,1234.5\n2,-3\n",
        "0.5,1234.5\n2,-3",
        "sep=;\nZeit (s);Beschleunigung\n0,5;1.234,5\n2;−3",
        "0,5 1234,5\n2 -3\n",
        "time (s) acceleration (m/s2)\n  0.5  1234.5\n 2  -3\n",
        "# t a\n0.5 1.2345e3\n2 -3\n",
        "1940 El Centro, north\nNPTS=2, DT=1.5\n\nt\ta\n0,5\t1234,5\n2\t-3\n",
        "t,a,notes\n# taken on 3 May, at noon, outdoors\n0.5,1234.5,\"one, two\"\n2,-3,\n",
        "time,acceleration\ns,m/s^2\n0.5,1234.5\n2,-3\n",
        ",t,a\n0,0.5,1234.5\n1,2,-3\n",
        "id,t,a\nfirst,0.5,1234.5\nsecond,2,-3\n",
        "sample,a\n0.5,1234.5\n2,-3\n",
        "\"t\" \"a\"\n\"1\" 0.5 1234.5\n\"2\" 2 -3\n",
        "\"t\",\"a\",\n\"0,5\",\"1234,5\",\n2,-3,\n",
    ] {
        assert_eq!(
            points(text, super::Wanted::Second),
            Ok(vec![vec![0.5, 2.0], vec![1234.5, -3.0]]),
            "{text}"
        );
    }
    let turned = points("t,a (deg),notes,b\n1,180,x,2\n", super::Wanted::All);
    assert_eq!(turned, Ok(vec![vec![1.0], vec![std::f64::consts::PI], vec![2.0]]));
}

#[test]
fn no_row_of_a_record_is_lost_in_silence() {
    for (text, says) in [
        ("t,a\n0,n/a\n1,2\n2,3\n", "line 2, column 2"),
        ("0,\n1,2\n2,3\n", "line 1, column 2"),
        ("t,a\n,1\n1,2\n2,3\n", "line 2, column 1"),
        (",1\n1,2\n2,3\n", "line 1, column 1"),
        ("t,a\nx,1\n1,2\n2,3\n", "line 2, column 1"),
        ("t,a\n0,1\n1,2,5\n", "no name above it"),
        ("0,1\n1,2,5\n", "no name above it"),
        ("a\n1\n2\n", "two numbers"),
        ("", "two numbers"),
    ] {
        let error = points(text, super::Wanted::Second).unwrap_err();
        assert!(error.contains(says), "{text}: {error}");
    }
}
