//! A command line, plots and a live viewer for any leastaction model.
