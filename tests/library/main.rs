//! Tests of the Rust interface, in one program so that they link once.
