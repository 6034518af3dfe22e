//! Measuring a line without making tokens of it.

use crate::syntax::simd::{Block, length_before};

/// How many bytes are scanned at once.
const WINDOW: usize = 2 * Block::LENGTH;

/// Stands for the term in a pattern's key. No code holds it.
const GAP: u8 = b';';

/// Up to sixteen bytes of code, the first lowest, padded with zeros.
pub type Key = u128;

/// The pattern of a lone label.
pub const LABEL: Key = u16::from_le_bytes([GAP, b':']) as Key;

/// The start of the text that is still to be read.
pub struct NextLine<'s> {
    /// The text from the code on.
    text: &'s [u8],
    /// That of the code, which has no blanks round it and no comment.
    length: usize,
    /// From the comment or the line's end on.
    tail: &'s [u8],
}

/// A bit for each byte of a line that is of some kind, the first lowest.
#[derive(Clone, Copy)]
struct Scan {
    /// What ends the code. A zero does too, since a key could not tell it from the padding.
    stops: u64,
    blanks: u64,
}

impl Scan {
    /// Of the first [`WINDOW`] bytes. Zeros follow the end of the text.
    #[inline(always)]
    fn of(text: &[u8]) -> Self {
        let Some(window) = text.first_chunk::<WINDOW>() else { return Self::of_short(text) };
        let (first, second) = window.split_at(Block::LENGTH);
        let bits = |bytes| u64::from(Block::at_start(first).find(bytes) | Block::at_start(second).find(bytes) << 16);
        Self { stops: bits(b";\n\r\0"), blanks: bits(b" \t") }
    }

    #[cold]
    #[inline(never)]
    fn of_short(text: &[u8]) -> Self {
        let mut window = [0; WINDOW];
        window[..text.len()].copy_from_slice(text);
        Self::of(&window)
    }
}

impl<'s> NextLine<'s> {
    /// Absent if the line is too long to be known, or has no end.
    #[inline(always)]
    pub fn of(text: &'s [u8]) -> Option<Self> {
        let Scan { mut stops, mut blanks } = Scan::of(text);
        if stops == 0 {
            let further = Scan::of(&text[WINDOW..]);
            if further.stops == 0 {
                return None;
            }
            stops = further.stops << WINDOW;
            blanks |= further.blanks << WINDOW;
        }
        let stop = stops.trailing_zeros() as usize;
        if *text.get(stop)? == 0 {
            return None;
        }
        let not_blank = !blanks & ((1 << stop) - 1);
        let end = (u64::BITS - not_blank.leading_zeros()) as usize;
        let start = end.min(not_blank.trailing_zeros() as usize);
        Some(Self { text: &text[start..], length: end - start, tail: &text[stop..] })
    }

    pub fn code(&self) -> &'s [u8] {
        &self.text[..self.length]
    }

    /// All the text from the code's byte `start` on.
    pub fn text_from(&self, start: usize) -> &'s [u8] {
        &self.text[start..]
    }

    /// Absent if the code is too long.
    #[inline(always)]
    pub fn key(&self) -> Option<Key> {
        (self.length <= Block::LENGTH).then(|| key_of(self.text, self.length))
    }

    /// The same with a gap in place of the bytes from `start` to `end`.
    #[inline(always)]
    pub fn key_with_gap(&self, start: usize, end: usize) -> Option<Key> {
        let after = self.length.checked_sub(end).filter(|after| start + after < Block::LENGTH)?;
        let from_gap = key_of(&self.text[end..], after) << 8 | Key::from(GAP);
        Some(key_of(self.text, start) | from_gap << (8 * start))
    }

    /// Where the first word starts that is a number, or has five letters. Hardly a mnemonic or a register has so many.
    #[inline(always)]
    pub fn start_of_term(&self) -> Option<usize> {
        let block = Block::at_start(self.text);
        let in_code = !(u32::MAX << self.length.min(Block::LENGTH));
        let in_word = block.word_bytes(b"_$") & in_code;
        let starts = in_word & !(in_word << 1);
        let is_long = (1..5).fold(in_word, |is_long, letter| is_long & in_word >> letter);
        let is_number = block.find_within(b'0', b'9') | block.find(b"$");
        let terms = starts & (is_long | is_number);
        (terms != 0).then(|| terms.trailing_zeros() as usize)
    }

    /// The text after this line.
    #[inline(always)]
    pub fn rest(&self) -> &'s [u8] {
        let line_feed = if self.tail[0] == b'\n' { 0 } else { length_before(self.tail, b"\n") };
        self.tail.get(line_feed + 1..).unwrap_or_default()
    }
}

#[inline(always)]
fn key_of(text: &[u8], length: usize) -> Key {
    Key::from_le_bytes(Block::at_start(text).cut_to(length))
}
