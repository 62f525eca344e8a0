//! What the tapes of a model show of how its inputs are used. A hand-written system shows nothing.

mod influence;
mod radians;
mod reads;
