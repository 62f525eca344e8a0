//! The procedural macro behind leastaction::model!.
