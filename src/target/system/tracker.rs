//! What a CPU tells of its work: time, the memory that it uses, and its calls.
//!
//! Even a plain run must notice when it leaves the program, and must show the calls that led to a fault. That costs a
//! mark for each cell of memory, and a frame for each call. All else is done for a [`Watch`] or a [`Probe`]. The
//! methods take `WATCHED` at compile time, so a loop without it pays nothing for those.
//!
//! A *cell* is one unit of memory, numbered from 0. A *depth* is a place on the stack, and is larger for a later push.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::FixedState;
use tiny_sort::stable::sort_by_key;

use super::probe::{Probe, Use};
use super::watch::{Frame, NO_CELL, Watch};
use super::{World, mark};

/// Calls that never return would otherwise fill memory on a machine with a large stack, or with none.
const MOST_FRAMES: usize = 1 << 16;
/// How many polls after one that is looked at are compared with it, since a loop may hold several.
const POLLS_COMPARED: u64 = 16;
const LONGEST_GAP_BETWEEN_LOOKS: u64 = 1 << 14;

/// What a CPU is to do at a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// Run the instruction there, and then call [`Tracker::finish`].
    Run,
    /// Run the system's own routine, which costs nothing.
    Trap,
    /// Return as the machine's routines do, at no cost.
    Stub,
    /// Give [`Stop::Reached`](super::Stop::Reached).
    Stop,
    /// Give [`Fault::RunsOff`](super::Fault::RunsOff).
    Unset,
}

pub struct Tracker {
    pub cycles: u64,
    pub instructions: u64,
    marks: Box<[u8]>,
    /// The cells of the ROM areas, in order.
    rom: Arc<[Range<u32>]>,
    /// No cell from this one on is among them, which is all that most writes need to know.
    rom_end: u32,
    trail: Trail,
    /// It has all its room from the start, so that a CPU's loop holds no call to the allocator.
    frames: Vec<Frame>,
    /// The cells that have [`mark::DIRTY`].
    dirty: Vec<u32>,
    watch: Option<Box<Watch>>,
    pub probe: Probe,
}

/// What a tracker remembers of the way that the CPU has come.
#[derive(Clone, Copy)]
struct Trail {
    /// The last instruction that was part of the program, or else [`NO_CELL`]. Every instruction stores it.
    last_in_program: u32,
    /// The last instruction that was not, with the count of instructions before it.
    last_outside: Option<(u32, u64)>,
    /// The last routine that the system has started by itself.
    vector: Option<u32>,
    /// The last arrival that is over as far as the probe goes, though its instruction may not have run.
    passed: Option<u64>,
    /// An instruction that repeats, and the count at which it starts its next round.
    repeat: Option<(u32, u64)>,
    /// How many stubs and routines of the system have run with no cycle between them, and at which cycle.
    free_calls: (u32, u64),
    vain_polls: u64,
    /// The number of a poll, and a digest of the machine's state at it.
    last_look: (u64, u64),
}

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

/// A copy has no watch and no probe.
impl Clone for Tracker {
    fn clone(&self) -> Self {
        let marks = self.marks.iter().map(|marks| marks & !mark::DIRTY).collect();
        let mut frames = Vec::with_capacity(MOST_FRAMES);
        frames.extend_from_slice(&self.frames);
        let rom = self.rom.clone();
        Self { marks, frames, rom, dirty: Vec::new(), watch: None, probe: Probe::default(), ..*self }
    }
}

impl Tracker {
    pub fn new(cell_count: usize) -> Self {
        Self {
            cycles: 0,
            instructions: 0,
            marks: vec![0; cell_count].into(),
            rom: Arc::default(),
            rom_end: 0,
            trail: Trail {
                last_in_program: NO_CELL,
                last_outside: None,
                vector: None,
                passed: None,
                repeat: None,
                free_calls: (0, 0),
                vain_polls: 0,
                last_look: (0, 0),
            },
            frames: Vec::with_capacity(MOST_FRAMES),
            dirty: Vec::new(),
            watch: None,
            probe: Probe::default(),
        }
    }

