//! The unit that may follow a name in a header, as in `theta (deg)` or `l [m]`.

const DEGREES: [&str; 6] = ["deg", "°", "degree", "degrees", "deg/s", "°/s"];
const RADIANS: [&str; 4] = ["rad", "radian", "radians", "rad/s"];
/// The symbols of units that are coherent with the SI, and so need no factor.
#[rustfmt::skip]
const COHERENT: [&str; 21] = [
    "m", "kg", "s", "sec", "A", "K", "mol", "rad", "Hz", "N", "Pa",
    "J", "W", "C", "V", "F", "H", "Ω", "Nm", "Ns", "Nms",
];

/// The name, and what is in the brackets that end the cell. An index there is part of the name.
pub(super) fn split(cell: &str) -> Option<(&str, &str)> {
    let closings = [('(', ')'), ('[', ']')];
    let (name, unit) =
        closings.iter().find_map(|&(open, close)| cell.strip_suffix(close)?.rsplit_once(open))?;
    let is_index = unit.chars().all(|c| c.is_ascii_digit() || ", ".contains(c));
    (!is_index).then(|| (name.trim(), unit.trim()))
}

/// A unit without its brackets.
pub(super) fn bare(cell: &str) -> &str {
    cell.trim_matches(['(', ')', '[', ']'])
}

/// What to multiply a column's numbers by, if the unit is known.
pub(super) fn factor(unit: &str) -> Option<f64> {
    let plain = unit.split_whitespace().collect::<String>().to_lowercase();
    if DEGREES.contains(&plain.as_str()) {
        return Some(1_f64.to_radians());
    }
    let is_mark = |c: char| c.is_whitespace() || "/*·⋅^-−⁻123²³¹".contains(c);
    let mut symbols = unit.split(is_mark).filter(|symbol| !symbol.is_empty());
    (RADIANS.contains(&plain.as_str()) || symbols.all(|symbol| COHERENT.contains(&symbol)))
        .then_some(1.0)
}

/// The [`factor`] of a cell in a row of units, where it may be empty or `-`, and a value such as `2 m` is none.
pub(super) fn alone(cell: &str) -> Option<f64> {
    let unit = bare(cell);
    let is_value =
        unit.trim_start_matches(['-', '−', ' ']).starts_with(|c: char| c.is_ascii_digit())
            && !unit.starts_with("1/");
    factor(unit).filter(|_| !is_value)
}
