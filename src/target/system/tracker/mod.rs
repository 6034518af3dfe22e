//! What a CPU tells of its work: time, the memory that it uses, and its calls.
//!
//! Even a plain run must notice when it leaves the program, and must show the calls that led to a fault. That costs a
//! mark for each cell of memory, and a frame for each call. All else is done for a [`Watch`] or a [`Probe`]. The
//! methods take `WATCHED` at compile time, so a loop without it pays nothing for those.
//!
//! A *cell* is one unit of memory, numbered from 0. A *depth* is a place on the stack, and is larger for a later push.

mod arrivals;
mod calls;
mod checkpoint;
mod memory;
mod polls;

use std::ops::Range;
use std::sync::Arc;

pub use self::arrivals::Arrival;
pub use self::checkpoint::Checkpoint;
use super::mark;
use super::probe::Probe;
use super::watch::{Frame, NO_CELL, Watch};

/// Calls that never return would otherwise fill memory on a machine with a large stack, or with none.
const MOST_FRAMES: usize = 1 << 16;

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
}
