//! The ROM areas of a running program.

use std::ops::Range;

use crate::object::Address;
use crate::target::system::{System, mark};

/// Fills the parts of `rom` that nothing has loaded, as an image would, and makes all of it read-only.
pub fn install(rom: &[Range<Address>], filler: u16, system: &mut dyn System) {
    let mut read_only = Vec::new();
    for area in rom {
        for cell in cells_of(area, system) {
            if filler != 0 && system.tracker().marks(cell) == 0 {
                system.poke(cell, filler);
                // To run into filler is still to run off the program.
                system.tracker_mut().remove_marks([cell], mark::SET);
            }
            match read_only.last_mut() {
                Some(Range { end, .. }) if *end == cell => *end += 1,
                _ => read_only.push(cell..cell + 1),
            }
        }
    }
    system.tracker_mut().protect(read_only);
}

/// A bank that the system cannot map has none.
fn cells_of(area: &Range<Address>, system: &dyn System) -> Vec<u32> {
    let cell_count = system.tracker().cell_count();
    let size = area.end.above(area.start);
    // An area may be far larger than the memory that the system has.
    if size > cell_count.into() {
        return (0..cell_count).filter(|&cell| area.contains(&system.address_of(cell))).collect();
    }
    if area.start > system.address_of(cell_count - 1) {
        return Vec::new();
    }
    (0..size).filter_map(|offset| system.cell_of(area.start + offset)).collect()
}