    pub fn cell_count(&self) -> u32 {
        self.marks.len() as u32
    }

    #[inline]
    pub fn marks(&self, cell: u32) -> u8 {
        self.marks[cell as usize]
    }

    pub fn add_marks(&mut self, cells: impl IntoIterator<Item = u32>, marks: u8) {
        cells.into_iter().for_each(|cell| self.marks[cell as usize] |= marks);
    }

    pub fn remove_marks(&mut self, cells: impl IntoIterator<Item = u32>, marks: u8) {
        cells.into_iter().for_each(|cell| self.marks[cell as usize] &= !marks);
    }

    /// Makes these cells ROM. No two ranges overlap.
    pub fn protect(&mut self, mut cells: Vec<Range<u32>>) {
        sort_by_key(&mut cells, |cells| cells.start);
        self.rom_end = cells.last().map_or(0, |last| last.end);
        self.rom = cells.into();
    }

    fn is_rom(&self, cell: u32) -> bool {
        self.rom.get(self.rom.partition_point(|cells| cells.end <= cell)).is_some_and(|cells| cells.contains(&cell))
    }

    /// Whether the CPU is to run its loop with `WATCHED`.
    pub fn is_watched(&self) -> bool {
        // In a browser every run has one of the two. To say so leaves the other loops out of the download.
        cfg!(target_family = "wasm") || self.watch.is_some() || self.probe.is_attached
    }

    pub fn set_watch(&mut self, watch: Option<Box<Watch>>) -> Option<Box<Watch>> {
        std::mem::replace(&mut self.watch, watch)
    }

    pub fn watch(&self) -> Option<&Watch> {
        self.watch.as_deref()
    }

    pub fn watch_mut(&mut self) -> Option<&mut Watch> {
        self.watch.as_deref_mut()
    }

    #[inline(always)]
    fn watch_if<const WATCHED: bool>(&mut self) -> Option<&mut Watch> {
        if WATCHED { self.watch.as_deref_mut() } else { None }
    }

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

    /// The instruction reads data. Fetching an instruction or its operands is no such read.
    #[inline(always)]
    pub fn read<const WATCHED: bool>(&mut self, cell: u32) {
        self.read_set::<WATCHED>(cell);
        if WATCHED
            && self.marks[cell as usize] & mark::SET == 0
            && !self.is_rom(cell)
            && let Some(watch) = &mut self.watch
        {
            watch.read_unset(cell, &self.frames);
        }
    }

    /// The same for memory that counts as set, whatever its marks.
    #[inline(always)]
    pub fn read_set<const WATCHED: bool>(&mut self, cell: u32) {
        if WATCHED && self.probe.guarded.contains(&cell) {
            self.probe.touch(cell, Use::Read);
        }
    }

    /// Before an instruction or a device writes. If this says no, the cell is ROM, and must stay as it is.
    #[inline(always)]
    pub fn admits_write(&mut self, cell: u32) -> bool {
        cell >= self.rom_end || self.admits_write_below_rom_end(cell)
    }

    #[cold]
    #[inline(never)]
    fn admits_write_below_rom_end(&mut self, cell: u32) -> bool {
        let is_rom = self.is_rom(cell);
        if is_rom && let Some(watch) = &mut self.watch {
            watch.write_rom(cell, &self.frames);
        }
        !is_rom
    }

