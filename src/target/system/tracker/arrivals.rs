//! The start and the end of each instruction: whether it may run, and what it costs.

use super::Tracker;
use crate::target::system::mark;
use crate::target::system::watch::NO_CELL;

/// What a CPU is to do at a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// Run the instruction there, and then call [`Tracker::finish`].
    Run,
    /// Run the system's own routine, which costs nothing.
    Trap,
    /// Return as the machine's routines do, at no cost.
    Stub,
    /// Give [`Stop::Reached`](crate::target::system::Stop::Reached).
    Stop,
    /// Give [`Fault::RunsOff`](crate::target::system::Fault::RunsOff).
    Unset,
}

impl Tracker {
    /// Before each instruction that is not skipped.
    #[inline(always)]
    pub fn arrive<const WATCHED: bool>(&mut self, cell: u32) -> Arrival {
        let of_note = mark::TRAP | mark::STUB | mark::STOP | if WATCHED { mark::DATA } else { 0 };
        let is_alerted = WATCHED && self.instructions >= self.probe.alert_at;
        if !is_alerted && self.marks[cell as usize] & (mark::PROGRAM | of_note) == mark::PROGRAM {
            self.trail.last_in_program = cell;
        } else if let arrival @ (Arrival::Trap | Arrival::Stub | Arrival::Stop | Arrival::Unset) =
            self.arrive_elsewhere(cell)
        {
            return arrival;
        }
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.start(cell);
        }
        Arrival::Run
    }

    /// The cell is no plain code of the program, or the probe may want to stop.
    #[cold]
    #[inline(never)]
    fn arrive_elsewhere(&mut self, cell: u32) -> Arrival {
        let marks = self.marks[cell as usize];
        let arrival = self.arrival_at(cell);
        if arrival != Arrival::Run {
            return arrival;
        }
        self.note_place(cell);
        if marks & mark::DATA != 0
            && let Some(watch) = &mut self.watch
        {
            watch.reach_data(cell, &self.marks, &self.frames);
        }
        arrival
    }

    /// All that [`Self::arrive`] does for a plain run, at a cell that may run.
    #[inline(always)]
    pub fn note_place(&mut self, cell: u32) {
        if self.marks[cell as usize] & mark::PROGRAM != 0 {
            self.trail.last_in_program = cell;
        } else {
            self.trail.last_outside = Some((cell, self.instructions));
        }
    }

    /// What [`Self::arrive`] would give.
    pub fn arrival_at(&self, cell: u32) -> Arrival {
        match self.marks[cell as usize] {
            _ if self.is_end(cell) => Arrival::Stop,
            marks if marks & mark::STUB != 0 => Arrival::Stub,
            marks if marks & mark::TRAP != 0 => Arrival::Trap,
            marks if marks & (mark::SET | mark::PROGRAM) == 0 => Arrival::Unset,
            _ if self.trail.passed == Some(self.instructions) => Arrival::Run,
            marks if self.probe.stops(self.instructions, self.frames.len(), marks & mark::STOP != 0) => Arrival::Stop,
            _ => Arrival::Run,
        }
    }

    /// Whether a run is over at this cell, as a test's is where its routine returns to.
    pub fn is_end(&self, cell: u32) -> bool {
        self.marks[cell as usize] & mark::STOP != 0 && !self.probe.breaks.contains(&cell)
    }

    /// After each instruction that has run. `next` is the cell just after it, wherever the CPU goes from there.
    #[inline(always)]
    pub fn finish<const WATCHED: bool>(&mut self, cycles: u32, next: u32) {
        self.cycles += u64::from(cycles);
        self.instructions += 1;
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.finish(cycles, next);
        }
    }

    /// Only a watch needs to hear of each instruction's end. So a plain run may count many at once, at a cycle each.
    #[inline]
    pub fn finish_plain(&mut self, instructions: u64) {
        self.cycles += instructions;
        self.instructions += instructions;
    }

    /// The instruction is conditional, and has jumped or skipped, or has not.
    #[inline(always)]
    pub fn branch<const WATCHED: bool>(&mut self, is_taken: bool) {
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.branch(is_taken);
        }
    }

    /// A stub or a routine of the system has run. Those cost nothing, so a chain of them that has no end is charged for:
    /// that lets the limit on cycles stop it.
    pub fn count_free_call(&mut self) {
        const LONGEST_FREE_CHAIN: u32 = 1 << 16;
        let (length, at) = self.trail.free_calls;
        let length = if at == self.cycles { length.saturating_add(1) } else { 1 };
        self.cycles += u64::from(length > LONGEST_FREE_CHAIN);
        self.trail.free_calls = (length, self.cycles);
    }

    /// The last instruction that was part of the program, and so may have source.
    #[inline]
    pub fn last_in_program(&self) -> Option<u32> {
        (self.trail.last_in_program != NO_CELL).then_some(self.trail.last_in_program)
    }

    /// The instruction under way, if it is no part of the program.
    pub fn current_outside(&self) -> Option<u32> {
        self.trail.last_outside.filter(|&(_, before)| before == self.instructions).map(|(cell, _)| cell)
    }

    /// Has the probe stop at these cells, and at no others. One that is a stop for another reason stays just that.
    pub fn set_breaks(&mut self, cells: impl IntoIterator<Item = u32>) {
        let old = std::mem::take(&mut self.probe.breaks);
        self.remove_marks(old, mark::STOP);
        let new = Vec::from_iter(cells.into_iter().filter(|&cell| self.marks(cell) & mark::STOP == 0));
        self.probe.breaks.extend(&new);
        self.add_marks(new, mark::STOP);
    }

    /// The probe is not to stop before the next instruction: it has just done so, or that has begun once and must wait.
    pub fn pass(&mut self) {
        self.trail.passed = Some(self.instructions);
    }

    /// The instruction under way, at `cell`, is to run again, as one that copies a block does.
    #[inline(always)]
    pub fn repeat<const WATCHED: bool>(&mut self, cell: u32) {
        if WATCHED {
            self.trail.repeat = Some((cell, self.instructions + 1));
        }
    }

    /// Whether the instruction at `cell` is about to start a round other than its first.
    pub fn is_repeating(&self, cell: u32) -> bool {
        self.trail.repeat == Some((cell, self.instructions))
    }
}
