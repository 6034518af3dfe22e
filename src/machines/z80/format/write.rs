//! An object as the bytes that z88dk's z80asm writes.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use index_vec::IndexVec;

use super::codes::{ADDRESS, ASSIGNMENT, CONSTANT, DEFERRED, LOCAL, NONE, OBJECT_SIGNATURE, ORIGIN_SPLIT, PUBLIC};
use super::order;
use crate::machines::z80::object::{Facts, Object, Origin, SectionTable, Target, occupied_sections};
use crate::object::{SectionId, Symbol, Value, Visibility};

/// A file that is being written, with its strings numbered as they are first met.
pub struct Writer {
    pub bytes: Vec<u8>,
    /// The strings, each with a zero after it.
    text: Vec<u8>,
    /// Where each starts, and where the next will.
    starts: Vec<u32>,
    numbers: HashTable<u32>,
    hasher: RandomState,
}

impl Writer {
    /// `header_words` are left zero, to be set later.
    pub fn new(signature: &[u8], header_words: usize, expected_strings: usize) -> Self {
        const BYTES_IN_A_STRING: usize = 16;
        let mut writer = Self {
            bytes: Vec::with_capacity(5 * BYTES_IN_A_STRING * expected_strings),
            text: Vec::with_capacity(BYTES_IN_A_STRING * expected_strings),
            starts: Vec::with_capacity(expected_strings + 1),
            numbers: HashTable::with_capacity(expected_strings),
            hasher: RandomState::default(),
        };
        writer.bytes.extend_from_slice(signature);
        writer.bytes.resize(signature.len() + 4 * header_words, 0);
        writer.starts.push(0);
        writer.string(b"");
        writer
    }

    pub fn string(&mut self, string: &[u8]) -> i32 {
        let Self { text, starts, numbers, hasher, .. } = self;
        let numbered =
            |&number: &u32| &text[starts[number as usize] as usize..starts[number as usize + 1] as usize - 1];
        let next = starts.len() as u32 - 1;
        let entry = numbers.entry(
            hasher.hash_one(string),
            |number| numbered(number) == string,
            |number| hasher.hash_one(numbered(number)),
        );
        let number = *entry.or_insert(next).get();
        if number == next {
            text.extend_from_slice(string);
            text.push(0);
            starts.push(text.len() as u32);
        }
        number as i32
    }

    /// The same for a string that is mostly the one before in its column, which `last` remembers.
    #[inline]
    fn repeated_string<'a>(&mut self, text: &'a [u8], last: &mut (&'a [u8], i32)) -> i32 {
        if !std::ptr::eq(text, last.0) {
            *last = (text, self.string(text));
        }
        last.1
    }

    #[inline]
    pub fn words<const COUNT: usize>(&mut self, words: [i32; COUNT]) {
        self.bytes.extend_from_slice(words.map(i32::to_le_bytes).as_flattened());
    }

    pub fn set_header_word(&mut self, index: usize, word: i32) {
        self.bytes[OBJECT_SIGNATURE.len() + 4 * index..][..4].copy_from_slice(&word.to_le_bytes());
    }

    /// Makes a word of the header point at what is written next.
    fn start_part(&mut self, header_word: usize) {
        self.set_header_word(header_word, self.bytes.len() as i32);
    }

    /// A list that ends with a zero word, or is absent if it is empty.
    fn list<T>(&mut self, header_word: usize, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return self.set_header_word(header_word, NONE);
        }
        self.start_part(header_word);
        items.for_each(|item| write(self, item));
        self.words([0]);
    }

    fn pad(&mut self) {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    /// Ends the file with the string table.
    pub fn finish(mut self, header_word: usize) -> Vec<u8> {
        self.start_part(header_word);
        self.starts.pop();
        self.text.resize(self.text.len().next_multiple_of(4), 0);
        self.words([self.starts.len() as i32, self.text.len() as i32]);
        self.bytes.extend(self.starts.iter().flat_map(|start| start.to_le_bytes()));
        self.bytes.extend_from_slice(&self.text);
        self.bytes
    }
}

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