    /// The instruction or a device writes.
    #[inline(always)]
    pub fn write<const WATCHED: bool>(&mut self, cell: u32) {
        let marks = &mut self.marks[cell as usize];
        *marks |= mark::SET;
        if WATCHED {
            let is_traced = self.watch.as_ref().is_some_and(|watch| watch.writes.is_some());
            if *marks & mark::DIRTY == 0 || is_traced || self.probe.guarded.contains(&cell) {
                self.record_write(cell);
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn record_write(&mut self, cell: u32) {
        if self.is_watched() && self.marks[cell as usize] & mark::DIRTY == 0 {
            self.marks[cell as usize] |= mark::DIRTY;
            self.dirty.push(cell);
        }
        if let Some(writes) = self.watch.as_mut().and_then(|watch| watch.writes.as_mut()) {
            writes.push(cell);
        }
        self.probe.touch(cell, Use::Write);
    }

    /// The same for a write from outside the CPU's loop, such as a device's or a test's.
    pub fn poke(&mut self, cell: u32) {
        self.write::<true>(cell);
    }

    /// In place of [`Self::write`], for each cell that a push or a call stores. `depth` is that after the whole push.
    #[inline(always)]
    pub fn push<const WATCHED: bool>(&mut self, cell: u32, depth: u32) {
        if WATCHED && let Some(watch) = &mut self.watch {
            watch.push(depth);
            if self.marks[cell as usize] & mark::CODE != 0 {
                watch.overflow_stack(Some(cell), &self.frames);
            }
        }
        self.write::<WATCHED>(cell);
    }

    /// A stack that lies outside memory has grown to `size` bytes.
    #[inline(always)]
    pub fn grow_stack<const WATCHED: bool>(&mut self, size: u32) {
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.reach_depth(size);
        }
    }

    /// The instruction pushes on a stack of calls that lies outside memory. `depth` is that after the push.
    #[inline(always)]
    pub fn push_outside<const WATCHED: bool>(&mut self, depth: u32) {
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.push(depth);
        }
    }

    /// A stack that lies outside memory has wrapped round, upward or downward.
    #[inline(always)]
    pub fn wrap_stack<const WATCHED: bool>(&mut self, is_upward: bool) {
        if WATCHED && let Some(watch) = &mut self.watch {
            if is_upward { watch.overflow_stack(None, &self.frames) } else { watch.underflow_stack(&self.frames) }
        }
    }

    /// The program has loaded its stack pointer. Outside any call, or far from the old one, that makes a new stack.
    #[inline(always)]
    pub fn move_stack<const WATCHED: bool>(&mut self, depth: u32) {
        if WATCHED && let Some(watch) = &mut self.watch {
            watch.move_stack(depth, self.frames.is_empty());
        }
    }

    /// The instruction is conditional, and has jumped or skipped, or has not.
    #[inline(always)]
    pub fn branch<const WATCHED: bool>(&mut self, is_taken: bool) {
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.branch(is_taken);
        }
    }

    /// A call or an interrupt has pushed its return address, which has made the stack so deep.
    #[inline(always)]
    pub fn call<const WATCHED: bool>(&mut self, routine: u32, depth: u32) {
        // A routine may have dropped its return address, or the program may have moved its stack.
        self.drop_frames::<WATCHED>(depth);
        self.open_frame::<WATCHED>(routine, depth);
    }

    /// A return goes to the cell `target`. `depth` is that before it pops.
    #[inline(always)]
    pub fn ret<const WATCHED: bool>(&mut self, target: Option<u32>, depth: u32) {
        if WATCHED
            && self.frames.last().is_some_and(|frame| frame.depth < depth)
            && !target.is_some_and(|cell| may_be_code(self.marks[cell as usize]))
            && let Some(watch) = &mut self.watch
        {
            watch.return_to_pushed(depth, &self.frames);
        }
        self.drop_frames::<WATCHED>(depth);
    }

    /// A computed jump, with the stack so deep. That is how a routine returns once it has popped its address.
    #[inline(always)]
    pub fn jump<const WATCHED: bool>(&mut self, depth: u32) {
        self.drop_frames::<WATCHED>(depth.saturating_add(1));
    }

    /// A call on a machine that keeps the return address in a register.
    #[inline(always)]
    pub fn call_with_link<const WATCHED: bool>(&mut self, routine: u32, return_to: u32) {
        // With no stack, a second call from one place means that the first will never return.
        const FRAMES_SEARCHED: usize = 16;
        let mut latest = self.frames.iter().enumerate().rev().take(FRAMES_SEARCHED);
        if let Some((index, _)) = latest.find(|(_, frame)| frame.depth == return_to) {
            self.close_frames::<WATCHED>(index);
        }
        self.open_frame::<WATCHED>(routine, return_to);
    }

