//! The file control block, in which a CP/M program names a file and keeps its place in it.

use bstr::ByteSlice;

use crate::machines::z80::system::cpu::Processor;

pub const RECORD_BYTES: u64 = 128;
pub const RECORDS_PER_EXTENT: u64 = 128;
const EXTENTS_PER_MODULE: u64 = 32;

/// The offsets of the fields.
const NAME: usize = 1;
const EXTENT: usize = 12;
const MODULE: usize = 14;
const RECORD_COUNT: usize = 15;
const NEW_NAME: usize = 17;
const CURRENT_RECORD: usize = 32;
const RANDOM_RECORD: usize = 33;
const FCB_BYTES: usize = 36;

const STEM_LENGTH: usize = 8;
pub const ANY: u8 = b'?';

/// Eight characters and three, in upper case and filled up with blanks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name(pub [u8; 11]);

impl Name {
    /// Nothing if CP/M cannot spell the file's name.
    pub fn of_file(file: &str) -> Option<Self> {
        let (stem, ending) = file.split_once('.').unwrap_or((file, ""));
        let name = Self(format!("{stem:8}{ending:3}").to_ascii_uppercase().into_bytes().try_into().ok()?);
        name.to_file().is_some_and(|spelt| spelt.eq_ignore_ascii_case(file)).then_some(name)
    }

    /// In lower case. Nothing if it is no plain name for a file.
    pub fn to_file(self) -> Option<String> {
        let (stem, ending) = self.0.split_at(STEM_LENGTH);
        let [stem, ending] = [stem, ending].map(|part| part.trim_end_with(|character| character == ' '));
        let is_plain = |part: &[u8]| part.iter().all(|byte| byte.is_ascii_graphic() && !br"./\:?*".contains(byte));
        if stem.is_empty() || !is_plain(stem) || !is_plain(ending) {
            return None;
        }
        let file = if ending.is_empty() { stem.to_vec() } else { [stem, ending].join(&b'.') };
        Some(file.to_ascii_lowercase().to_str_lossy().into_owned())
    }

    pub fn matches(self, name: Self) -> bool {
        self.0.iter().zip(name.0).all(|(&wanted, found)| wanted == ANY || wanted == found)
    }
}

/// The drive and the name that a word of the command line gives.
pub fn parse(word: &[u8]) -> Vec<u8> {
    let (drive, file) = match word {
        [letter @ b'A'..=b'P', b':', file @ ..] => (letter - b'A' + 1, file),
        _ => (0, word),
    };
    let file = &file[..file.find_byteset("=_:;<>,").unwrap_or(file.len())];
    let (stem, ending) = file.split_once_str(".").unwrap_or((file, b""));
    let field = |text: &[u8], length| {
        let (start, filler) = text.split_once_str("*").map_or((text, b' '), |(start, _)| (start, ANY));
        Vec::from_iter(start.iter().copied().chain(std::iter::repeat(filler)).take(length))
    };
    [vec![drive], field(stem, STEM_LENGTH), field(ending, 3)].concat()
}

/// A copy of one in memory.
pub struct Fcb {
    address: u16,
    bytes: [u8; FCB_BYTES],
    /// Many programs leave no room for the last three bytes, so only those that a call has changed are stored.
    changed: Vec<usize>,
}

impl Fcb {
    pub fn at(address: u16, processor: &Processor) -> Self {
        let bytes = std::array::from_fn(|offset| processor.peek(address.wrapping_add(offset as u16)));
        Self { address, bytes, changed: Vec::new() }
    }

    pub fn store(&self, processor: &mut Processor) {
        for &offset in &self.changed {
            processor.poke_all(self.address.wrapping_add(offset as u16), &[self.bytes[offset]]);
        }
    }

    fn set(&mut self, offset: usize, value: u64) {
        self.bytes[offset] = value as u8;
        self.changed.push(offset);
    }

    pub fn name(&self) -> Name {
        self.name_at(NAME)
    }

    /// For renaming.
    pub fn new_name(&self) -> Name {
        self.name_at(NEW_NAME)
    }

    /// The top bit of each character is an attribute.
    fn name_at(&self, start: usize) -> Name {
        Name(std::array::from_fn(|offset| (self.bytes[start + offset] & 0x7f).to_ascii_uppercase()))
    }

    pub fn set_name(&mut self, name: Name) {
        (NAME..).zip(name.0).for_each(|(offset, byte)| self.set(offset, byte.into()));
    }

    /// What a search is to find: a `?` for the drive means all, and one for the extent means all of a file's.
    pub fn pattern(&self) -> (Name, Option<u64>) {
        match (self.bytes[0], self.bytes[EXTENT]) {
            (ANY, _) => (Name([ANY; _]), None),
            (_, ANY) => (self.name(), None),
            (_, extent) => (self.name(), Some(extent.into())),
        }
    }

    /// Opening a file goes to its first module, and keeps the extent and the record that the program has set.
    pub fn open(&mut self) {
        self.set(MODULE, 0);
    }

    pub fn extent(&self) -> u64 {
        u64::from(self.bytes[MODULE] & 0x3f) * EXTENTS_PER_MODULE + u64::from(self.bytes[EXTENT] & 0x1f)
    }

    /// The record that is next in sequence.
    pub fn record(&self) -> u64 {
        self.extent() * RECORDS_PER_EXTENT + u64::from(self.bytes[CURRENT_RECORD])
    }

    pub fn go_to(&mut self, record: u64) {
        let extent = record / RECORDS_PER_EXTENT;
        self.set(CURRENT_RECORD, record % RECORDS_PER_EXTENT);
        self.set(EXTENT, extent % EXTENTS_PER_MODULE);
        self.set(MODULE, extent / EXTENTS_PER_MODULE);
    }

    /// The last record of an extent leaves 128 here, and the next call moves on to another extent.
    pub fn advance(&mut self) {
        self.set(CURRENT_RECORD, u64::from(self.bytes[CURRENT_RECORD]) + 1);
    }

    pub fn note_size(&mut self, size: u64) {
        self.set(RECORD_COUNT, records_in(self.extent(), size));
    }

    pub fn random_record(&self) -> u64 {
        self.bytes[RANDOM_RECORD..].iter().rfold(0, |record, &byte| record << 8 | u64::from(byte))
    }

    pub fn set_random_record(&mut self, record: u64) {
        (0..3).for_each(|index| self.set(RANDOM_RECORD + index, record >> (8 * index)));
    }
}

/// How many records of a file of `size` bytes lie in one of its extents.
fn records_in(extent: u64, size: u64) -> u64 {
    size.div_ceil(RECORD_BYTES).saturating_sub(extent * RECORDS_PER_EXTENT).min(RECORDS_PER_EXTENT)
}

/// An extent as the directory lists it. It names a block for each 4 KiB, since programs add those up for a file's size.
pub fn directory_entry(name: Name, extent: u64, size: u64) -> Vec<u8> {
    const RECORDS_PER_BLOCK: u64 = 32;
    let records = records_in(extent, size);
    let place = [extent % EXTENTS_PER_MODULE, 0, extent / EXTENTS_PER_MODULE, records].map(|field| field as u8);
    let blocks = (0..8).flat_map(|block| [u8::from(block < records.div_ceil(RECORDS_PER_BLOCK)) * 4, 0]);
    std::iter::once(0).chain(name.0).chain(place).chain(blocks).collect()
}
