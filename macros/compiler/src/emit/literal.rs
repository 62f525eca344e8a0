//! Values as Rust source.

use leastaction_symbolic::instruction::Program;

/// An `f64` that reads back exactly.
pub(super) fn float(value: f64) -> String {
    if value.is_finite() {
        format!("{value:?}")
    } else {
        format!("f64::from_bits({:#x})", value.to_bits())
    }
}

/// `&[a, b, c]`
pub(super) fn slice<T>(items: impl IntoIterator<Item = T>, write: impl Fn(T) -> String) -> String {
    format!("&[{}]", items.into_iter().map(write).collect::<Vec<_>>().join(", "))
}

pub(super) fn strings<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    slice(items, |item| format!("{:?}", item.as_ref()))
}

/// A byte string.
pub(super) fn tape(program: &Program) -> String {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    let bytes = program.encode();
    let mut text = String::with_capacity(3 * bytes.len() + 3);
    text.push_str("b\"");
    for byte in bytes {
        if byte == 0 {
            text.push_str("\\0");
        } else {
            text.push_str("\\x");
            text.push(HEX[usize::from(byte >> 4)] as char);
            text.push(HEX[usize::from(byte & 15)] as char);
        }
    }
    text + "\""
}
