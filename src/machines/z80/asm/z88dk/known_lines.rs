//! The bytes of lines that have been assembled before.
//!
//! Half of a Z80 program is the same few thousand lines over and over: `ld a,(hl)`, `inc de`, `and 15`. Such a line
//! gives the same bytes wherever it stands, so its text is looked up before any tokens are made. That saves a fifth of
//! the work on a plain source.
//!
//! A line that is not known becomes the candidate. It is learnt if it turns out to be one instruction and no more, and
//! nothing has [forbidden](Context::forbid_learning) that on the way: no text macro, no expression beyond a plain
//! number, and no message. All is forgotten when a word may change its meaning: at a new macro, and at a change of CPU.

use foldhash::HashMap;

use super::context::Context;
use super::input::OpenFile;
use super::output::Symbols;
use crate::syntax::Token;
use crate::syntax::simd::{Block, length_before};

const MOST_LINES: usize = 50_000;
/// How many bytes are scanned at once.
const WINDOW: usize = 2 * Block::LENGTH;

/// The text of a line, padded with zeros.
type Key = (u64, u64);

/// The start of the text that is still to be read.
struct NextLine<'s> {
    /// Without the blanks round it and any comment.
    code: &'s [u8],
    key: Key,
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
    #[inline]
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
    #[inline]
    fn of(text: &'s [u8]) -> Option<Self> {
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
        if end - start > Block::LENGTH {
            return None;
        }
        let key = u128::from_le_bytes(Block::at_start(&text[start..]).cut_to(end - start));
        Some(Self { code: &text[start..end], key: (key as u64, (key >> 64) as u64), tail: &text[stop..] })
    }

    /// The text after this line.
    #[inline]
    fn rest(&self) -> &'s [u8] {
        let line_feed = if self.tail[0] == b'\n' { 0 } else { length_before(self.tail, b"\n") };
        self.tail.get(line_feed + 1..).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
struct Bytes {
    padded: [u8; 4],
    count: u8,
}

#[derive(Default)]
pub struct KnownLines<'s> {
    bytes: HashMap<Key, Bytes>,
    /// The code and the key of the last line that was not known.
    candidate: (&'s [u8], Key),
    /// How many names had become macros when the lines were learnt.
    macro_count: usize,
}

impl<'s> KnownLines<'s> {
    /// Assembles the blank and the known lines that come next in `file`.
    #[inline]
    pub fn assemble_next(
        &mut self,
        file: &mut OpenFile<'s>,
        macro_count: usize,
        symbols: &mut Symbols,
        cx: &mut Context,
    ) {
        if macro_count != self.macro_count {
            *self = Self { macro_count, ..Self::default() };
        }
        let mut unread = file.unread();
        let mut count = 0;
        while let Some(line) = NextLine::of(unread) {
            if !line.code.is_empty() {
                let Some(bytes) = self.bytes.get(&line.key) else {
                    self.candidate = (line.code, line.key);
                    cx.allow_learning();
                    break;
                };
                if !symbols.sections_mut().emit_statement(bytes.padded, bytes.count.into()) {
                    break;
                }
                symbols.locals.end_statement();
            }
            unread = line.rest();
            count += 1;
        }
        file.skip_lines(count, unread);
    }

    /// Keeps the `bytes` of an instruction, if that is all of the candidate.
    #[inline]
    pub fn learn(&mut self, instruction: &[Token], bytes: &[u8]) {
        let (code, key) = self.candidate;
        let first = instruction[0].text;
        let last = instruction[instruction.len() - 1].text;
        let mut known = Bytes { padded: [0; _], count: bytes.len() as u8 };
        if code.as_ptr_range() == (first.as_ptr()..last.as_ptr_range().end)
            && self.bytes.len() < MOST_LINES
            && let Some(place) = known.padded.get_mut(..bytes.len())
        {
            place.copy_from_slice(bytes);
            self.bytes.insert(key, known);
        }
    }
}
