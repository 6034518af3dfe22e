//! Cutting text at its white space, a window at a time, so that a word's length costs no mispredicted branch.

use std::ops::Range;

use super::Dialect;
use crate::syntax::simd::Block;

const WINDOW: usize = 3 * Block::LENGTH;

pub struct Words<'s> {
    text: &'s [u8],
    dialect: Dialect,
    /// Where the window starts, and where the next will.
    window: usize,
    next_window: usize,
    /// A bit for each word's first byte, and for the byte after each word's last. Those that were given are cleared.
    starts: u64,
    ends: u64,
}

impl<'s> Words<'s> {
    #[inline(always)]
    pub fn new(text: &'s [u8], from: usize, dialect: Dialect) -> Self {
        Self { text, dialect, window: from, next_window: from, starts: 0, ends: 0 }
    }

    #[inline(always)]
    fn open_window(&mut self) {
        let spaces = |offset: usize| {
            let block = Block::at_start(self.text.get(self.next_window + offset..).unwrap_or_default());
            u64::from(self.dialect.spaces_in(block)) << offset
        };
        let spaces = spaces(0) | spaces(Block::LENGTH) | spaces(2 * Block::LENGTH);
        let ink = spaces ^ ((1 << WINDOW) - 1);
        (self.window, self.starts, self.ends) = (self.next_window, ink & !(ink << 1), spaces & ink << 1);
        // A word that is cut off starts the next window.
        self.next_window += (u64::BITS - spaces.leading_zeros()) as usize;
    }

    #[inline(always)]
    fn word_longer_than_window(&mut self) -> Range<usize> {
        self.next_window += self.text[self.window..].iter().take_while(|&&byte| !self.dialect.is_space(byte)).count();
        self.window..self.next_window
    }
}

impl Iterator for Words<'_> {
    type Item = Range<usize>;

    #[inline(always)]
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
        (self.starts, self.ends) = (self.starts & (self.starts - 1), self.ends & (self.ends - 1));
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
