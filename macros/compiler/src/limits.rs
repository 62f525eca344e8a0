//! How large a model may be. Each limit is far above real models, and keeps a refusal quick.

/// Brackets, signs, powers and blocks within one another.
pub(crate) const NESTING: usize = 256;

/// Calls of a `fn` within one another.
pub(crate) const CALL_DEPTH: usize = 64;

/// Operations within one another, once functions are expanded.
pub(crate) const EXPANDED_NESTING: usize = 2_048;

/// Subscripts on a declared name.
pub(crate) const RANK: usize = 4;

/// Tokens in the declaration.
pub(crate) const TOKENS: usize = 1_000_000;

/// Turns of all `for` loops and sums together.
pub(crate) const TURNS: usize = 200_000;

/// Operations evaluated while loops are unrolled and functions expanded.
pub(crate) const EXPANSION: usize = 1_500_000;

/// Numbers in one family, vector or matrix; also parameters, outputs and events, each in all.
pub(crate) const MEMBERS: usize = 20_000;

/// Names of parameters and variables, a family being one. Each is a field, and rustc overflows its
/// stack on the derived traits of a struct with ten thousand.
pub(crate) const NAMES: usize = 1_000;

/// Coordinates.
pub(crate) const COORDINATES: usize = 500;

/// First-order and discrete variables.
pub(crate) const VARIABLES: usize = 5_000;

/// Digits in a number.
pub(crate) const DIGITS: usize = 100;

/// Brackets and operators in one attribute of the struct.
pub(crate) const ATTRIBUTE: usize = 48;

/// Bytes in an included file or a URDF.
pub(crate) const FILE_BYTES: u64 = 4 << 20;

/// Files that one model reads, counting each time that one is named.
pub(crate) const FILES: usize = 200;

/// Parts within parts, and files that include one another.
pub(crate) const PART_DEPTH: usize = 64;

/// Uses of parts, and the subscript of one.
pub(crate) const PARTS: usize = 5_000;
/// Links in a URDF, and its joints.
pub(crate) const LINKS: usize = 1_000;
