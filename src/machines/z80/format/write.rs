//! An object as the bytes that z88dk's z80asm writes.

use index_vec::{IndexVec, index_vec};

use super::codes::{ADDRESS, ASSIGNMENT, CONSTANT, DEFERRED, LOCAL, NONE, OBJECT_SIGNATURE, ORIGIN_SPLIT, PUBLIC};
use super::order;
use super::writer::{BYTES_IN_A_STRING, Writer};
use crate::machines::z80::object::{Line, Object, Origin, Record, SectionTable, Target, Text, occupied_sections};
use crate::object::{SectionId, SymbolId, Value, Visibility};

/// For each of an object's sections, its index in the section table.
type Ranks = IndexVec<SectionId, usize>;

// The words of an object's header, by their indices. All but the first two are the offsets of its parts.
const CPU: usize = 0;
const SWAP: usize = 1;
const MODULE_NAME: usize = 2;
const RECORDS: usize = 3;
const SYMBOLS: usize = 4;
const EXTERNS: usize = 5;
const SECTIONS: usize = 6;
const STRINGS: usize = 7;

/// The bytes of a record. A symbol and a section's header have fewer.
const LONGEST_ENTRY: usize = 36;

/// `table` has the object's sections, and with them those of the earlier inputs if the call shares one.
///
/// Strings are numbered as they are met, so the order of the parts here decides the bytes of the file.
pub fn write_object(object: &Object, table: &SectionTable) -> Vec<u8> {
    let Object { module, details } = object;
    let ranks: Ranks = module.sections.iter().map(|section| table.index_of(section.name)).collect();
    let entries = details.records.len() + stored_symbols(object).count() + table.headers().len();
    let expected_size = LONGEST_ENTRY * (entries + 2) + object.size() as usize;
    let expected_strings = entries - details.records.len() + details.texts.len() / BYTES_IN_A_STRING + 4;
    let mut out = Writer::new(OBJECT_SIGNATURE, STRINGS + 1, expected_size, expected_strings);
    out.set_header_word(CPU, details.cpu.number());
    out.set_header_word(SWAP, details.swaps_ix_iy.into());
    let mut strings = KnownStrings::new(object);
    write_records(object, &ranks, &mut strings, &mut out);
    write_symbols(object, &ranks, &mut strings, &mut out);
    write_externs(object, &mut out);
    out.start_part(MODULE_NAME);
    let name = out.string(&details.name);
    out.words([name]);
    write_sections(object, table, &ranks, &mut out);
    out.finish(STRINGS)
}

/// The numbers that strings have got, by what they name. So a string is hashed once, however many records use it.
struct KnownStrings<'a, 's> {
    object: &'a Object<'s>,
    files: Vec<Option<i32>>,
    sections: IndexVec<SectionId, Option<i32>>,
    names: IndexVec<SymbolId, Option<i32>>,
    names_in_brackets: IndexVec<SymbolId, Option<i32>>,
}

impl<'a, 's> KnownStrings<'a, 's> {
    fn new(object: &'a Object<'s>) -> Self {
        let Object { module, details } = object;
        Self {
            object,
            files: vec![None; details.files.len()],
            sections: index_vec![None; module.sections.len()],
            names: index_vec![None; module.symbols.len()],
            names_in_brackets: index_vec![None; module.symbols.len()],
        }
    }

    #[inline]
    fn file(&mut self, Line { file, .. }: Line, out: &mut Writer) -> i32 {
        *self.files[file as usize].get_or_insert_with(|| out.string(&self.object.details.files[file as usize]))
    }

    #[inline]
    fn section(&mut self, section: SectionId, out: &mut Writer) -> i32 {
        *self.sections[section].get_or_insert_with(|| out.string(self.object.module.sections[section].name))
    }

    #[inline]
    fn name(&mut self, symbol: SymbolId, out: &mut Writer) -> i32 {
        *self.names[symbol].get_or_insert_with(|| out.string(self.object.module.symbols[symbol].name))
    }

    #[inline]
    fn text(&mut self, record: &Record, out: &mut Writer) -> i32 {
        let mut write = || out.string(&self.object.text_of(record));
        match record.text {
            Text::Name(symbol) => *self.names[symbol].get_or_insert_with(write),
            Text::NameInBrackets(symbol) => *self.names_in_brackets[symbol].get_or_insert_with(write),
            Text::Stored(_) => write(),
        }
    }
}

