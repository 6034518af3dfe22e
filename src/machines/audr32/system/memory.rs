//! The memory map. The ROM lies a gigabyte up, so its cells are numbered on from the RAM's.

use std::ops::Range;

use crate::machines::audr32::BOOT_ROM;
use crate::target::system::{Tracker, mark};

pub const FRAME_BUFFER: Range<u32> = 0x300..0x12_c300;
pub const TEXT_SCREEN: Range<u32> = 0x12_c400..0x12_e020;
/// 2 MiB for the stack, and 16 for programs.
const RAM: Range<u32> = 0x13_0000..0x133_0000;
pub const STACK_TOP: u32 = 0x32_fffb;
const ROM_BYTES: u32 = 0x1_0000;
pub const SECTOR_BUFFER: u32 = BOOT_ROM + ROM_BYTES;
pub const SECTOR_BYTES: u32 = 512;

const ROM_CELLS: Range<u32> = RAM.end..RAM.end + ROM_BYTES;
const CELLS: u32 = ROM_CELLS.end + SECTOR_BYTES;

#[inline]
pub fn cell_of(address: u32) -> Option<u32> {
    if (BOOT_ROM..SECTOR_BUFFER + SECTOR_BYTES).contains(&address) {
        return Some(address - BOOT_ROM + ROM_CELLS.start);
    }
    [RAM, FRAME_BUFFER, TEXT_SCREEN].iter().any(|range| range.contains(&address)).then_some(address)
}

pub fn address_of(cell: u32) -> u32 {
    if cell < ROM_CELLS.start { cell } else { cell - ROM_CELLS.start + BOOT_ROM }
}

#[derive(Clone)]
pub struct Memory {
    pub bytes: Box<[u8]>,
    pub tracker: Tracker,
    /// An instruction has written to the screen.
    pub has_drawn: bool,
}

impl Memory {
    pub fn new() -> Self {
        let mut tracker = Tracker::new(CELLS as usize);
        for cells in [FRAME_BUFFER, TEXT_SCREEN, ROM_CELLS.end..CELLS] {
            tracker.add_marks(cells, mark::SET);
        }
        Self { bytes: vec![0; CELLS as usize].into(), tracker, has_drawn: false }
    }

    /// With no check. Where there is no memory, every bit is set.
    #[inline]
    pub fn peek(&self, address: u32) -> u8 {
        cell_of(address).map_or(0xff, |cell| self.bytes[cell as usize])
    }

    pub fn bytes_from(&self, start: u32) -> impl Iterator<Item = u8> {
        (0..=u32::MAX).map(move |offset| self.peek(start.wrapping_add(offset)))
    }

    /// `size` bytes, the high one first.
    #[inline]
    pub fn read<const WATCHED: bool>(&mut self, address: u32, size: u32) -> u32 {
        let mut value = 0;
        for address in (0..size).map(|offset| address.wrapping_add(offset)) {
            if WATCHED && let Some(cell) = cell_of(address) {
                self.tracker.read::<WATCHED>(cell);
            }
            value = value << 8 | u32::from(self.peek(address));
        }
        value
    }

    #[inline]
    pub fn write<const WATCHED: bool>(&mut self, address: u32, size: u32, value: u32) {
        self.has_drawn |= (FRAME_BUFFER.start..TEXT_SCREEN.end).contains(&address);
        self.store(address, &value.to_be_bytes()[4 - size as usize..], Tracker::write::<WATCHED>);
    }

    /// Stores a word of the stack, which is then `depth` deep.
    #[inline]
    pub fn write_pushed<const WATCHED: bool>(&mut self, address: u32, value: u32, depth: u32) {
        self.store(address, &value.to_be_bytes(), |tracker, cell| tracker.push::<WATCHED>(cell, depth));
    }

    /// As a device does.
    pub fn poke_all(&mut self, address: u32, bytes: &[u8]) {
        self.store(address, bytes, Tracker::poke);
    }

    #[inline]
    fn store(&mut self, address: u32, bytes: &[u8], note: impl Fn(&mut Tracker, u32)) {
        for (offset, &byte) in (0..).zip(bytes) {
            if let Some(cell) = cell_of(address.wrapping_add(offset))
                && self.tracker.admits_write(cell)
                && !ROM_CELLS.contains(&cell)
            {
                note(&mut self.tracker, cell);
                self.bytes[cell as usize] = byte;
            }
        }
    }
}
