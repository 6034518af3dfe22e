//! Several objects merged into one, with nothing computed.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use super::DEBUG_RECORD;
use super::expression::rename;
use super::isa::Cpu;
use super::object::{Facts, Line, Object, Record, Target, UNNAMED, location, section_of};
use super::section_table::SectionTable;
use crate::object::{Section, SectionId, Symbol, SymbolId, Value, Visibility};
use crate::source::{Diagnostics, Sources};

struct Merger<'a, 's> {
    merged: Object<'s>,
    table: &'a SectionTable<'s>,
    sources: &'s Sources,
    publics: HashMap<&'s [u8], SymbolId>,
    /// Every public and extern name, and each local that has been renamed.
    taken: HashSet<&'s [u8]>,
}

/// The result is good for writing, and its records have no nodes. `table` has the sections of all the parts.
pub fn consolidate<'s>(
    parts: &[Object<'s>],
    table: &SectionTable<'s>,
    (name, cpu, swaps_ix_iy): (Vec<u8>, Cpu, bool),
    diagnostics: &mut Diagnostics<'s>,
) -> Object<'s> {
    let mut merged = Object::new(Cow::Owned(name), cpu, swaps_ix_iy, false);
    table.headers().iter().for_each(|header| _ = merged.add_section(header.name, header.placement.span));
    let taken =
        parts.iter().flat_map(stored).filter(|(_, symbol)| !is_local(symbol)).map(|(_, symbol)| symbol.name).collect();
    let mut merger = Merger { merged, table, sources: diagnostics.sources(), publics: HashMap::default(), taken };
    for (index, part) in parts.iter().enumerate() {
        let first_record = merger.merged.details.records.len();
        merger.add(part, diagnostics);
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
    merger.merged
}

fn stored<'a, 's>(object: &'a Object<'s>) -> impl Iterator<Item = (SymbolId, &'a Symbol<'s>)> {
    object.module.symbols.iter_enumerated().filter(|&(id, _)| object.details.facts[id].is_stored)
}

fn is_local(symbol: &Symbol) -> bool {
    symbol.is_defined_here() && symbol.visibility == Visibility::Private
}

impl<'s> Merger<'_, 's> {
    fn add(&mut self, part: &Object<'s>, diagnostics: &mut Diagnostics) {
        let place_part = |section: &Section| {
            let merged = SectionId::new(self.table.index_of(section.name));
            let start = self.merged.size_of(merged);
            self.merged.emit(merged, &section.bytes);
            (merged, start)
        };
        let places: IndexVec<SectionId, (SectionId, u32)> = part.module.sections.iter().map(place_part).collect();
        let first_file = self.merged.details.files.len() as u32;
        let moved = |line: Line| Line { file: first_file + line.file, ..line };
        self.merged.details.files.extend_from_slice(&part.details.files);

        let (mut ids, mut renamed) = (HashMap::default(), HashMap::default());
        for (id, symbol) in stored(part).filter(|(_, symbol)| symbol.is_defined_here()) {
            let mut symbol = symbol.clone();
            if is_local(&symbol) {
                let name = self.local_name(&part.details.name, symbol.name);
                renamed.insert(std::mem::replace(&mut symbol.name, name), name);
            } else if let Some(&first) = self.publics.get(symbol.name) {
                let is_error = !symbol.name.starts_with(DEBUG_RECORD);
                is_error.then(|| diagnostics.push(self.merged.module.symbols[first].defined_again(symbol.span)));
                continue;
            } else {
                self.publics.insert(symbol.name, self.merged.module.symbols.next_idx());
            }
            if let Value::At(at) = symbol.value {
                let (section, start) = places[section_of(at)];
                symbol.value = Value::At(location(section, start.wrapping_add(at.offset)));
            }
            let facts = part.details.facts[id];
            self.merged.details.facts.push(Facts {
                section: places[facts.section].0,
                line: moved(facts.line),
                ..facts
            });
            self.merged.details.homes.push(part.details.name.clone());
            ids.insert(id, self.merged.module.symbols.push(symbol));
        }

        for record in &part.details.records {
            let target = match record.target {
                Target::Symbol(symbol) if let Some(&merged) = ids.get(&symbol) => Target::Symbol(merged),
                Target::Symbol(_) => continue,
                field => field,
            };
            let text =
                rename(part.details.text_of(record), record.span, |name| renamed.get(name).map(|name| name.to_vec()));
            let ((section, start), text) = (places[record.section], self.merged.details.add_text(&text));
            let (statement, patch) = (start.wrapping_add(record.statement), start.wrapping_add(record.patch));
            self.merged.details.records.push(Record {
                target,
                section,
                statement,
                patch,
                text,
                line: moved(record.line),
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
