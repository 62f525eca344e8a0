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
/// How many convolutions share a loop: each keeps its sum in a register.
const MOST_SUMS: usize = 10;

/// A type called `Series` that implements the run time's `Recurrences`, if it is worth building.
pub(super) fn code(rates: &Program) -> Option<String> {
    if !(1..=MOST_WEIGHT).contains(&weight(rates)) {
        return None;
    }
    let Recurrences { heads, convolutions, order, roots } = Recurrences::new(rates);
    if convolutions.len() + order.operations() > MOST_LENGTH {
        return None;
    }
    let loops = convolutions.len().div_ceil(MOST_SUMS).max(1);
    let (mut body, mut sums) = (String::new(), Vec::new());
    for pairs in convolutions.chunks(convolutions.len().div_ceil(loops).max(1)) {
        let first = sums.len();
        sums.extend((first..first + pairs.len()).map(|sum| format!("s{sum}")));
        let names = sums[first..].join(", ");
        let _ = writeln!(body, "        let [{names}] = past.convolve({pairs:?});");
    }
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
             const DIMENSION: usize = {};\n    \
             const ROOTS: usize = {roots};\n\n    \
             #[inline(always)]\n    \
             fn sums<V: rt::Real>(past: &rt::Past<'_, V>) -> impl ::core::convert::AsRef<[V]> {{\n\
                 {body}        {last}\n    \
             }}\n\
         }}\n",
        native::code("SeriesHeads", &heads.instructions, 1).0,
        native::code("SeriesOrder", &order.instructions, 1).0,
        rates.outputs,
    ))
}
