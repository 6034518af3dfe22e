//! What one image of memory cannot hold.

use tiny_sort::stable::sort_by_key;

use super::pieces::{Holds, Piece, Run, runs};
use crate::object::Unit;
use crate::program::{Areas, common_addresses};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Result, counted};

pub const IMAGE_SIZE: Limit = Limit { max: 256 << 20, unit: "bytes in an image" };

fn stored_runs(pieces: &[Piece]) -> impl Iterator<Item = Run<'_>> {
    pieces.split(|piece| piece.holds == Holds::Nothing).flat_map(runs)
}

/// Refuses two units for one address.
pub fn check_overlaps(pieces: &[Piece], unit: Unit, diagnostics: &mut Diagnostics) {
    let mut runs = Vec::from_iter(stored_runs(pieces));
    sort_by_key(&mut runs, |run| run.addresses().start);
    let Some(mut highest) = runs.first().copied() else { return };
    for &run in &runs[1..] {
        let shared = common_addresses(&highest.addresses(), &run.addresses());
        if !shared.is_empty() {
            let message = format!("two {}s have the address {}", unit.name(), shared.start);
            let size = counted(shared.end.above(shared.start), unit.name());
            let error = Diagnostic::error(run.place_of(shared.start), message)
                .note(highest.place_of(shared.start), "the other one comes from here")
                .help(format!("the two parts overlap by {size}; shorten the first, or move the second"));
            diagnostics.push(error);
        }
        if run.addresses().end > highest.addresses().end {
            highest = run;
        }
    }
}

/// With no ROM area to bound it, an image of two bytes may have gigabytes between them.
pub fn check_size(pieces: &[Piece], areas: &Areas, unit: Unit) -> Result<()> {
    let held = || {
        stored_runs(pieces).flat_map(|run| areas.outside_ram(run.addresses()).into_iter().map(move |part| (run, part)))
    };
    let Some(lowest) = held().map(|(_, part)| part.start).min() else { return Ok(()) };
    let Some((run, highest)) = held().max_by_key(|(_, part)| part.end) else { return Ok(()) };
    let bytes = highest.end.above(lowest).saturating_mul(unit.bytes() as u64);
    IMAGE_SIZE.check(bytes, run.place_of(highest.start)).map_err(|error| {
        error.help(format!(
            "it would start at {lowest}; give --rom-area for what it is to hold, and --ram-area for the rest"
        ))
    })
}