/// `table` has the object's sections, and with them those of the earlier inputs if the call shares one.
///
/// Strings are numbered as they are met, so the order of the parts here decides the bytes of the file.
pub fn write_object(object: &Object, table: &SectionTable) -> Vec<u8> {
    let Object { module, details } = object;
    let ranks: Ranks = module.sections.iter().map(|section| table.index_of(section.name)).collect();
    let expected_strings = details.records.len() / 2 + stored_symbols(object).count() + table.headers().len() + 4;
    let mut out = Writer::new(OBJECT_SIGNATURE, STRINGS + 1, expected_strings);
    out.set_header_word(CPU, details.cpu.number());
    out.set_header_word(SWAP, details.swaps_ix_iy.into());
    let mut last = LastStrings::default();
    write_records(object, &ranks, &mut last, &mut out);
    write_symbols(object, &ranks, &mut last, &mut out);
    write_externs(object, &mut out);
    out.start_part(MODULE_NAME);
    let name = out.string(&details.name);
    out.words([name]);
    write_sections(object, table, &ranks, &mut out);
    out.finish(STRINGS)
}

/// The names of a file and a section that were written last, with their numbers.
#[derive(Default)]
struct LastStrings<'a> {
    file: (&'a [u8], i32),
    section: (&'a [u8], i32),
}

fn stored_symbols<'a, 's>(object: &'a Object<'s>) -> impl Iterator<Item = (&'a Symbol<'s>, &'a Facts)> {
    object.module.symbols.iter().zip(&object.details.facts).filter(|(_, facts)| facts.is_stored)
}

fn write_records<'a>(object: &'a Object, ranks: &Ranks, last: &mut LastStrings<'a>, out: &mut Writer) {
    let Object { module, details } = object;
    let mut runs = Vec::from_iter(details.records.chunk_by(|first, second| first.section == second.section));
    runs.sort_by_key(|run| ranks[run[0].section]);
    out.list(RECORDS, runs.into_iter().flatten(), |out, record| {
        let file = out.repeated_string(&details.files[record.line.file as usize], &mut last.file);
        let section = out.repeated_string(module.sections[record.section].name, &mut last.section);
        let (range, target) = match record.target {
            Target::Field(class) => (class as i32, 0),
            Target::Symbol(symbol) => (ASSIGNMENT, out.string(module.symbols[symbol].name)),
        };
        let text = out.string(details.text_of(record));
        let [statement, patch, size] = [record.statement, record.patch, record.size].map(|word| word as i32);
        out.words([range, file, record.line.number, section, statement, patch, size, target, text]);
    });
}

fn write_symbols<'a>(object: &'a Object, ranks: &Ranks, last: &mut LastStrings<'a>, out: &mut Writer) {
    let Object { module, details } = object;
    let symbols = Vec::from_iter(stored_symbols(object).filter(|(symbol, _)| symbol.is_defined_here()));
    let order = order::by_name(symbols.len(), |index| {
        let (symbol, facts) = symbols[index];
        (2 * ranks[facts.section] as u32 + u32::from(symbol.visibility == Visibility::Public), symbol.name)
    });
    out.list(SYMBOLS, order.map(|index| symbols[index]), |out, (symbol, facts)| {
        let (kind, value) = match symbol.value {
            Value::Constant(value) => (CONSTANT, value as i32),
            Value::At(location) => (ADDRESS, location.offset as i32),
            _ => (DEFERRED, 0),
        };
        let section = out.repeated_string(module.sections[facts.section].name, &mut last.section);
        let name = out.string(symbol.name);
        let file = out.repeated_string(&details.files[facts.line.file as usize], &mut last.file);
        let scope = if symbol.visibility == Visibility::Public { PUBLIC } else { LOCAL };
        out.words([scope, kind, section, value, name, file, facts.line.number]);
    });
}

fn write_externs(object: &Object, out: &mut Writer) {
    let undefined = stored_symbols(object).filter(|(symbol, _)| !symbol.is_defined_here());
    let mut names = Vec::from_iter(undefined.map(|(symbol, _)| symbol.name));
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
