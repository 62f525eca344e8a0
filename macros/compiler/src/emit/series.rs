//! The Taylor recurrences of a small model as Rust. The run time interprets those of a large one.

use std::fmt::Write;

use leastaction_symbolic::Recurrences;
use leastaction_symbolic::instruction::Program;

use super::kernels::weight;
use super::native;

/// The limit on the [`weight`] of the equations, beyond which recurrences are not even derived.
const MOST_WEIGHT: usize = 700;
/// The limit on the convolutions and operations of one order, which take up to 10 ms each to build.
const MOST_LENGTH: usize = 500;
/// How many registers the sums of one loop may fill.
const MOST_SUMS: usize = 10;

/// How many registers of lanes to keep in flight. Each order of a small model is one chain of dependent
/// operations, and the histories of a large one would no longer fit the first cache.
fn registers(histories: usize) -> usize {
    if histories <= 14 { 2 } else { 1 }
}

/// A type called `Series` that implements the run time's `Recurrences`, if it is worth building.
pub(super) fn code(rates: &Program) -> Option<String> {
    if !(1..=MOST_WEIGHT).contains(&weight(rates)) {
        return None;
    }
    let Recurrences { heads, convolutions, shifts, order, roots } = Recurrences::new(rates);
    if convolutions.len() + order.operations() > MOST_LENGTH {
        return None;
    }
    let registers = registers(order.outputs);
    let loops = convolutions.len().div_ceil(MOST_SUMS / registers).max(1);
    let (mut body, mut sums) = (String::new(), Vec::new());
    for pairs in convolutions.chunks(convolutions.len().div_ceil(loops).max(1)) {
        let first = sums.len();
        sums.extend((first..first + pairs.len()).map(|sum| format!("s{sum}")));
        let names = sums[first..].join(", ");
        let _ = writeln!(body, "        let [{names}] = past.convolve({pairs:?});");
    }
    sums.extend(shifts.iter().map(|history| format!("past.latest({history})")));
    let last = match sums.is_empty() {
        true => "past.convolve([])".into(),
        false => format!("[{}]", sums.join(", ")),
    };
    Some(format!(
        "\n{}\n{}\n\
         pub struct Series;\n\n\
         impl rt::Recurrences for Series {{\n    \
             type Heads = SeriesHeads;\n    \
             type Order = SeriesOrder;\n    \
             const WIDTH: usize = {};\n\n\
             {}\n\
             {}\n    \
             #[inline(always)]\n    \
             fn sums<V: rt::Real>(past: &rt::Past<'_, V>) -> impl ::core::convert::AsRef<[V]> {{\n\
                 {body}        {last}\n    \
             }}\n\
         }}\n",
        native::code("SeriesHeads", &heads.instructions, 1).0,
        native::code("SeriesOrder", &order.instructions, registers).0,
        rates.outputs + roots,
        room("heads", heads.outputs),
        room("state", rates.outputs),
    ))
}

/// A method that gives an array of this length.
fn room(name: &str, length: usize) -> String {
    format!(
        "    #[inline(always)]\n    \
         fn {name}<V: rt::Real>() -> impl ::core::convert::AsMut<[V]> {{\n        \
             [V::constant(0.0); {length}]\n    \
         }}\n"
    )
}
