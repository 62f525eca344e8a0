//! A catalogue of leastaction models, and the leastaction program.
