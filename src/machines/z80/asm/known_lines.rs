//! The bytes of lines that have been assembled before.
//!
//! Half of a Z80 program is the same few thousand lines over and over: `ld a,(hl)`, `inc de`, `and 15`. Such a line
//! gives the same bytes wherever it stands, so the reader looks its text up before it makes any tokens.
//!
//! A line that is not known becomes the candidate. It is learnt if it turns out to be one instruction and no more, and
//! nothing has [spoilt](KnownLines::spoil) it on the way: no text macro, no expression beyond a plain number, and no
//! message. All is forgotten when a word may change its meaning: at a new macro, and at a change of CPU.

use foldhash::HashMap;

use crate::machines::z80::lexer::{LINE_ENDS, line_end_length};
use crate::syntax::Token;
use crate::syntax::simd::{Block, length_before};

/// A shorter file has too few lines twice. A fuzzer makes only short ones.
pub const SHORTEST_FILE: usize = if cfg!(fuzzing) { 0 } else { 8 << 10 };
const MOST_LINES: usize = 50_000;

/// The start of the text that is still to be read.
pub struct NextLine<'s> {
    /// Without the blanks round it and any comment.
    code: &'s [u8],
    key: Key,
    /// From the comment or the line's end on.
    tail: &'s [u8],
}

type Key = (u64, u64);

impl<'s> NextLine<'s> {
    /// Absent if the line is too long to be known, or has no end.
    #[inline(always)]
    pub fn of(text: &'s [u8]) -> Option<Self> {
        let find = |from: usize| {
            let (first, second) = text.get(from..)?.first_chunk::<{ 2 * Block::LENGTH }>()?.split_at(Block::LENGTH);
            let bits =
                |bytes| u64::from(Block::at_start(first).find(bytes) | Block::at_start(second).find(bytes) << 16);
            // A key is padded with zeros, so the text must have none.
            Some((bits(b";\n\r\0") << from, bits(b" \t") << from))
        };
        let (stops, blanks) = match find(0)? {
            (0, blanks) => find(2 * Block::LENGTH).filter(|it| it.0 != 0).map(|it| (it.0, blanks | it.1))?,
            near => near,
        };
        let stop = Some(stops.trailing_zeros() as usize).filter(|&stop| text[stop] != 0)?;
        let ink = !blanks & ((1 << stop) - 1);
        let end = (u64::BITS - ink.leading_zeros()) as usize;
        let start = end.min(ink.trailing_zeros() as usize);
        (end - start <= Block::LENGTH).then(|| {
            let key = u128::from_le_bytes(Block::at_start(&text[start..]).cut_to(end - start));
            Self { code: &text[start..end], key: (key as u64, (key >> 64) as u64), tail: &text[stop..] }
        })
    }

    #[inline(always)]
    pub fn is_blank(&self) -> bool {
        self.code.is_empty()
    }

    /// The text after this line.
    #[inline(always)]
    pub fn rest(&self) -> &'s [u8] {
        let end = &self.tail[if self.tail[0] == b';' { length_before(self.tail, LINE_ENDS) } else { 0 }..];
        end.get(line_end_length(end)..).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub struct Bytes {
    pub padded: [u8; 4],
    pub count: u8,
}

#[derive(Default)]
pub struct KnownLines<'s> {
    bytes: HashMap<Key, Bytes>,
    candidate: Option<(&'s [u8], Key)>,
    /// How many names had become macros when the lines were learnt.
    macro_count: usize,
}

impl<'s> KnownLines<'s> {
    #[inline(always)]
    pub fn look_up(&mut self, line: &NextLine<'s>, macro_count: usize) -> Option<Bytes> {
        if macro_count != self.macro_count {
            *self = Self { macro_count, ..Self::default() };
        }
        let known = self.bytes.get(&line.key).copied();
        if known.is_none() {
            self.candidate = Some((line.code, line.key));
        }
        known
    }

    /// The statement that is being assembled depends on more than its text, or does more than give bytes.
    #[inline(always)]
    pub fn spoil(&mut self) {
        self.candidate = None;
    }

    #[inline(always)]
    pub fn learn(&mut self, instruction: &[Token], bytes: &[u8]) {
        let Some((code, key)) = self.candidate.take() else { return };
        let (first, last) = (instruction[0].text, instruction[instruction.len() - 1].text);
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
