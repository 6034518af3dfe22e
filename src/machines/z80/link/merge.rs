//! Several objects merged into one, with nothing computed.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use super::job::{LinkJob, PROGRAM_SIZE};
use crate::machines::z80::asm::z88dk::rename;
use crate::machines::z80::object::{
    DEBUG_RECORD, Facts, Line, Object, Packer, Record, SectionTable, Target, UNNAMED, common_alignment, location,
    occupied_sections, section_of, section_overflow,
};
use crate::object::{SectionId, Symbol, SymbolId, Value, Visibility};
use crate::source::{Diagnostic, Diagnostics, Result, Sources};

struct Merger<'a, 's> {
    merged: Object<'s>,
    table: &'a SectionTable<'s>,
    sources: &'s Sources,
    filler: u8,
    packers: IndexVec<SectionId, Packer>,
    total_filler: u64,
    publics: HashMap<&'s [u8], SymbolId>,
    /// Every public and extern name, and each local that has been renamed.
    taken: HashSet<&'s [u8]>,
}

/// Where the pieces of one part have gone in the merged object.
struct Moves<'s> {
    /// For each section, the merged one and the part's offset there.
    places: IndexVec<SectionId, (SectionId, u32)>,
    first_file: u32,
    symbols: HashMap<SymbolId, SymbolId>,
    /// The new name of each local symbol.
    names: HashMap<&'s [u8], &'s [u8]>,
}

impl Moves<'_> {
    fn line(&self, line: Line) -> Line {
        Line { file: self.first_file + line.file, ..line }
    }
}

/// The result is good for writing, and its records have no nodes. `table` has the sections of all the parts.
pub fn merge<'s>(
    parts: &[Object<'s>],
    table: &SectionTable<'s>,
    name: Vec<u8>,
    job: LinkJob,
    diagnostics: &mut Diagnostics<'s>,
) -> Result<Object<'s>> {
    let mut merged = Object::new(Cow::Owned(name), job.variant.cpu, job.variant.swaps_ix_iy, false);
    for header in table.headers() {
        merged.add_section(header.name, header.placement.span);
    }
    let taken =
        parts.iter().flat_map(stored).filter(|(_, symbol)| !is_local(symbol)).map(|(_, symbol)| symbol.name).collect();
    let packers = table.headers().iter().map(|header| Packer::new(header.placement.origin.address())).collect();
    let mut merger = Merger {
        merged,
        table,
        sources: diagnostics.sources(),
        filler: job.filler,
        packers,
        total_filler: 0,
        publics: HashMap::default(),
        taken,
    };
    for (index, part) in parts.iter().enumerate() {
        let first_record = merger.merged.details.records.len();
        merger.add(part, diagnostics)?;
        if index > 0 {
            merger.merged.details.records[first_record..].reverse();
        }
    }
    for (_, symbol) in parts.iter().flat_map(stored).filter(|(_, symbol)| !symbol.is_defined_here()) {
        merger.publics.entry(symbol.name).or_insert_with(|| {
            merger.merged.details.facts.push(Facts { section: UNNAMED, line: Line::default(), is_stored: true });
            merger.merged.module.symbols.push(symbol.clone())
        });
    }
    Ok(merger.merged)
}

fn stored<'a, 's>(object: &'a Object<'s>) -> impl Iterator<Item = (SymbolId, &'a Symbol<'s>)> {
    object.module.symbols.iter_enumerated().filter(|&(id, _)| object.details.facts[id].is_stored)
}

fn is_local(symbol: &Symbol) -> bool {
    symbol.is_defined_here() && symbol.visibility == Visibility::Private
}

