//! What an interactive program needs: to touch a model's scene, and to run many copies in step.

mod cloud;
mod touch;

pub use cloud::Cloud;
