//! An object as the bytes that z88dk's z80asm writes.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use index_vec::IndexVec;

use super::{ADDRESS, ASSIGNMENT, CONSTANT, DEFERRED, LOCAL, NONE, OBJECT_SIGNATURE, ORIGIN_SPLIT, PUBLIC};
use crate::machines::z80::alignment::occupied_sections;
use crate::machines::z80::object::{Line, Object, Origin, Target};
use crate::machines::z80::order;
use crate::machines::z80::section_table::SectionTable;
use crate::object::{SectionId, Value, Visibility};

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
        let entry =
            numbers.entry(hasher.hash_one(string), |it| numbered(it) == string, |it| hasher.hash_one(numbered(it)));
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

/// `table` has the object's sections, and with them those of the earlier inputs if the call shares one.
pub fn write_object(object: &Object, table: &SectionTable) -> Vec<u8> {
    let Object { module, details } = object;
    let ranks: IndexVec<SectionId, usize> =
        module.sections.iter().map(|section| table.index_of(section.name)).collect();
    let (file, section_name) =
        (|line: Line| &*details.files[line.file as usize], |section: SectionId| module.sections[section].name);
    let stored = || module.symbols.iter().zip(&details.facts).filter(|(_, facts)| facts.is_stored);

    let mut out =
        Writer::new(OBJECT_SIGNATURE, 8, details.records.len() / 2 + stored().count() + table.headers().len() + 4);
    out.set_header_word(0, details.cpu.number());
    out.set_header_word(1, details.swaps_ix_iy.into());

    let [mut last_file, mut last_section] = [(&b""[..], 0); 2];
    let mut runs = Vec::from_iter(details.records.chunk_by(|first, second| first.section == second.section));
    runs.sort_by_key(|run| ranks[run[0].section]);
    out.list(3, runs.into_iter().flatten(), |out, record| {
        let (range, target) = match record.target {
            Target::Field(class) => (class as i32, &b""[..]),
            Target::Symbol(symbol) => (ASSIGNMENT, module.symbols[symbol].name),
        };
        let (file, section) = (
            out.repeated_string(file(record.line), &mut last_file),
            out.repeated_string(section_name(record.section), &mut last_section),
        );
        let (target, text) =
            (if target.is_empty() { 0 } else { out.string(target) }, out.string(details.text_of(record)));
        let [statement, patch, size] = [record.statement, record.patch, record.size].map(|word| word as i32);
        out.words([range, file, record.line.number, section, statement, patch, size, target, text]);
    });

    let symbols = Vec::from_iter(stored().filter(|(symbol, _)| symbol.is_defined_here()));
    let order = order::by_name(symbols.len(), |index| {
        let (symbol, facts) = symbols[index];
        (2 * ranks[facts.section] as u32 + u32::from(symbol.visibility == Visibility::Public), symbol.name)
    });
    out.list(4, order.map(|index| symbols[index]), |out, (symbol, facts)| {
        let (kind, value) = match symbol.value {
            Value::Constant(value) => (CONSTANT, value as i32),
            Value::At(location) => (ADDRESS, location.offset as i32),
            _ => (DEFERRED, 0),
        };
        let (section, name) =
            (out.repeated_string(section_name(facts.section), &mut last_section), out.string(symbol.name));
        let file = out.repeated_string(file(facts.line), &mut last_file);
        let scope = if symbol.visibility == Visibility::Public { PUBLIC } else { LOCAL };
        out.words([scope, kind, section, value, name, file, facts.line.number]);
    });

    let mut externs =
        Vec::from_iter(stored().filter(|(symbol, _)| !symbol.is_defined_here()).map(|(symbol, _)| symbol.name));
    externs.sort_unstable();
    out.list(5, externs, |out, name| {
        let name = out.string(name);
        out.words([name]);
    });

    out.start_part(2);
    let name = out.string(&details.name);
    out.words([name]);

    out.start_part(6);
    let mut contents = vec![&[][..]; table.headers().len()];
    module.sections.iter().zip(&ranks).for_each(|(section, &rank)| contents[rank] = &section.bytes);
    for ((header, bytes), alignment) in table.headers().iter().zip(contents).zip(alignments(object, table, &ranks)) {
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
    out.finish(7)
}

/// For each section of the table. Filler goes before a part by its word, so one with a byte or a label has its own.
fn alignments(object: &Object, table: &SectionTable, ranks: &IndexVec<SectionId, usize>) -> Vec<u32> {
    let mut words = Vec::from_iter(table.headers().iter().map(|header| header.placement.alignment));
    if table.has_alignments() {
        for (section, _) in occupied_sections(&object.module).iter_enumerated().filter(|(_, is_occupied)| **is_occupied)
        {
            words[ranks[section]] = object.details.placements[section].alignment;
        }
    }
    words
}
