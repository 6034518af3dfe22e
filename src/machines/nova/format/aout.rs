//! The a.out format: a header, the images of three sections, symbols, their names, and relocation entries.
//!
//! All fields are little-endian, with no padding. The images are already relocated for the object's own layout.

use std::ops::Range;

use super::tape::Run;
use crate::machines::nova::isa::memory_map::{MEMORY_WORDS, MOST_STACK_PAGES, Section, ZERO_PAGE_WORDS, after_stack};

const HEADER_BYTES: u64 = 32;
const SYMBOL_BYTES: u64 = 16;
/// An entry has 12 bits for its symbol.
pub const SYMBOL_NUMBERS: usize = 1 << 12;
/// The header has no room for these two flags, so they are in the first symbol's second word, which is otherwise 0.
const ENTRY_ON_FIRST_WORD: u32 = 1;
const LOC_IN_PAGE_ZERO: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Label(Section),
    Undefined,
    /// Undefined, and used as an instruction's address.
    ZeroPageUndefined,
    File,
}

impl SymbolKind {
    /// In the order of their codes, which count from 1.
    const ALL: [Self; 7] = [
        Self::Label(Section::Zero),
        Self::Label(Section::Text),
        Self::Label(Section::Data),
        Self::Label(Section::Bss),
        Self::Undefined,
        Self::ZeroPageUndefined,
        Self::File,
    ];

    fn from_code(code: u32) -> Option<Self> {
        Self::ALL.get(code.checked_sub(1)? as usize).copied()
    }

    fn code(self) -> u32 {
        1 + Self::ALL.iter().take_while(|&&kind| kind != self).count() as u32
    }

    pub fn is_undefined(self) -> bool {
        matches!(self, Self::Undefined | Self::ZeroPageUndefined)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub kind: SymbolKind,
    pub is_global: bool,
    /// A label's offset in its section, or the words of text before a file.
    pub value: u32,
}

/// A relocation entry: a word that holds an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The offset of the word in its section.
    pub offset: u16,
    pub symbol: usize,
    pub kind: SymbolKind,
    pub is_byte_pointer: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct AOut<'a> {
    pub stack_pages: u8,
    pub entry_address: u32,
    /// `.ent` gave the entry address. Otherwise that is the first word of text.
    pub names_entry: bool,
    /// Page zero has a `.loc`, so it must not move.
    pub is_located: bool,
    /// The words of each of [`Section::STORED`].
    pub images: [Vec<u16>; 3],
    /// The relocation entries of each image.
    pub entries: [Vec<Entry>; 3],
    pub bss_words: u32,
    pub symbols: Vec<Symbol<'a>>,
}

/// An error says what is wrong with the file.
type Checked<T> = Result<T, String>;

/// What the header says of one of [`Section::STORED`].
#[derive(Clone, Copy)]
struct Counts {
    words: u32,
    entries: u32,
}

/// Bytes that are taken from the front.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: u64) -> Checked<&'a [u8]> {
        let part = usize::try_from(length).ok().and_then(|length| self.0.split_off(..length));
        part.ok_or_else(|| "it is shorter than its header says".into())
    }

    fn number(&mut self, size: u64) -> Checked<u32> {
        Ok(self.take(size)?.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }
}

fn at_most(what: &str, value: u32, most: u32) -> Checked<u32> {
    if value <= most { Ok(value) } else { Err(format!("{what} is {value}, and cannot be over {most}")) }
}

impl<'a> AOut<'a> {
    /// No source starts with one of the bytes that a header can.
    pub fn is_one(bytes: &[u8]) -> bool {
        matches!(bytes, [0..=3, ..])
    }

    pub fn length(&self, section: Section) -> u32 {
        self.images.get(section as usize).map_or(self.bss_words, |image| image.len() as u32)
    }

    /// The address for which a section's labels have been relocated.
    pub fn start(&self, section: Section) -> u32 {
        section.start(after_stack(self.stack_pages), |section| self.length(section))
    }

    pub fn addresses(&self, section: Section) -> Range<u32> {
        self.start(section)..self.start(section) + self.length(section)
    }

