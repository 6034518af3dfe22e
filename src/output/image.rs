//! The format `image`: a whole ROM in one file.

use std::ops::Range;

use tiny_sort::stable::sort_by_key;

use crate::object::{Address, Unit};
use crate::program::{Program, Segment, common_addresses};

/// The program's ROM areas, end to end. Without any, memory from the lowest address that it stores to the highest.
pub fn image(program: Program) -> Vec<u8> {
    let unit = program.unit;
    let parts = if program.rom.is_empty() { Vec::from_iter(stored_addresses(&program)) } else { program.rom };
    let zeroed = program.zeroed.iter().map(|range| Segment::new(range.start, vec![0; length_of(range, unit)]));
    let mut segments = Vec::from_iter(zeroed.chain(program.segments).filter(|segment| !segment.bytes.is_empty()));
    sort_by_key(&mut segments, |segment| segment.address);

    let units = parts.iter().map(|part| part.end.above(part.start) as usize).sum();
    let mut image = unit.bytes_of(program.filler).repeat(units);
    let mut rest = image.as_mut_slice();
    for part in &parts {
        let bytes;
        (bytes, rest) = rest.split_at_mut(length_of(part, unit));
        // The link has refused segments that overlap, so their ends are in order too.
        let from_start = &segments[segments.partition_point(|segment| segment.addresses(unit).end <= part.start)..];
        for segment in from_start.iter().take_while(|segment| segment.address < part.end) {
            let shared = common_addresses(part, &segment.addresses(unit));
            let stored = segment.bytes_at(&shared, unit);
            bytes[length_of(&(part.start..shared.start), unit)..][..stored.len()].copy_from_slice(stored);
        }
    }
    image
}

/// The way back, for an image of these ROM areas. An error says why the file is none.
pub fn segments_of_image(mut file: &[u8], rom: &[Range<Address>], unit: Unit) -> Result<Vec<Segment>, String> {
    let length: usize = rom.iter().map(|area| length_of(area, unit)).sum();
    if file.len() != length {
        return Err(format!("it has {} bytes, and the ROM areas have {length}", file.len()));
    }
    let segments = rom.iter().map(|area| {
        let bytes;
        (bytes, file) = file.split_at(length_of(area, unit));
        Segment::new(area.start, bytes.to_vec())
    });
    Ok(segments.collect())
}

fn stored_addresses(program: &Program) -> Option<Range<Address>> {
    let stored = program.segments.iter().map(|segment| segment.addresses(program.unit)).filter(|part| !part.is_empty());
    stored.reduce(|all, part| all.start.min(part.start)..all.end.max(part.end))
}

/// In bytes.
fn length_of(addresses: &Range<Address>, unit: Unit) -> usize {
    addresses.end.above(addresses.start) as usize * unit.bytes()
}
