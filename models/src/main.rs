//! The `leastaction` program.

fn main() {}
