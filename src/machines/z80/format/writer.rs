//! The words and the string table that objects and libraries are made of.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::codes::{NONE, OBJECT_SIGNATURE};

/// On average.
pub const BYTES_IN_A_STRING: usize = 16;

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
    /// `header_words` are left zero, to be set later. `expected_size` leaves out the strings.
    pub fn new(signature: &[u8], header_words: usize, expected_size: usize, expected_strings: usize) -> Self {
        let mut writer = Self {
            bytes: Vec::with_capacity(expected_size + (4 + BYTES_IN_A_STRING) * expected_strings),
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

    #[inline]
    pub fn words<const COUNT: usize>(&mut self, words: [i32; COUNT]) {
        self.bytes.extend_from_slice(words.map(i32::to_le_bytes).as_flattened());
    }

    pub fn set_header_word(&mut self, index: usize, word: i32) {
        self.bytes[OBJECT_SIGNATURE.len() + 4 * index..][..4].copy_from_slice(&word.to_le_bytes());
    }

    /// Makes a word of the header point at what is written next.
    pub fn start_part(&mut self, header_word: usize) {
        self.set_header_word(header_word, self.bytes.len() as i32);
    }

    /// A list that ends with a zero word, or is absent if it is empty.
    pub fn list<T>(
        &mut self,
        header_word: usize,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return self.set_header_word(header_word, NONE);
        }
        self.start_part(header_word);
        items.for_each(|item| write(self, item));
        self.words([0]);
    }

    pub fn pad(&mut self) {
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
