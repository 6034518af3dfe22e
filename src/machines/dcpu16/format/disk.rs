//! The floppy disk that holds a program's overlays.
//!
//! Sector 0 has the mark, the number of overlays, the window's address and size, the checksum, and then the first
//! sector and the length of each overlay. Each overlay starts a sector.

use std::ops::Range;

use crate::machines::dcpu16::isa::words_in;

/// The first words of an overlay disk: `OVL1`.
pub const MARK: [u16; 2] = [0x4f56, 0x4c31];
pub const SECTOR_WORDS: u64 = 512;
pub const SECTOR_BYTES: usize = 2 * SECTOR_WORDS as usize;
pub const SECTORS: u64 = 1440;

/// Where an overlay lies on the disk.
pub struct OnDisk {
    pub sector: u64,
    /// In words.
    pub length: u64,
}

/// `contents` are the bytes of each of `overlays`.
pub fn encode(window: Range<u64>, overlays: &[OnDisk], contents: &[Vec<u8>], checksum: u16) -> Vec<u8> {
    let offset = |sector: u64| sector as usize * SECTOR_BYTES;
    let mut header = MARK.to_vec();
    header.extend([overlays.len() as u16, window.start as u16, (window.end - window.start) as u16, checksum]);
    header.extend(overlays.iter().flat_map(|overlay| [overlay.sector as u16, overlay.length as u16]));
    let mut disk: Vec<u8> = header.into_iter().flat_map(u16::to_be_bytes).collect();
    for (overlay, content) in overlays.iter().zip(contents) {
        disk.resize(offset(overlay.sector), 0);
        disk.extend(content);
    }
    disk.resize(offset(SECTORS), 0);
    disk
}

/// By this the pager tells its own disk from that of another build.
pub fn checksum(contents: &[Vec<u8>]) -> u16 {
    let words = contents.iter().flat_map(|content| words_in(content));
    words.fold(0, |sum, word| sum.wrapping_mul(31).wrapping_add(word))
}
