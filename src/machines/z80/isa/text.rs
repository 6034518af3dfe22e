//! Cutting up the text of the tables, at compile time.

use crate::syntax::Keyword;

#[derive(Clone, Copy)]
pub struct Text(pub &'static [u8]);

impl Text {
    pub const fn new(text: &'static str) -> Self {
        Self(text.as_bytes())
    }

    /// Takes what stands before the next `separator`, or all that is left, without the blanks round it.
    pub const fn cut(&mut self, separator: u8) -> Self {
        let (bytes, len, mut end) = (self.0, self.0.len(), 0);
        while end < len && bytes[end] != separator {
            end += 1;
        }
        let (piece, rest) = bytes.split_at(end);
        self.0 = if let [_, rest @ ..] = rest { skip_blanks(rest) } else { rest };
        let mut piece = piece;
        while let [before @ .., b' ' | b'\r'] = piece {
            piece = before;
        }
        Self(piece)
    }

    /// As [`Self::cut`], while anything is left.
    pub const fn next(&mut self, separator: u8) -> Option<Self> {
        if self.0.is_empty() { None } else { Some(self.cut(separator)) }
    }

    /// The next line that is not empty or a comment.
    pub const fn next_line(&mut self) -> Option<Self> {
        loop {
            match self.next(b'\n') {
                Some(Self([] | [b'#', ..])) => {}
                line => return line,
            }
        }
    }

    /// The next word in capitals, with its digit if it has one.
    pub const fn next_variable(&mut self) -> Option<Keyword> {
        while let [first, rest @ ..] = self.0
            && !first.is_ascii_uppercase()
        {
            self.0 = rest;
        }
        let (bytes, len, mut end) = (self.0, self.0.len(), 0);
        while end < len && matches!(bytes[end], b'A'..=b'Z' | b'_' | b'1' | b'2') {
            end += 1;
        }
        let (word, rest) = bytes.split_at(end);
        self.0 = rest;
        if end == 0 { None } else { Some(Keyword::of(word)) }
    }

    pub const fn strip_prefix(&mut self, byte: u8) -> bool {
        match self.0 {
            [first, rest @ ..] if *first == byte => self.0 = skip_blanks(rest),
            _ => return false,
        }
        true
    }

    /// The number that this is, if it is one. Digits above 9 are small letters.
    pub const fn number(self, radix: u8) -> Option<u8> {
        let (mut rest, mut value) = (self.0, None);
        while let [first, others @ ..] = rest {
            let digit = match *first {
                b'0'..=b'9' => *first - b'0',
                b'a'..=b'f' if radix == 16 => *first - b'a' + 10,
                _ => return None,
            };
            value = Some(if let Some(high) = value { high * radix + digit } else { digit });
            rest = others;
        }
        value
    }

    pub const fn keyword(self) -> Keyword {
        Keyword::of(self.0)
    }

    /// Stops the compiler, and shows this text as the reason.
    pub const fn reject(self) -> ! {
        match str::from_utf8(self.0) {
            Ok(text) => panic!("{}", text),
            Err(_) => panic!("the tables are ASCII"),
        }
    }
}

const fn skip_blanks(mut bytes: &[u8]) -> &[u8] {
    while let [b' ', rest @ ..] = bytes {
        bytes = rest;
    }
    bytes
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
