//! Programs as users write them, against the public interface alone.
//!
//! They stand for programs that are not ours to change. If a change to the library breaks one, mend
//! the library and leave the program as it is.

mod linkage;
mod snapshot;
mod study;
mod tutorial;
