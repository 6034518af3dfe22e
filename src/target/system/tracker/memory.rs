//! Reads and writes, and the cells that are ROM.

use std::ops::Range;

use tiny_sort::stable::sort_by_key;

use super::Tracker;
use crate::target::system::mark;
use crate::target::system::probe::Use;

impl Tracker {
    /// Makes these cells ROM. No two ranges overlap.
    pub fn protect(&mut self, mut cells: Vec<Range<u32>>) {
        sort_by_key(&mut cells, |cells| cells.start);
        self.rom_end = cells.last().map_or(0, |last| last.end);
        self.rom = cells.into();
    }

    fn is_rom(&self, cell: u32) -> bool {
        self.rom.get(self.rom.partition_point(|cells| cells.end <= cell)).is_some_and(|cells| cells.contains(&cell))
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

    /// A routine of the system is gone, since the program has written code over it.
    pub fn hand_over(&mut self, cell: u32) {
        self.poke(cell);
        self.marks[cell as usize] &= !mark::TRAP;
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
}
