//! The elementary functions against mpmath and against the standard library.

use super::*;

/// Each function as the standard library has it, and the ulp that that may itself be off by.
type Standard = (&'static str, fn(f64, f64) -> f64, f64);

macro_rules! functions {
    ($($name:ident($($y:ident)?) = $standard:ident within $ulp:literal,)*) => {
        const STANDARD: &[Standard] = &[$((
            stringify!($name),
            |x, _y| { $(let $y = _y;)? f64::$standard(x $(, $y)?) },
            $ulp,
        )),*];

        #[inline(always)]
        fn by_name<V: Real<Pack = Block>>(name: &str, x: &Block, y: &Block, result: &mut Block) {
            match name {
                $(stringify!($name) => {
                    $(let $y = V::load(y);)?
                    V::load(x).$name($($y)?).store(result)
                })*
                _ => panic!("there is no function `{name}`"),
            }
        }
    };
}

functions! {
    sin() = sin within 0.0, cos() = cos within 0.0, tan() = tan within 0.0,
    asin() = asin within 0.0, acos() = acos within 0.0, atan() = atan within 0.0,
    atan2(second) = atan2 within 0.0,
    sinh() = sinh within 2.0, cosh() = cosh within 2.0, tanh() = tanh within 2.0,
    exp() = exp within 0.0, ln() = ln within 0.0, pow(second) = powf within 0.0,
}

fn on_lanes(name: &str, x: [f64; LANES], y: [f64; LANES]) -> [f64; LANES] {
    let mut result = Block::default();
    dispatch!(Block, |V| by_name::<V>(name, &Block(x), &Block(y), &mut result));
    result.0
}

/// Zeros and infinities must be met exactly, with their signs.
fn assert_as_standard(x: [f64; LANES], y: [f64; LANES]) {
    for &(name, standard, own_error) in STANDARD {
        for (lane, got) in on_lanes(name, x, y).into_iter().enumerate() {
            let (x, y) = (x[lane], y[lane]);
            let wanted = standard(x, y);
            let has_its_sign = got.is_nan() || got.is_sign_negative() == wanted.is_sign_negative();
            let allowed = if wanted == 0.0 { 0.0 } else { 2.0 + own_error };
            assert!(
                has_its_sign && ulps(got, wanted) <= allowed,
                "{name}({x:e}, {y:e}) gave {got:e}, not {wanted:e}"
            );
        }
    }
}

#[test]
fn functions_are_within_two_ulp_of_mpmath() {
    // `core/runtime/tools/references.py` makes the table.
    let lines: Vec<_> = include_str!("references.txt").lines().collect();
    for lines in lines.as_chunks::<LANES>().0 {
        let words = lines.map(|line| line.split(' ').collect::<Vec<_>>());
        let [x, y, nearest, lack] =
            [1, 2, 3, 4].map(|k| words.each_ref().map(|row| row[k].parse::<f64>().unwrap()));
        for (lane, got) in on_lanes(words[0][0], x, y).into_iter().enumerate() {
            let error = ulps(got, nearest[lane]).copysign(got - nearest[lane]) - lack[lane];
            assert!(error.abs() <= 2.0, "`{}` is off by {error} ulp", lines[lane]);
        }
    }
}

#[test]
fn special_cases_are_those_of_the_standard_library() {
    let sizes = [
        0.0,
        5e-324,
        f64::MIN_POSITIVE,
        0.5,
        1_f64.next_down(),
        1.0,
        1.5,
        2.0,
        3.0,
        710.4,
        1074.0,
        9_007_199_254_740_991.0,
        9_007_199_254_740_992.0,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    let signed = [sizes, sizes.map(|size| -size)];
    for (x, &y) in
        signed.into_iter().flat_map(|x| signed.as_flattened().iter().map(move |y| (x, y)))
    {
        assert_as_standard(x, [y; LANES]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn functions_are_within_two_ulp_of_the_standard_library(
        x in prop::array::uniform16(any_scale()), y in prop::array::uniform16(any_scale())
    ) {
        assert_as_standard(x, y);
    }
}
