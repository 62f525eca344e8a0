//! The compiler from leastaction's model language to equations of motion.
