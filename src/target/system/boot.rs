//! What a system is started with.

use std::ops::Range;

use tiny_sort::stable::sort_by_key;

use crate::object::Address;
use crate::program::Program;

pub struct Boot<'a> {
    pub program: &'a Program,
    /// One of [`Equip::systems`](super::Equip::systems), if the user has chosen.
    pub system: Option<&'static str>,
    /// From `--entry`, or else the program's own.
    pub entry: Option<Address>,
    pub arguments: &'a [Vec<u8>],
    /// Somebody counts or shows frames, so a screen vector is to run.
    pub has_frames: bool,
}

impl Boot<'_> {
    /// Where the run starts. Without an entry, that is the system's `reset` if the program has bytes there, and
    /// otherwise the program's first byte.
    pub fn start(&self, reset: Address) -> Address {
        let covered = self.extents().any(|extent| extent.contains(&reset)).then_some(reset);
        self.entry.or(covered).unwrap_or_else(|| self.program.entry_or_start())
    }

    /// The longest stretch of `memory` in which the program has nothing, and which is no ROM.
    pub fn largest_gap(&self, memory: Range<Address>) -> Range<Address> {
        let taken = self.extents().chain(self.program.reserved.iter().chain(&self.program.rom).cloned());
        let mut extents = Vec::from_iter(taken.filter(|extent| !extent.is_empty() && extent.start < memory.end));
        sort_by_key(&mut extents, |extent| extent.start);
        let mut largest = memory.start..memory.start;
        let mut free_from = memory.start;
        for extent in extents.into_iter().chain(std::iter::once(memory.end..memory.end)) {
            if extent.start.0 - free_from.0 >= largest.end.0 - largest.start.0 {
                largest = free_from..extent.start;
            }
            free_from = free_from.max(extent.end);
        }
        largest
    }

    fn extents(&self) -> impl Iterator<Item = Range<Address>> {
        let segments = self.program.segments.iter().map(|segment| segment.addresses(self.program.unit));
        segments.chain(self.program.zeroed.iter().cloned())
    }
}
