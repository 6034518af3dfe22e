//! Going back to an earlier state.

use super::{Tracker, Trail};
use crate::target::system::mark;
use crate::target::system::watch::Frame;

/// A tracker's state at one time, without the marks.
pub struct Checkpoint {
    cycles: u64,
    pub instructions: u64,
    trail: Trail,
    pub frames: Vec<Frame>,
}

impl Checkpoint {
    /// The first arrival at which a run from here can stop.
    pub fn next_arrival(&self) -> u64 {
        self.instructions + u64::from(self.trail.passed == Some(self.instructions))
    }
}

impl Tracker {
    pub fn save(&self) -> Checkpoint {
        Checkpoint {
            cycles: self.cycles,
            instructions: self.instructions,
            trail: self.trail,
            frames: self.frames.clone(),
        }
    }

    /// The watch and the probe stay.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        self.cycles = checkpoint.cycles;
        self.instructions = checkpoint.instructions;
        self.trail = checkpoint.trail;
        self.frames.clone_from(&checkpoint.frames);
        if let Some(watch) = &mut self.watch {
            watch.start_again();
        }
    }

    /// Gives a cell the marks that it had earlier, as far as a run can change them.
    pub fn restore_marks(&mut self, cell: u32, earlier: u8) {
        let marks = &mut self.marks[cell as usize];
        *marks = *marks & !mark::CHANGING | earlier & mark::CHANGING;
    }
}
