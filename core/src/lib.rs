//! Mechanical systems from their Lagrangians: derived at compile time, integrated on SIMD lanes.
