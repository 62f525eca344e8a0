//! A command line, plots and a live viewer for any leastaction model.

mod error;
mod output;
mod plot;
