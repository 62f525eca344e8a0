//! Programs as users write them, against the public interface alone.
//!
//! They stand for programs that are not ours to change. If a change to the library breaks one, mend
//! the library and leave the program as it is.

mod hoop;
mod landing;
mod linkage;
mod snapshot;
mod storey;
mod study;
mod tutorial;