    pub fn fits_in_memory(&self) -> bool {
        self.addresses(Section::Bss).end <= MEMORY_WORDS
    }

    /// Nothing for a symbol that is no label.
    pub fn address_of_label(&self, symbol: &Symbol) -> Option<u32> {
        let SymbolKind::Label(section) = symbol.kind else { return None };
        Some(self.start(section) + symbol.value)
    }

    /// The images, each at its address. The object must fit in memory.
    pub fn runs(&self) -> [Run; 3] {
        Section::STORED
            .map(|section| Run { address: self.start(section) as u16, words: self.images[section as usize].clone() })
    }

    pub fn read(bytes: &'a [u8]) -> Checked<Self> {
        let mut object = Self::default();
        object.salvage(bytes)?;
        Ok(object)
    }

    /// Fills an empty object with all that comes before any fault.
    pub fn salvage(&mut self, bytes: &'a [u8]) -> Checked<()> {
        let mut reader = Reader(bytes);
        let header = reader.take(HEADER_BYTES).map_err(|_| "it is shorter than a header")?;
        let (counts, symbol_count) = self.read_header(&mut Reader(header))?;
        for (image, Counts { words, entries }) in self.images.iter_mut().zip(counts) {
            at_most("a segment's number of relocation entries", entries, words)?;
            for word in image {
                *word = reader.number(2)? as u16;
            }
        }
        self.read_symbols(symbol_count, &mut reader)?;
        for (index, Counts { words, entries }) in counts.into_iter().enumerate() {
            for _ in 0..entries {
                let entry = self.read_entry(&mut reader, words)?;
                self.entries[index].push(entry);
            }
        }
        if !reader.0.is_empty() {
            return Err("it is longer than its header says".into());
        }
        match self.entry_address.checked_sub(self.start(Section::Text)) {
            Some(offset) if offset <= self.length(Section::Text) => Ok(()),
            _ => Err(format!("the entry address {:#x} is outside its text", self.entry_address)),
        }
    }

    /// Gives the counts of the stored sections, and the number of symbols. The images are left as zeros.
    fn read_header(&mut self, header: &mut Reader) -> Checked<([Counts; 3], u32)> {
        // The two counts of page zero have nine bits each, and the flag byte holds their highest.
        let flags = at_most("the flag byte", header.number(1)?, 3)?;
        let stack_pages = at_most("the number of stack pages", header.number(1)?, MOST_STACK_PAGES.into())? as u8;
        let words = at_most("the length of page zero", header.number(1)? | (flags & 1) << 8, ZERO_PAGE_WORDS)?;
        let mut counts = [Counts { words, entries: header.number(1)? | (flags & 2) << 7 }; 3];
        for count in &mut counts[1..] {
            let words = at_most("the length of a segment", header.number(4)?, MEMORY_WORDS)?;
            *count = Counts { words, entries: header.number(4)? };
        }
        let bss_words = at_most("the length of bss", header.number(4)?, MEMORY_WORDS)?;
        let symbol_count = header.number(4)?;
        let entry_address = header.number(4)?;
        let images = counts.map(|count| vec![0; count.words as usize]);
        *self = Self { stack_pages, entry_address, images, bss_words, ..Self::default() };
        Ok((counts, symbol_count))
    }

    /// Reads the table of symbols, and the names that follow it.
    fn read_symbols(&mut self, count: u32, reader: &mut Reader<'a>) -> Checked<()> {
        let table = &mut Reader(reader.take(u64::from(count) * SYMBOL_BYTES)?);
        let marks = table.0.get(4).map_or(0, |&low_byte| u32::from(low_byte));
        self.names_entry = marks & ENTRY_ON_FIRST_WORD != 0 || self.entry_address != self.start(Section::Text);
        self.is_located = marks & LOC_IN_PAGE_ZERO != 0;
        let names_start = reader.0.len();
        for _ in 0..count {
            self.symbols.push(self.read_symbol(table, names_start - reader.0.len(), reader)?);
        }
        Ok(())
    }

