//! A classic program among memory areas.
//!
//! Its addresses have 16 bits, and a device's pages stand for banks. So where an area lies above `$ffff`, a byte in
//! page N counts as N banks higher, unless its slot has that page from the start.

use std::ops::Range;

use foldhash::HashMap;

use crate::analysis::Reference;
use crate::link::areas::{Holds, MemoryMap, Opens, Piece, check_jump};
use crate::machines::z80::asm::classic::{Assembled, Fill, Record, Run, SymbolKind};
use crate::machines::z80::isa::Z80Decoder;
use crate::object::{Address, Content, Unit};
use crate::program::{AreaUse, Areas, BANK_STEP};
use crate::source::Diagnostics;
use crate::target::decoder::Decoder;

/// Gives each byte its address among the areas.
#[derive(Clone, Copy, Default)]
pub struct Banking {
    pages_are_banks: bool,
}

impl Banking {
    pub fn of(areas: &Areas) -> Self {
        Self { pages_are_banks: areas.iter().any(|area| area.last().0 as u64 >= BANK_STEP) }
    }

    pub fn address_of(self, run: &Run) -> u32 {
        match run.paged {
            Some(paged) => self.address_in(paged.page, run.address, paged.model.first_pages),
            None => run.address,
        }
    }

    /// `first_pages` are those that the device's slots start with.
    fn address_in(self, page: u16, address: u32, first_pages: &[u16]) -> u32 {
        let slot = address as usize * first_pages.len() / BANK_STEP as usize;
        let is_banked = self.pages_are_banks && first_pages.get(slot) != Some(&page);
        if is_banked { address + u32::from(page) * BANK_STEP as u32 } else { address }
    }
}

/// Reports what does not fit, and gives the use of each area.
pub fn check(assembled: &Assembled, memory_map: &MemoryMap, diagnostics: &mut Diagnostics) -> Vec<AreaUse> {
    if memory_map.areas.has_banks() {
        check_jumps(assembled, &memory_map.areas, diagnostics);
    }
    memory_map.check(&pieces(&assembled.memory.record, memory_map), Unit::Byte, diagnostics)
}

/// A statement that runs from one page into the next is two pieces.
fn pieces(record: &Record, memory_map: &MemoryMap) -> Vec<Piece> {
    let banking = Banking::of(&memory_map.areas);
    let mut pieces = Vec::new();
    for run in &record.runs {
        let address_of = |offset: u32| Address((banking.address_of(run) + offset - run.bytes.start).into());
        let mut opens = if run.runs_on { Opens::Nothing } else { Opens::Origin };
        let mut start = run.bytes.start;
        while start < run.bytes.end {
            let index = record.statement_at(start);
            let statement = &record.statements[index];
            let end = record.statements.get(index + 1).map_or(run.bytes.end, |next| next.start.min(run.bytes.end));
            let bytes = &record.stream[start as usize..end as usize];
            let holds = match run.fill {
                Fill::Gap => Holds::Nothing,
                Fill::Bytes | Fill::Reserved => Holds::of(statement.content, bytes, Unit::Byte, memory_map.filler),
            };
            pieces.push(Piece { addresses: address_of(start)..address_of(end), span: statement.span, holds, opens });
            opens = Opens::Nothing;
            start = end;
        }
    }
    pieces
}

/// An operand has no bank, so that is learnt from the page of the one label that the jump names.
fn check_jumps(assembled: &Assembled, areas: &Areas, diagnostics: &mut Diagnostics) {
    let Assembled { memory, symbols, .. } = assembled;
    let record = &memory.record;
    let banking = Banking::of(areas);
    let decoder = Z80Decoder::new(assembled.cpu.lenient(), 0, false);
    let mut named_at: HashMap<u32, Vec<_>> = HashMap::default();
    for &(offset, symbol) in &record.operands {
        named_at.entry(offset).or_default().push(&symbols.all[symbol]);
    }
    for statement in record.statements.iter().filter(|statement| statement.content != Content::Data) {
        let run = &record.runs[record.runs.partition_point(|run| run.bytes.end <= statement.start)];
        let Some((paged, named)) = run.paged.zip(named_at.get(&statement.start)) else { continue };
        let offset = statement.start - run.bytes.start;
        // Code under `DISP` is copied elsewhere before it runs.
        if statement.address != (run.address + offset) as i32 {
            continue;
        }
        let instruction = decoder.decode(&record.stream[statement.start as usize..], statement.address.into());
        let Some(Reference::Code(_)) = instruction.and_then(|instruction| instruction.references[0]) else { continue };
        let mut labels = named.iter().filter_map(|symbol| {
            let definition = symbol
                .definition
                .filter(|definition| matches!(definition.kind, SymbolKind::Label | SymbolKind::Numbered))?;
            Some((symbol.name, definition.page?, u32::from(definition.value.number as u16)))
        });
        let Some((name, page, address)) = labels.next().filter(|_| labels.next().is_none()) else { continue };
        let from = Address((banking.address_of(run) + offset).into());
        let to = Address(banking.address_in(page, address, paged.model.first_pages).into());
        diagnostics.extend(check_jump(areas, from, to, name, statement.span));
    }
}

/// Takes all that lies in RAM areas out of the record's runs. Gives its addresses.
pub fn leave_out_ram(record: &mut Record, areas: &Areas) -> Vec<Range<Address>> {
    let banking = Banking::of(areas);
    let mut reserved = Vec::new();
    for run in std::mem::take(&mut record.runs) {
        let start = Address(banking.address_of(&run).into());
        let addresses = start..start + run.bytes.len() as u64;
        reserved.extend(areas.ram_within(addresses.clone()));
        let kept = areas.outside_ram(addresses).into_iter();
        record.runs.extend(kept.map(|part| run.part(part.start.above(start) as u32..part.end.above(start) as u32)));
    }
    // If only the variables lay apart, an image and a stream are now the same.
    if !reserved.is_empty() && record.runs.is_sorted_by(|last, next| last.addresses().end == next.address) {
        record.partings.clear();
    }
    reserved
}
