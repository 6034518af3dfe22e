//! What a CPU tells of its work: time, the memory that it uses, and its calls.
//!
//! Even a plain run must notice when it leaves the program, and must show the calls that led to a fault. That costs a
//! mark for each cell of memory, and a frame for each call. All else is done by a [`Watch`]. The methods take `WATCHED`
//! at compile time, so a loop without it pays nothing for one.
//!
//! A *cell* is one unit of memory, numbered from 0. A *depth* is a place on the stack, and is larger for a later push.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::FixedState;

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
    /// The last instruction that was part of the program, or else [`NO_CELL`]. Every instruction stores it.
    last_in_program: u32,
    /// The last instruction that was not, with the count of instructions before it.
    last_outside: Option<(u32, u64)>,
    /// It has all its room from the start, so that a CPU's loop holds no call to the allocator.
    frames: Vec<Frame>,
    /// How many stubs and routines of the system have run with no cycle between them, and at which cycle.
    free_calls: (u32, u64),
    vain_polls: u64,
    /// The number of a poll, and a digest of the machine's state at it.
    last_look: (u64, u64),
    watch: Option<Box<Watch>>,
}

/// A copy is not watched.
impl Clone for Tracker {
    fn clone(&self) -> Self {
        let marks = self.marks.iter().map(|marks| marks & !mark::DIRTY).collect();
        let mut frames = Vec::with_capacity(MOST_FRAMES);
        frames.extend_from_slice(&self.frames);
        Self { marks, frames, rom: self.rom.clone(), watch: None, ..*self }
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
            last_in_program: NO_CELL,
            last_outside: None,
            frames: Vec::with_capacity(MOST_FRAMES),
            free_calls: (0, 0),
            vain_polls: 0,
            last_look: (0, 0),
            watch: None,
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
        cells.sort_by_key(|cells| cells.start);
        self.rom_end = cells.last().map_or(0, |last| last.end);
        self.rom = cells.into();
    }

    fn is_rom(&self, cell: u32) -> bool {
        self.rom.get(self.rom.partition_point(|cells| cells.end <= cell)).is_some_and(|cells| cells.contains(&cell))
    }

    pub fn is_watched(&self) -> bool {
        self.watch.is_some()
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
        if self.marks[cell as usize] & (mark::PROGRAM | of_note) == mark::PROGRAM {
            self.last_in_program = cell;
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

    /// The cell is no plain code of the program.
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
            self.last_in_program = cell;
        } else {
            self.last_outside = Some((cell, self.instructions));
        }
    }

    /// What [`Self::arrive`] would give.
    pub fn arrival_at(&self, cell: u32) -> Arrival {
        match self.marks[cell as usize] {
            marks if marks & mark::STOP != 0 => Arrival::Stop,
            marks if marks & mark::STUB != 0 => Arrival::Stub,
            marks if marks & mark::TRAP != 0 => Arrival::Trap,
            marks if marks & (mark::SET | mark::PROGRAM) != 0 => Arrival::Run,
            _ => Arrival::Unset,
        }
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
        if WATCHED
            && self.marks[cell as usize] & mark::SET == 0
            && !self.is_rom(cell)
            && let Some(watch) = &mut self.watch
        {
            watch.read_unset(cell, &self.frames);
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
        if WATCHED && let Some(watch) = &mut self.watch {
            watch.write(cell, *marks & mark::DIRTY == 0);
            *marks |= mark::DIRTY;
        }
        *marks |= mark::SET;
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
        let (length, at) = self.free_calls;
        let length = if at == self.cycles { length.saturating_add(1) } else { 1 };
        self.cycles += u64::from(length > LONGEST_FREE_CHAIN);
        self.free_calls = (length, self.cycles);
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
        if let Some(watch) = self.watch_mut() {
            // The vector before this one has a node in the tree of calls, but no frame.
            watch.leave(1);
            watch.enter(routine);
        }
    }

    /// The outermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The last instruction that was part of the program, and so may have source.
    #[inline]
    pub fn last_in_program(&self) -> Option<u32> {
        (self.last_in_program != NO_CELL).then_some(self.last_in_program)
    }

    /// The instruction under way, if it is no part of the program.
    pub fn current_outside(&self) -> Option<u32> {
        self.last_outside.filter(|&(_, before)| before == self.instructions).map(|(cell, _)| cell)
    }

    /// The program has asked for a key, and has found none. Says whether it is only waiting: whether nothing has
    /// changed since an earlier poll. `state` is the registers and the memory. Hashing those is slow, so ever fewer polls
    /// are looked at.
    pub fn poll_in_vain(&mut self, world: &dyn World, state: impl Hash) -> bool {
        self.vain_polls += 1;
        let (looked_at, earlier) = self.last_look;
        let is_compared = looked_at > 0 && self.vain_polls - looked_at <= POLLS_COMPARED;
        let is_due = self.vain_polls - looked_at > looked_at.min(LONGEST_GAP_BETWEEN_LOOKS);
        if !is_compared && !is_due {
            return false;
        }
        let state = FixedState::default().hash_one((state, world.effects()));
        if is_due && (!is_compared || self.vain_polls <= 2) {
            self.last_look = (self.vain_polls, state);
        }
        is_compared && state == earlier
    }

    /// Goes back to `earlier`, and has `restore` put back each cell that has been written since. The watch stays.
    pub fn rewind(&mut self, earlier: &Self, mut restore: impl FnMut(usize)) {
        let watch = self.watch.as_deref_mut().expect("only a watched run knows what it has written");
        for cell in watch.start_again() {
            self.marks[cell as usize] = earlier.marks[cell as usize] & !mark::DIRTY;
            restore(cell as usize);
        }
        self.cycles = earlier.cycles;
        self.instructions = earlier.instructions;
        self.last_in_program = earlier.last_in_program;
        self.last_outside = earlier.last_outside;
        self.frames.clone_from(&earlier.frames);
        self.free_calls = earlier.free_calls;
        self.vain_polls = earlier.vain_polls;
        self.last_look = earlier.last_look;
    }
}

/// Whatever the program has written outside itself may be code too.
fn may_be_code(marks: u8) -> bool {
    let is_written_outside = marks & (mark::SET | mark::PROGRAM) == mark::SET;
    marks & (mark::CODE | mark::TRAP | mark::STUB | mark::STOP) != 0 || is_written_outside
}
