//! Cutting text into tokens. In Uxntal a token is any run of bytes between white space.
//!
//! Words are short and of all lengths, so a loop over their bytes would end in a mispredicted branch at each one.
//! Instead the lexer finds all the white space in a window of text at once, as a mask, and reads the words from it.

use std::ops::Range;

use super::dialect::Dialect;
use crate::syntax::simd::Block;

/// A set of runes, which are all in ASCII.
#[derive(Clone, Copy, Default)]
pub struct Runes(u128);

impl Runes {
    pub fn add(&mut self, byte: u8) {
        self.0 |= 1_u128.unbounded_shl(byte.into());
    }

    pub fn has(self, byte: u8) -> bool {
        self.0.unbounded_shr(byte.into()) & 1 == 1
    }
}

const WINDOW: usize = 3 * Block::LENGTH;

/// The range of each word in a text.
pub struct Words<'s> {
    text: &'s [u8],
    dialect: Dialect,
    /// Where the window starts, and where the next will.
    window: usize,
    next_window: usize,
    /// A bit for the first byte of each word in the window that is still to come.
    starts: u64,
    /// A bit for the byte after each of those words.
    ends: u64,
}

impl<'s> Words<'s> {
    #[inline]
    pub fn new(text: &'s [u8], from: usize, dialect: Dialect) -> Self {
        Self { text, dialect, window: from, next_window: from, starts: 0, ends: 0 }
    }

    #[inline]
    fn open_window(&mut self) {
        let spaces = |offset: usize| {
            let block = Block::at_start(self.text.get(self.next_window + offset..).unwrap_or_default());
            u64::from(self.dialect.spaces_in(block)) << offset
        };
        let spaces = spaces(0) | spaces(Block::LENGTH) | spaces(2 * Block::LENGTH);
        let letters = spaces ^ ((1 << WINDOW) - 1);
        self.window = self.next_window;
        self.starts = letters & !(letters << 1);
        self.ends = spaces & letters << 1;
        // The next window starts after the last space, so that it holds the whole of a word that this one cuts off.
        self.next_window += (u64::BITS - spaces.leading_zeros()) as usize;
    }

    #[inline]
    fn word_longer_than_window(&mut self) -> Range<usize> {
        self.next_window += self.text[self.window..].iter().take_while(|&&byte| !self.dialect.is_space(byte)).count();
        self.window..self.next_window
    }
}

impl Iterator for Words<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        while self.ends == 0 {
            if self.next_window >= self.text.len() {
                return None;
            }
            self.open_window();
            if self.next_window == self.window {
                return Some(self.word_longer_than_window());
            }
        }
        let first = |bits: u64| self.window + bits.trailing_zeros() as usize;
        let word = first(self.starts)..first(self.ends);
        self.starts &= self.starts - 1;
        self.ends &= self.ends - 1;
        Some(word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_gaps_of_every_length_are_cut_as_a_plain_loop_cuts_them() {
        for dialect in [Dialect::Modern, Dialect::Classic] {
            for (length, byte) in (0..2 * WINDOW + 2).flat_map(|length| (0..=255).map(move |byte| (length, byte))) {
                let text = [b"a ", &*b"b".repeat(length), &[byte], b"c", &b"\n".repeat(length), b"d"].concat();
                let plainly = text.split(|&byte| dialect.is_space(byte)).filter(|word| !word.is_empty());
                assert!(Words::new(&text, 0, dialect).map(|word| &text[word]).eq(plainly), "{text:?}");
            }
        }
    }
}