fn stored_symbols(object: &Object) -> impl Iterator<Item = SymbolId> {
    object.details.facts.iter_enumerated().filter(|(_, facts)| facts.is_stored).map(|(symbol, _)| symbol)
}

fn write_records(object: &Object, ranks: &Ranks, strings: &mut KnownStrings, out: &mut Writer) {
    let mut runs = Vec::from_iter(object.details.records.chunk_by(|first, second| first.section == second.section));
    runs.sort_by_key(|run| ranks[run[0].section]);
    out.list(RECORDS, runs.into_iter().flatten(), |out, record| {
        let file = strings.file(record.line, out);
        let section = strings.section(record.section, out);
        let (range, target) = match record.target {
            Target::Field(class) => (class as i32, 0),
            Target::Symbol(symbol) => (ASSIGNMENT, strings.name(symbol, out)),
        };
        let text = strings.text(record, out);
        let [statement, patch, size] = [record.statement, record.patch, record.size].map(|word| word as i32);
        out.words([range, file, record.line.number, section, statement, patch, size, target, text]);
    });
}

fn write_symbols(object: &Object, ranks: &Ranks, strings: &mut KnownStrings, out: &mut Writer) {
    let Object { module, details } = object;
    let defined = Vec::from_iter(stored_symbols(object).filter(|&id| module.symbols[id].is_defined_here()));
    let order = order::by_name(defined.len(), |index| {
        let symbol = &module.symbols[defined[index]];
        let rank = ranks[details.facts[defined[index]].section] as u32;
        (2 * rank + u32::from(symbol.visibility == Visibility::Public), symbol.name)
    });
    out.list(SYMBOLS, order.map(|index| defined[index]), |out, id| {
        let symbol = &module.symbols[id];
        let facts = details.facts[id];
        let (kind, value) = match symbol.value {
            Value::Constant(value) => (CONSTANT, value as i32),
            Value::At(location) => (ADDRESS, location.offset as i32),
            _ => (DEFERRED, 0),
        };
        let section = strings.section(facts.section, out);
        let name = strings.name(id, out);
        let file = strings.file(facts.line, out);
        let scope = if symbol.visibility == Visibility::Public { PUBLIC } else { LOCAL };
        out.words([scope, kind, section, value, name, file, facts.line.number]);
    });
}

fn write_externs(object: &Object, out: &mut Writer) {
    let stored = stored_symbols(object).map(|id| &object.module.symbols[id]);
    let mut names = Vec::from_iter(stored.filter(|symbol| !symbol.is_defined_here()).map(|symbol| symbol.name));
    names.sort_unstable();
    out.list(EXTERNS, names, |out, name| {
        let name = out.string(name);
        out.words([name]);
    });
}

fn write_sections(object: &Object, table: &SectionTable, ranks: &Ranks, out: &mut Writer) {
    out.start_part(SECTIONS);
    let mut contents = vec![&[][..]; table.headers().len()];
    for (section, &rank) in object.module.sections.iter().zip(ranks) {
        contents[rank] = &section.bytes;
    }
    for ((header, bytes), alignment) in table.headers().iter().zip(contents).zip(alignments(object, table, ranks)) {
        let origin = match header.placement.origin {
            Origin::Follows => NONE,
            Origin::Split => ORIGIN_SPLIT,
            Origin::At(address) => address as i32,
        };
        let name = out.string(header.name);
        out.words([bytes.len() as i32, name, origin, alignment as i32]);
        out.bytes.extend_from_slice(bytes);
        out.pad();
    }
    out.words([NONE]);
}

/// For each section of the table. Filler goes before a part by its word, so one with a byte or a label has its own.
fn alignments(object: &Object, table: &SectionTable, ranks: &Ranks) -> Vec<u32> {
    let mut words = Vec::from_iter(table.headers().iter().map(|header| header.placement.alignment));
    if table.has_alignments() {
        for (section, _) in occupied_sections(&object.module).iter_enumerated().filter(|(_, is_occupied)| **is_occupied)
        {
            words[ranks[section]] = object.details.placements[section].alignment;
        }
    }
    words
}
