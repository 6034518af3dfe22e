//! An object as the bytes that z88dk's z80asm writes.

use foldhash::HashMap;
use index_vec::IndexVec;

use super::{ADDRESS, ASSIGNMENT, CONSTANT, DEFERRED, LOCAL, NONE, OBJECT_SIGNATURE, ORIGIN_SPLIT, PUBLIC};
use crate::machines::z80::object::{Line, Object, Origin, Target};
use crate::machines::z80::section_table::SectionTable;
use crate::object::{SectionId, Value, Visibility};

/// A file that is being written, with its strings numbered as they are first met.
pub struct Writer<'a> {
    pub bytes: Vec<u8>,
    numbers: HashMap<&'a [u8], i32>,
    strings: Vec<&'a [u8]>,
}

impl<'a> Writer<'a> {
    /// `header_words` are left zero, to be set later.
    pub fn new(signature: &[u8], header_words: usize, expected_strings: usize) -> Self {
        let numbers = HashMap::with_capacity_and_hasher(expected_strings, Default::default());
        let mut writer = Self { bytes: [signature, &vec![0; 4 * header_words]].concat(), numbers, strings: Vec::new() };
        writer.string(b"");
        writer
    }

    #[inline]
    pub fn string(&mut self, text: &'a [u8]) -> i32 {
        *self.numbers.entry(text).or_insert_with(|| {
            self.strings.push(text);
            self.strings.len() as i32 - 1
        })
    }

    /// The same for a string that is mostly the one before in its column, which `last` remembers.
    #[inline]
    fn repeated_string(&mut self, text: &'a [u8], last: &mut (&'a [u8], i32)) -> i32 {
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
    fn list<T>(&mut self, header_word: usize, items: Vec<T>, mut write: impl FnMut(&mut Self, T)) {
        if items.is_empty() {
            return self.set_header_word(header_word, NONE);
        }
        self.start_part(header_word);
        items.into_iter().for_each(|item| write(self, item));
        self.words([0]);
    }

    fn pad(&mut self) {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    /// Ends the file with the string table.
    pub fn finish(mut self, header_word: usize) -> Vec<u8> {
        self.start_part(header_word);
        let strings = std::mem::take(&mut self.strings);
        let size = strings.iter().map(|text| text.len() + 1).sum::<usize>().next_multiple_of(4);
        self.words([strings.len() as i32, size as i32]);
        let mut offset = 0;
        for text in &strings {
            self.words([offset]);
            offset += text.len() as i32 + 1;
        }
        let end = self.bytes.len() + size;
        for text in strings {
            self.bytes.extend_from_slice(text);
            self.bytes.push(0);
        }
        self.bytes.resize(end, 0);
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

    let mut out = Writer::new(OBJECT_SIGNATURE, 8, details.records.len() / 2 + stored().count());
    out.set_header_word(0, details.cpu.number());
    out.set_header_word(1, details.swaps_ix_iy.into());

    let [mut last_file, mut last_section] = [(&b""[..], 0); 2];
    let mut records = Vec::from_iter(&details.records);
    records.sort_by_key(|record| ranks[record.section]);
    out.list(3, records, |out, record| {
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

    let mut symbols = Vec::from_iter(stored().filter(|(symbol, _)| symbol.is_defined_here()));
    symbols.sort_unstable_by_key(|(symbol, facts)| {
        (ranks[facts.section], symbol.visibility == Visibility::Public, symbol.name)
    });
    out.list(4, symbols, |out, (symbol, facts)| {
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
    for (header, bytes) in table.headers().iter().zip(contents) {
        let origin = match header.placement.origin {
            Origin::Follows => NONE,
            Origin::Split => ORIGIN_SPLIT,
            Origin::At(address) => address as i32,
        };
        let name = out.string(header.name);
        out.words([bytes.len() as i32, name, origin, header.placement.alignment as i32]);
        out.bytes.extend_from_slice(bytes);
        out.pad();
    }
    out.words([NONE]);
    out.finish(7)
}
