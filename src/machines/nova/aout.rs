//! The a.out format: a header, the images of three segments, symbols, their names, and relocation entries.
//!
//! All fields are little-endian, with no padding. The images are already relocated for the object's own layout.

use super::MOST_STACK_PAGES;
use super::memory::{MEMORY_WORDS, Segment, ZERO_PAGE_WORDS, after_stack};

const SYMBOL_BYTES: u64 = 16;
/// An entry has 12 bits for its symbol.
pub const SYMBOL_NUMBERS: usize = 1 << 12;
/// The header has no room for these two flags, so they are in the first symbol's second word, which is otherwise 0.
const ENTRY_ON_FIRST_WORD: u32 = 1;
const LOC_IN_PAGE_ZERO: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Label(Segment),
    Undefined,
    /// Undefined, and used as an instruction's address.
    ZeroPageUndefined,
    File,
}

impl SymbolKind {
    /// By their codes, from 1.
    const ALL: [Self; 7] = [
        Self::Label(Segment::Zero),
        Self::Label(Segment::Text),
        Self::Label(Segment::Data),
        Self::Label(Segment::Bss),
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
    /// A label's offset in its segment, or the words of text before a file.
    pub value: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// That of the word, in its segment.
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
    /// These two are for [`Segment::STORED`].
    pub images: [Vec<u16>; 3],
    pub entries: [Vec<Entry>; 3],
    pub bss_words: u32,
    pub symbols: Vec<Symbol<'a>>,
}

/// What is wrong with a file.
type Checked<T> = Result<T, String>;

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

    pub fn length(&self, segment: Segment) -> u32 {
        self.images.get(segment as usize).map_or(self.bss_words, |image| image.len() as u32)
    }

    /// The address for which a segment's labels have been relocated.
    pub fn start(&self, segment: Segment) -> u32 {
        segment.start(after_stack(self.stack_pages), |segment| self.length(segment))
    }

    pub fn read(bytes: &'a [u8]) -> Checked<Self> {
        let mut object = Self::default();
        object.salvage(bytes).map(|()| object)
    }

    /// Fills an empty object with all that comes before any fault.
    pub fn salvage(&mut self, bytes: &'a [u8]) -> Checked<()> {
        let mut reader = Reader(bytes);
        let header = &mut Reader(reader.take(32).map_err(|_| "it is shorter than a header")?);
        let flags = at_most("the flag byte", header.number(1)?, 3)?;
        let stack_pages = at_most("the number of stack pages", header.number(1)?, MOST_STACK_PAGES.into())? as u8;
        let zero_words = at_most("the length of page zero", header.number(1)? | (flags & 1) << 8, ZERO_PAGE_WORDS)?;
        let mut counts = [(zero_words, header.number(1)? | (flags & 2) << 7); 3];
        for count in &mut counts[1..] {
            *count = (at_most("the length of a segment", header.number(4)?, MEMORY_WORDS)?, header.number(4)?);
        }
        let bss_words = at_most("the length of bss", header.number(4)?, MEMORY_WORDS)?;
        let (symbol_count, entry_address) = (header.number(4)?, header.number(4)?);

        let images = counts.map(|(words, _)| vec![0; words as usize]);
        *self = Self { stack_pages, entry_address, images, bss_words, ..Self::default() };
        for (image, (words, entries)) in self.images.iter_mut().zip(counts) {
            at_most("a segment's number of relocation entries", entries, words)?;
            image.iter_mut().try_for_each(|word| reader.number(2).map(|number| *word = number as u16))?;
        }
        let table = &mut Reader(reader.take(u64::from(symbol_count) * SYMBOL_BYTES)?);
        let marks = table.0.get(4).map_or(0, |&low_byte| u32::from(low_byte));
        self.names_entry = marks & ENTRY_ON_FIRST_WORD != 0 || entry_address != self.start(Segment::Text);
        self.is_located = marks & LOC_IN_PAGE_ZERO != 0;
        let names_start = reader.0.len();
        for _ in 0..symbol_count {
            self.symbols.push(self.read_symbol(table, names_start - reader.0.len(), &mut reader)?);
        }
        for (index, (words, entries)) in counts.into_iter().enumerate() {
            for _ in 0..entries {
                let entry = self.read_entry(&mut reader, words)?;
                self.entries[index].push(entry);
            }
        }
        match entry_address.checked_sub(self.start(Segment::Text)) {
            _ if !reader.0.is_empty() => Err("it is longer than its header says".into()),
            Some(offset) if offset <= self.length(Segment::Text) => Ok(()),
            _ => Err(format!("the entry address {entry_address:#x} is outside its text")),
        }
    }

    /// `names` is at `name_offset` in the names, which are in the symbols' order.
    fn read_symbol(&self, table: &mut Reader, name_offset: usize, names: &mut Reader<'a>) -> Checked<Symbol<'a>> {
        let [offset, _, code, value] = [table.number(4)?, table.number(4)?, table.number(4)?, table.number(4)?];
        if offset as usize != name_offset {
            return Err(format!("a symbol's name offset is {offset}, where the next name is at {name_offset}"));
        }
        let length = memchr::memchr(0, names.0).ok_or("a symbol's name has no end")?;
        let name = &names.take(length as u64 + 1)?[..length];
        let kind = SymbolKind::from_code(code >> 1).ok_or_else(|| format!("a symbol has the kind {}", code >> 1))?;
        match kind {
            SymbolKind::Label(segment) => at_most("a label's offset", value, self.length(segment))?,
            SymbolKind::File => at_most("a file's offset", value, self.length(Segment::Text))?,
            _ => value,
        };
        Ok(Symbol { name, kind, is_global: code & 1 != 0, value })
    }

    fn read_entry(&self, table: &mut Reader, segment_words: u32) -> Checked<Entry> {
        let (head, offset) = (table.number(2)?, table.number(2)?);
        let (symbol, code) = (head as usize >> 4, head >> 1 & 7);
        let fault = match (SymbolKind::from_code(code), self.symbols.get(symbol)) {
            (None | Some(SymbolKind::File), _) => format!("has the kind {code}"),
            (_, None) => format!("names symbol {symbol}, and there are {}", self.symbols.len()),
            (Some(kind), Some(named)) if kind.is_undefined() && named.kind == SymbolKind::File => {
                "takes a file symbol for an undefined name".into()
            }
            _ if offset >= segment_words => format!("is for word {offset} of a segment that has {segment_words}"),
            (Some(kind), _) => {
                return Ok(Entry { offset: offset as u16, symbol, kind, is_byte_pointer: head & 1 != 0 });
            }
        };
        Err(format!("a relocation entry {fault}"))
    }

    /// Any other entry address shows by itself that `.ent` gave it.
    pub fn names_entry_on_first_word(&self) -> bool {
        self.names_entry && self.entry_address == self.start(Segment::Text)
    }

    fn marks(&self) -> u32 {
        u32::from(self.names_entry_on_first_word()) * ENTRY_ON_FIRST_WORD
            + u32::from(self.is_located) * LOC_IN_PAGE_ZERO
    }

    pub fn write(&self) -> Vec<u8> {
        let [zero, text, data] =
            [0, 1, 2].map(|index| (self.images[index].len() as u32, self.entries[index].len() as u32));
        let mut bytes = vec![(zero.0 >> 8 | zero.1 >> 8 << 1) as u8, self.stack_pages, zero.0 as u8, zero.1 as u8];
        let header = [text.0, text.1, data.0, data.1, self.bss_words, self.symbols.len() as u32, self.entry_address];
        bytes.extend(header.into_iter().flat_map(u32::to_le_bytes));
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
