//! Finding bytes that are written where others were, and so would be lost.

use foldhash::HashMap;

use super::areas::Banking;
use crate::machines::z80::asm::classic::{Fill, Record, Run};
use crate::machines::z80::{STREAM, checks};
use crate::program::BANK_STEP;
use crate::source::{Diagnostic, Diagnostics};
use crate::target::Format;

/// A stretch of memory in which each byte has its own place.
#[derive(PartialEq, Eq, Hash)]
enum Space {
    Addresses,
    Page { device: &'static str, page: u16 },
    Bank(u32),
}

/// `format` is that of the main output, if there is one, and `banking` is how that holds pages.
pub fn check(record: &Record, format: Option<&Format>, banking: Banking, diagnostics: &mut Diagnostics) {
    if format == Some(&STREAM) || !diagnostics.wants(&checks::OVERLAP) {
        return;
    }
    let by_page = |run: &Run| match run.paged {
        Some(paged) => (Space::Page { device: paged.model.name, page: paged.page }, paged.offset),
        None => (Space::Addresses, run.address),
    };
    let is_saved = |first: &Run, second: &Run| first.is_in_output || first.saves_before < second.saves_before;
    search(record, by_page, |first, second| format.is_none() && is_saved(first, second), diagnostics);
    if format.is_some() && record.runs.iter().any(|run| run.paged.is_some()) {
        // The main output has one byte for each address of a bank, whatever the page.
        let by_bank = |run: &Run| {
            let bank = (banking.address_of(run) - run.address) / BANK_STEP as u32;
            (Space::Bank(bank), run.address)
        };
        search(record, by_bank, |_, _| false, diagnostics);
    }
}

/// `place_of` gives the space of a run, and where it starts in that.
fn search(
    record: &Record,
    place_of: impl Fn(&Run) -> (Space, u32),
    is_spared: impl Fn(&Run, &Run) -> bool,
    diagnostics: &mut Diagnostics,
) {
    const NOBODY: u32 = u32::MAX;
    if record.runs.is_sorted_by(|first, second| first.paged.is_none() && first.addresses().end <= second.address) {
        return;
    }
    // For each byte, the index of the run that has written it last.
    let mut writers: HashMap<_, Vec<u32>> = HashMap::default();
    for (index, second) in record.runs.iter().enumerate().filter(|(_, run)| run.fill != Fill::Gap) {
        let (space, start) = place_of(second);
        let writers = writers.entry(space).or_default();
        let cells = start as usize..start as usize + second.bytes.len();
        writers.resize(writers.len().max(cells.end), NOBODY);
        let is_lost = |first: &&Run| first.fill == Fill::Bytes && !second.is_patch && !is_spared(first, second);
        let loser = |writer: u32| record.runs.get(writer as usize).filter(is_lost);
        let first_loss =
            (0..).zip(&writers[cells.clone()]).find_map(|(offset, &writer)| Some((offset, loser(writer)?)));
        if let Some((offset, first)) = first_loss {
            let first_offset = start + offset - place_of(first).1;
            diagnostics.push(overlap(record, first, first_offset, second, offset));
        }
        writers[cells].fill(index as u32);
    }
}

/// Each run comes with the offset of the byte in it.
fn overlap(record: &Record, first: &Run, first_offset: u32, second: &Run, offset: u32) -> Diagnostic {
    let page_of = |run: &Run| run.paged.map(|paged| paged.page);
    let help = if page_of(first) != page_of(second) && first.address + first_offset == second.address + offset {
        "the main output has room for one page there; save each with `SAVEBIN` or its like, and give no `--output`"
    } else {
        "move one of the two; for a patch, name a label in its `ORG`; for blocks that are copied into place, give `--format stream`"
    };
    let message = format!("this writes to ${:04x}, which has a byte already", second.address + offset);
    Diagnostic::named(&checks::OVERLAP, record.span_at(second.bytes.start + offset), message)
        .note(record.span_at(first.bytes.start + first_offset), "that byte comes from here")
        .help(help)
}
