//! Taking back the end of a step.

use crate::{Error, Model, Stepper};

impl<M: Model> Stepper<M> {
    /// Goes back to a time within the step that [`step`](Self::step) took last.
    ///
    /// A program that shows interpolated states is behind its stepper. It calls this before it
    /// changes the state or a parameter, so that the change acts at the time on show.
    #[doc(hidden)]
    pub fn rewind(&mut self, time: f64) -> Result<(), Error> {
        let point = self.manual.point_at(time)?;
        if point.time == self.time() {
            return Ok(());
        }
        let ahead = std::mem::replace(&mut self.manual.engine.step.time, time);
        let rewound = self.manual.replace(|model| model.start_from(&point.variables()));
        rewound.inspect_err(|_| self.manual.engine.step.time = ahead)?;
        self.manual.engine.field.histories[0].cut_at(time);
        Ok(())
    }
}