    /// The names are in the order of their symbols, and `name_offset` bytes of them have been read.
    fn read_symbol(&self, table: &mut Reader, name_offset: usize, names: &mut Reader<'a>) -> Checked<Symbol<'a>> {
        let offset = table.number(4)?;
        let _marks = table.number(4)?;
        let code = table.number(4)?;
        let value = table.number(4)?;
        if offset as usize != name_offset {
            return Err(format!("a symbol's name offset is {offset}, where the next name is at {name_offset}"));
        }
        let length = memchr::memchr(0, names.0).ok_or("a symbol's name has no end")?;
        let name = &names.take(length as u64 + 1)?[..length];
        let kind = SymbolKind::from_code(code >> 1).ok_or_else(|| format!("a symbol has the kind {}", code >> 1))?;
        match kind {
            SymbolKind::Label(section) => at_most("a label's offset", value, self.length(section))?,
            SymbolKind::File => at_most("a file's offset", value, self.length(Section::Text))?,
            _ => value,
        };
        Ok(Symbol { name, kind, is_global: code & 1 != 0, value })
    }

    fn read_entry(&self, table: &mut Reader, section_words: u32) -> Checked<Entry> {
        let head = table.number(2)?;
        let offset = table.number(2)?;
        let symbol = head as usize >> 4;
        let code = head >> 1 & 7;
        let fault = match (SymbolKind::from_code(code), self.symbols.get(symbol)) {
            (None | Some(SymbolKind::File), _) => format!("has the kind {code}"),
            (_, None) => format!("names symbol {symbol}, and there are {}", self.symbols.len()),
            (Some(kind), Some(named)) if kind.is_undefined() && named.kind == SymbolKind::File => {
                "takes a file symbol for an undefined name".into()
            }
            _ if offset >= section_words => format!("is for word {offset} of a segment that has {section_words}"),
            (Some(kind), _) => {
                return Ok(Entry { offset: offset as u16, symbol, kind, is_byte_pointer: head & 1 != 0 });
            }
        };
        Err(format!("a relocation entry {fault}"))
    }

    /// Any other entry address shows by itself that `.ent` gave it.
    pub fn names_entry_on_first_word(&self) -> bool {
        self.names_entry && self.entry_address == self.start(Section::Text)
    }

    fn marks(&self) -> u32 {
        u32::from(self.names_entry_on_first_word()) * ENTRY_ON_FIRST_WORD
            + u32::from(self.is_located) * LOC_IN_PAGE_ZERO
    }

    fn header(&self) -> Vec<u8> {
        let counts =
            |index: usize| Counts { words: self.images[index].len() as u32, entries: self.entries[index].len() as u32 };
        let [zero, text, data] = [0, 1, 2].map(counts);
        let flags = zero.words >> 8 | zero.entries >> 8 << 1;
        let mut bytes = vec![flags as u8, self.stack_pages, zero.words as u8, zero.entries as u8];
        let symbols = self.symbols.len() as u32;
        let fields = [text.words, text.entries, data.words, data.entries, self.bss_words, symbols, self.entry_address];
        bytes.extend(fields.into_iter().flat_map(u32::to_le_bytes));
        bytes
    }

    pub fn write(&self) -> Vec<u8> {
        let mut bytes = self.header();
        bytes.extend(self.images.iter().flatten().flat_map(|word| word.to_le_bytes()));
        let mut names = Vec::new();
        for (number, symbol) in self.symbols.iter().enumerate() {
            let marks = if number == 0 { self.marks() } else { 0 };
            let fields =
                [names.len() as u32, marks, symbol.kind.code() << 1 | u32::from(symbol.is_global), symbol.value];
            bytes.extend(fields.into_iter().flat_map(u32::to_le_bytes));
            names.extend(symbol.name.iter().chain(&[0]));
        }
        bytes.append(&mut names);
        for entry in self.entries.iter().flatten() {
            let head = (entry.symbol << 4) as u16 | (entry.kind.code() as u16) << 1 | u16::from(entry.is_byte_pointer);
            bytes.extend([head, entry.offset].into_iter().flat_map(u16::to_le_bytes));
        }
        bytes
    }
}
