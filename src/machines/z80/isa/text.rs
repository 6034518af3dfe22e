//! Cutting up the text of the tables, at compile time.
//!
//! The compiler interprets this code, and every call costs it microseconds. With `split_at` and its like, that would be
//! most of the crate's build time. Hence the offsets and the bare loops.

use crate::syntax::Keyword;

#[derive(Clone, Copy)]
pub struct Text {
    bytes: &'static [u8],
    start: usize,
    end: usize,
}

impl Text {
    pub const fn new(text: &'static str) -> Self {
        Self { bytes: text.as_bytes(), start: 0, end: text.len() }
    }

    pub const fn len(self) -> usize {
        self.end - self.start
    }

    pub const fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub const fn is(mut self, mut other: Self) -> bool {
        loop {
            match (self.next_byte(), other.next_byte()) {
                (None, None) => return true,
                (Some(own), Some(others)) if own == others => {}
                _ => return false,
            }
        }
    }

    /// Takes what stands before the next `separator`, or all that is left, without the blanks round it.
    pub const fn cut(&mut self, separator: u8) -> Self {
        let Self { bytes, start, end } = *self;
        let mut at = start;
        while at < end && bytes[at] != separator {
            at += 1;
        }
        let mut piece = Self { bytes, start, end: at };
        while piece.end > start && matches!(bytes[piece.end - 1], b' ' | b'\r') {
            piece.end -= 1;
        }
        at += (at < end) as usize;
        while at < end && bytes[at] == b' ' {
            at += 1;
        }
        self.start = at;
        piece
    }

    /// As [`Self::cut`], while anything is left.
    pub const fn next(&mut self, separator: u8) -> Option<Self> {
        if self.start == self.end { None } else { Some(self.cut(separator)) }
    }

    /// The next line that is not empty or a comment.
    pub const fn next_line(&mut self) -> Option<Self> {
        while let Some(line) = self.next(b'\n') {
            if line.start < line.end && line.bytes[line.start] != b'#' {
                return Some(line);
            }
        }
        None
    }

    pub const fn next_byte(&mut self) -> Option<u8> {
        if self.start == self.end {
            return None;
        }
        self.start += 1;
        Some(self.bytes[self.start - 1])
    }

    /// The next word in capitals, with its digit if it has one.
    pub const fn next_variable(&mut self) -> Option<Keyword> {
        let Self { bytes, mut start, end } = *self;
        while start < end && (bytes[start] < b'A' || bytes[start] > b'Z') {
            start += 1;
        }
        let mut at = start;
        while at < end && matches!(bytes[at], b'A'..=b'Z' | b'_' | b'1' | b'2') {
            at += 1;
        }
        self.start = at;
        if at == start { None } else { Some(Self { bytes, start, end: at }.keyword()) }
    }

    /// Removes `prefix`, if the text starts with it.
    pub const fn strip_prefix(&mut self, prefix: &[u8]) -> bool {
        let mut at = self.start;
        let mut rest = prefix;
        while let [byte, others @ ..] = rest {
            if at == self.end || self.bytes[at] != *byte {
                return false;
            }
            at += 1;
            rest = others;
        }
        self.start = at;
        true
    }

    /// Removes `suffix`, if the text ends with it.
    pub const fn strip_suffix(&mut self, suffix: &[u8]) -> bool {
        let mut at = self.end;
        let mut rest = suffix;
        while let [others @ .., byte] = rest {
            if at == self.start || self.bytes[at - 1] != *byte {
                return false;
            }
            at -= 1;
            rest = others;
        }
        self.end = at;
        true
    }

    /// The number that this is, if it is one. Digits above 9 are small letters.
    pub const fn number(self, radix: u8) -> Option<u8> {
        let mut at = self.start;
        let mut value = 0;
        while at < self.end {
            value = match self.bytes[at] {
                digit @ b'0'..=b'9' => value * radix + (digit - b'0'),
                letter @ b'a'..=b'f' if radix == 16 => value * radix + (letter - b'a' + 10),
                _ => return None,
            };
            at += 1;
        }
        if at == self.start { None } else { Some(value) }
    }

    /// The text as a key, which keeps its capitals, since the class `R` is not the register `r`.
    pub const fn keyword(self) -> Keyword {
        self.pack(0)
    }

    /// The same in small letters.
    pub const fn folded_keyword(self) -> Keyword {
        self.pack(b'a' - b'A')
    }

    const fn pack(self, bits_to_set: u8) -> Keyword {
        let mut at = self.end;
        let mut packed = 0;
        assert!(self.end - self.start <= 8, "a word in a table has at most eight bytes");
        while at > self.start {
            at -= 1;
            packed = packed << 8 | (self.bytes[at] | bits_to_set) as u64;
        }
        Keyword::from_packed(packed)
    }

    /// Stops the compiler, and shows this text as the reason.
    pub const fn reject(self) -> ! {
        match str::from_utf8(self.bytes.split_at(self.end).0.split_at(self.start).1) {
            Ok(text) => panic!("{}", text),
            Err(_) => panic!("the tables are ASCII"),
        }
    }
}

/// A list that is filled at compile time.
pub struct List<T, const CAPACITY: usize> {
    pub items: [T; CAPACITY],
    pub len: usize,
}

/// Some neighbours in a [`List`]. Unlike a slice, it needs no relocation when the program starts.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub start: u16,
    pub end: u16,
}

impl<T: Copy, const CAPACITY: usize> List<T, CAPACITY> {
    pub const fn new(filler: T) -> Self {
        Self { items: [filler; CAPACITY], len: 0 }
    }

    pub const fn push(&mut self, item: T) {
        self.items[self.len] = item;
        self.len += 1;
    }

    /// What has been pushed since the length was `start`.
    pub const fn since(&self, start: usize) -> Run {
        Run { start: start as u16, end: self.len as u16 }
    }

    #[inline]
    pub fn run(&self, run: Run) -> &[T] {
        &self.items[run.start.into()..run.end.into()]
    }
}