    /// A computed jump on such a machine. It is a return if it goes to one of the `places` words after the last call.
    #[inline(always)]
    pub fn jump_with_link<const WATCHED: bool>(&mut self, target: u32, places: u32) {
        if self.frames.last().is_some_and(|frame| target.wrapping_sub(frame.depth) < places) {
            self.close_frames::<WATCHED>(self.frames.len() - 1);
        }
    }

    #[inline(always)]
    fn open_frame<const WATCHED: bool>(&mut self, routine: u32, depth: u32) {
        let frame = Frame { caller: self.last_in_program().unwrap_or(routine), routine, depth };
        if self.frames.len() == self.frames.capacity() {
            return;
        }
        self.frames.push(frame);
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.enter(routine);
        }
    }

    /// Those at `depth` or deeper.
    #[inline(always)]
    fn drop_frames<const WATCHED: bool>(&mut self, depth: u32) {
        while self.frames.last().is_some_and(|frame| frame.depth >= depth) {
            self.close_frames::<WATCHED>(self.frames.len() - 1);
        }
    }

    #[inline(always)]
    fn close_frames<const WATCHED: bool>(&mut self, kept: usize) {
        let closed = self.frames.len() - kept;
        self.frames.truncate(kept);
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.leave(closed);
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

    /// A routine of the system is gone, since the program has written code over it.
    pub fn hand_over(&mut self, cell: u32) {
        self.poke(cell);
        self.marks[cell as usize] &= !mark::TRAP;
    }

    /// Every call is over.
    pub fn forget_calls(&mut self) {
        self.close_frames::<true>(0);
    }

    /// The system starts a routine that has no caller and never returns, as Uxn's vectors do.
    pub fn start_vector(&mut self, routine: u32) {
        self.forget_calls();
        self.trail.vector = Some(routine);
        if let Some(watch) = self.watch_mut() {
            // The vector before this one has a node in the tree of calls, but no frame.
            watch.leave(1);
            watch.enter(routine);
        }
    }

    pub fn vector(&self) -> Option<u32> {
        self.trail.vector
    }

    /// The outermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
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

    /// The program has asked for a key, and has found none. Says whether it is only waiting: whether nothing has
    /// changed since an earlier poll. `state` is the registers and the memory. Hashing those is slow, so ever fewer polls
    /// are looked at.
    pub fn poll_in_vain(&mut self, world: &dyn World, state: impl Hash) -> bool {
        self.trail.vain_polls += 1;
        let (looked_at, earlier) = self.trail.last_look;
        let is_compared = looked_at > 0 && self.trail.vain_polls - looked_at <= POLLS_COMPARED;
        let is_due = self.trail.vain_polls - looked_at > looked_at.min(LONGEST_GAP_BETWEEN_LOOKS);
        if !is_compared && !is_due {
            return false;
        }
        let state = FixedState::default().hash_one((state, world.effects()));
        if is_due && (!is_compared || self.trail.vain_polls <= 2) {
            self.trail.last_look = (self.trail.vain_polls, state);
        }
        is_compared && state == earlier
    }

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

    /// The cells that a watched run has written since [`Self::clean`].
    pub fn dirty(&self) -> &[u32] {
        &self.dirty
    }

    pub fn clean(&mut self) {
        for cell in self.dirty.drain(..) {
            self.marks[cell as usize] &= !mark::DIRTY;
        }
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

/// Whatever the program has written outside itself may be code too.
fn may_be_code(marks: u8) -> bool {
    let is_written_outside = marks & (mark::SET | mark::PROGRAM) == mark::SET;
    marks & (mark::CODE | mark::TRAP | mark::STUB | mark::STOP) != 0 || is_written_outside
}