impl<'s> Merger<'_, 's> {
    /// Gives each section of `part` the merged one, and its offset there.
    fn add_bytes(&mut self, part: &Object<'s>) -> Result<IndexVec<SectionId, (SectionId, u32)>> {
        let mut places = IndexVec::new();
        let occupied = occupied_sections(&part.module);
        for (id, section) in part.module.sections.iter_enumerated() {
            let merged = SectionId::new(self.table.index_of(section.name));
            let placement = part.details.placements[id];
            let packer = &mut self.packers[merged];
            let filler = if occupied[id] { packer.add(section.name, section.bytes.len(), placement)? } else { 0 };
            let limit = self.merged.details.cpu.address_space();
            if filler > 0 && packer.size > limit.into() {
                return Err(Diagnostic::error(placement.span, section_overflow(section.name, packer.size, limit)));
            }
            PROGRAM_SIZE.spend(&mut self.total_filler, filler, placement.span)?;
            self.merged.emit(merged, &vec![self.filler; filler as usize]);
            places.push((merged, self.merged.size_of(merged)));
            self.merged.emit(merged, &section.bytes);
            // As in a source, the word leaves out an alignment that the origin misses.
            if self.origin_of(merged).is_multiple_of(placement.alignment) {
                let word = &mut self.merged.details.placements[merged].alignment;
                *word = common_alignment(*word, placement.alignment).unwrap_or(*word);
            }
        }
        for padding in &part.details.paddings {
            let (merged, start) = places[padding.section];
            padding.check(u64::from(self.origin_of(merged)) + u64::from(start))?;
        }
        Ok(places)
    }

    fn origin_of(&self, merged: SectionId) -> u32 {
        self.table.headers()[merged.index()].placement.origin.address().unwrap_or(0)
    }

    fn add(&mut self, part: &Object<'s>, diagnostics: &mut Diagnostics) -> Result<()> {
        let mut moves = Moves {
            places: self.add_bytes(part)?,
            first_file: self.merged.details.files.len() as u32,
            symbols: HashMap::default(),
            names: HashMap::default(),
        };
        self.merged.details.files.extend_from_slice(&part.details.files);
        self.add_symbols(part, &mut moves, diagnostics);
        self.add_records(part, &moves);
        Ok(())
    }

    fn add_symbols(&mut self, part: &Object<'s>, moves: &mut Moves<'s>, diagnostics: &mut Diagnostics) {
        for (id, symbol) in stored(part).filter(|(_, symbol)| symbol.is_defined_here()) {
            let mut symbol = symbol.clone();
            if is_local(&symbol) {
                let name = self.local_name(&part.details.name, symbol.name);
                moves.names.insert(symbol.name, name);
                symbol.name = name;
            } else if let Some(&first) = self.publics.get(symbol.name) {
                if !symbol.name.starts_with(DEBUG_RECORD) {
                    diagnostics.push(self.merged.module.symbols[first].defined_again(symbol.span));
                }
                continue;
            } else {
                self.publics.insert(symbol.name, self.merged.module.symbols.next_idx());
            }
            if let Value::At(at) = symbol.value {
                let (section, start) = moves.places[section_of(at)];
                symbol.value = Value::At(location(section, start.wrapping_add(at.offset)));
            }
            let facts = part.details.facts[id];
            let (section, _) = moves.places[facts.section];
            self.merged.details.facts.push(Facts { section, line: moves.line(facts.line), ..facts });
            self.merged.details.homes.push(part.details.name.clone());
            moves.symbols.insert(id, self.merged.module.symbols.push(symbol));
        }
    }

    fn add_records(&mut self, part: &Object<'s>, moves: &Moves) {
        for record in &part.details.records {
            let target = match record.target {
                Target::Symbol(symbol) if let Some(&merged) = moves.symbols.get(&symbol) => Target::Symbol(merged),
                Target::Symbol(_) => continue,
                field => field,
            };
            let text = rename(&part.text_of(record), record.span, |name| moves.names.get(name).copied());
            let text = self.merged.details.add_text(&text);
            let (section, start) = moves.places[record.section];
            self.merged.details.records.push(Record {
                target,
                section,
                statement: start.wrapping_add(record.statement),
                patch: start.wrapping_add(record.patch),
                text,
                line: moves.line(record.line),
                ..*record
            });
        }
    }

    /// `MODULE_name`, changed as far as it takes to be a valid name that nothing else has.
    fn local_name(&mut self, module: &[u8], name: &[u8]) -> &'s [u8] {
        let mut prefix: Vec<u8> =
            module.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' }).collect();
        if prefix.first().is_some_and(u8::is_ascii_digit) {
            prefix.insert(0, b'_');
        }
        let mut unique = [&prefix, &b"_"[..], name].concat();
        while self.taken.contains(unique.as_slice()) {
            prefix.extend(format!("_{}", self.merged.module.symbols.len()).bytes());
            unique = [&prefix, &b"_"[..], name].concat();
        }
        let unique = self.sources.keep(unique);
        self.taken.insert(unique);
        unique
    }
}
