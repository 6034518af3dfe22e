//! A system's state at one time, to go back to.

use std::any::Any;

use super::{Checkpoint, System};

/// The registers and the devices, in a form that only their system knows.
pub struct Saved {
    state: Box<dyn Any + Send + Sync>,
    /// About how much memory it keeps in use.
    pub bytes: usize,
}

impl Saved {
    /// `held` is the number of bytes that `state` points to, such as a screen's pixels.
    pub fn new<T: Any + Send + Sync>(state: T, held: usize) -> Self {
        Self { state: Box::new(state), bytes: size_of::<T>() + held }
    }

    pub fn get<T: Any>(&self) -> &T {
        self.state.downcast_ref().expect("a system gets back what it has saved")
    }
}

/// A system from which many runs start, each in a watched duplicate.
pub struct Origin<'a> {
    pub system: &'a dyn System,
    saved: Saved,
    checkpoint: Checkpoint,
}

impl<'a> Origin<'a> {
    pub fn new(system: &'a dyn System) -> Self {
        Self { system, saved: system.save(), checkpoint: system.tracker().save() }
    }

    /// Takes time in step with what the duplicate has written, whatever the size of its memory.
    pub fn rewind(&self, duplicate: &mut dyn System) {
        for index in 0..duplicate.tracker().dirty().len() {
            let cell = duplicate.tracker().dirty()[index];
            duplicate.poke(cell, self.system.peek(cell));
            duplicate.tracker_mut().restore_marks(cell, self.system.tracker().marks(cell));
        }
        duplicate.restore(&self.saved);
        let tracker = duplicate.tracker_mut();
        tracker.clean();
        tracker.restore(&self.checkpoint);
    }
}
