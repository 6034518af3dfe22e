//! The inside of a classic program, for listings, maps and editors; and its file of symbols.

use foldhash::HashMap;

use crate::machines::z80::asm::classic::{Assembled, SymbolId, SymbolKind, Symbols};
use crate::machines::z80::format::spectrum::MEMORY;
use crate::machines::z80::format::{Entry, SymbolList};
use crate::machines::z80::object::ValueKind;
use crate::object::{Address, Unit};
use crate::program::{DebugInfo, Emitted, Extent, Name, NameKind, Phase};
use crate::source::{Sources, Span};

/// Where a section starts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    page: Option<u16>,
    address: Address,
    section: usize,
}

/// A section is a stretch of consecutive addresses in one page.
pub fn gather(assembled: &mut Assembled) -> DebugInfo {
    let record = &assembled.memory.record;
    let mut sections: Vec<Extent> = Vec::new();
    let mut starts: Vec<Start> = Vec::new();
    let mut lines = Vec::new();
    let ends = record.statements.iter().skip(1).map(|next| next.start as usize).chain([record.stream.len()]);
    for (statement, end) in record.statements.iter().zip(ends) {
        let address = Address(statement.address.into());
        let is_in_same_page = starts.last().is_some_and(|last| last.page == statement.page);
        let follows_on = sections.last().is_some_and(|last| last.end() == address);
        if !(is_in_same_page && follows_on) {
            let name = statement.page.map_or(Vec::new(), |page| format!("page {page}").into_bytes());
            starts.push(Start { page: statement.page, address, section: sections.len() });
            sections.push(Extent { name, address, size: 0 });
        }
        let section = sections.len() - 1;
        let bytes = record.stream[statement.start as usize..end].to_vec();
        sections[section].size += bytes.len() as u64;
        let load = Address(statement.real_address.into());
        let phase = (load != address).then_some(Phase { load, run: address });
        lines.push(Emitted {
            span: statement.span,
            address,
            bytes,
            omitted: 0,
            content: statement.content,
            section,
            phase,
        });
    }
    starts.sort_unstable();
    let section_at = |page, address| {
        let below = starts.partition_point(|start| (start.page, start.address) <= (page, address));
        let start = starts[..below].last().filter(|start| start.page == page)?;
        (address <= sections[start.section].end()).then_some(start.section)
    };
    let mut names = names(&assembled.symbols, std::mem::take(&mut assembled.uses), section_at);
    for name in &mut names {
        name.phase = phase_of(name, &lines);
    }
    names.append(&mut assembled.macros);
    DebugInfo {
        unit: Unit::Byte,
        memory: MEMORY as u64,
        lines,
        sections,
        names,
        areas: Vec::new(),
        is_final: true,
        style: Default::default(),
        claims: Vec::new(),
        reserved: Vec::new(),
        transcript: std::mem::take(&mut assembled.transcript),
    }
}

/// A label is displaced as far as the last statement of its section that does not lie above it.
fn phase_of(label: &Name, lines: &[Emitted]) -> Option<Phase> {
    let section = label.section?;
    let run = Address(label.value?);
    let below = lines.partition_point(|line| (line.section, line.address) <= (section, run));
    let statement = lines[..below].last()?.phase?;
    Some(Phase { load: statement.load + run.0.abs_diff(statement.run.0), run })
}

fn names(
    symbols: &Symbols,
    uses: Vec<(SymbolId, Span)>,
    section_at: impl Fn(Option<u16>, Address) -> Option<usize>,
) -> Vec<Name> {
    let mut uses_of: HashMap<SymbolId, Vec<Span>> = HashMap::default();
    for (id, span) in uses {
        uses_of.entry(id).or_default().push(span);
    }
    let mut names = Vec::new();
    for (id, symbol) in symbols.all.iter_enumerated() {
        let Some(definition) = symbol.definition.filter(|definition| definition.kind != SymbolKind::Numbered) else {
            continue;
        };
        let value = i64::from(definition.value.number);
        let is_label = definition.kind == SymbolKind::Label;
        names.push(Name {
            name: symbol.name.to_vec(),
            kind: if is_label { NameKind::Label } else { NameKind::Constant },
            value: (!definition.value.is_guess).then_some(value),
            section: section_at(definition.page, Address(value)).filter(|_| is_label),
            definition: definition.span,
            uses: uses_of.remove(&id).unwrap_or_default(),
            cycles: None,
            // The full name of one that is private to a call or a `PROC` has a `>`.
            is_local: symbol.tail.is_some() || symbol.name.contains(&b'>'),
            phase: None,
        });
    }
    names
}

/// In the form of z88dk's map, as for the other dialect.
pub fn symbol_file(symbols: &Symbols, sources: &Sources) -> Vec<u8> {
    let listed = symbols.defined().filter(|(_, definition)| definition.kind != SymbolKind::Numbered);
    let listed = Vec::from_iter(
        listed.map(|(symbol, definition)| (symbol.name, definition, sources.name_in_outputs(definition.span.file))),
    );
    let entries = listed.iter().map(|(name, definition, file)| {
        let kind = if definition.kind == SymbolKind::Label { ValueKind::Address } else { ValueKind::Constant };
        Entry::new(name, definition.value.number, kind, file, sources.marked_line(definition.span).1 as i32)
    });
    SymbolList::new(entries.collect()).map()
}
