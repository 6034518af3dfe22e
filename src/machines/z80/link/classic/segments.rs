//! The bytes that have been written, as the segments of a program.

use std::collections::BTreeMap;
use std::ops::Range;

use super::areas::Banking;
use crate::machines::z80::asm::classic::{Fill, Record, Run};
use crate::object::Address;
use crate::program::Segment;

/// With a `banking`, all is in the main bank, at the addresses which that gives. Without, the main bank has the pages
/// that are mapped at first, and each other page is a bank. The segment with the program's first byte comes first.
pub fn of(record: &Record, banking: Option<Banking>) -> Vec<Segment> {
    let mut banks: BTreeMap<Option<u16>, Vec<(u32, &Run)>> = BTreeMap::new();
    let placed = record.runs.iter().filter(|run| run.fill != Fill::Gap).map(|run| (place_of(run, banking), run));
    for ((bank, address), run) in placed.clone() {
        banks.entry(bank).or_default().push((address, run));
    }
    let mut segments = Vec::new();
    for (bank, runs) in banks {
        let name = bank.map_or(Vec::new(), |page| format!("page {page}").into_bytes());
        let extents = joined(runs.iter().map(|&(address, run)| address..address + run.bytes.len() as u32).collect());
        let first = segments.len();
        segments.extend(extents.iter().map(|extent| Segment {
            bank: name.clone(),
            address: Address(extent.start.into()),
            bytes: vec![0; extent.len()],
            is_paged_out: bank.is_some(),
        }));
        for (address, run) in runs {
            let index = extents.partition_point(|extent| extent.end <= address);
            let bytes = &mut segments[first + index].bytes[(address - extents[index].start) as usize..];
            bytes[..run.bytes.len()].copy_from_slice(record.bytes_of(run));
        }
    }
    if let Some(((None, address), _)) = placed.into_iter().next() {
        let main = segments.iter().take_while(|segment| segment.bank.is_empty());
        let index = main.take_while(|segment| segment.address.0 <= address.into()).count() - 1;
        segments[..=index].rotate_right(1);
    }
    segments
}

/// Its page, unless that is in the main bank; and its address.
fn place_of(run: &Run, banking: Option<Banking>) -> (Option<u16>, u32) {
    if let Some(banking) = banking {
        return (None, banking.address_of(run));
    }
    let Some(paged) = run.paged else { return (None, run.address) };
    match paged.model.first_pages.iter().position(|&page| page == paged.page) {
        // A 128K Spectrum has its ROM where the device has page 7.
        Some(0) if paged.model.has_basic() && run.address != paged.offset => (Some(paged.page), run.address),
        Some(slot) => (None, (slot * paged.model.page_size()) as u32 + paged.offset),
        None => (Some(paged.page), run.address),
    }
}

/// In order, with those that touch made one.
fn joined(mut extents: Vec<Range<u32>>) -> Vec<Range<u32>> {
    extents.sort_unstable_by_key(|extent| extent.start);
    extents.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    extents
}
