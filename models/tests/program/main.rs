//! The `leastaction` program, run as a user runs it.

mod bad_input;
mod files;
mod inspect;
mod launch;
mod run;
mod scenario;
