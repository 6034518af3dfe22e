//! Places in source text.

use std::fmt;
use std::ops::Range;
use std::path::Path;

index_vec::define_index_type! {
    /// A file in [`Sources`](super::Sources).
    pub struct FileId = u32;
}

/// The macro calls and includes that led to a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChainId(pub(super) u32);

impl ChainId {
    /// Text that was named on the command line.
    pub const ROOT: Self = Self(u32::MAX);
}

/// One link of a chain.
#[derive(Clone, Copy, Debug)]
pub enum Via {
    /// The directive that read the file.
    Include(Span),
    /// The name in the call.
    Macro(Span),
}

impl Via {
    pub fn span(self) -> Span {
        let (Self::Include(span) | Self::Macro(span)) = self;
        span
    }
}

/// A run of bytes in a file, and the way there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub chain: ChainId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The empty span at the start of a file.
    pub fn start_of(file: FileId, chain: ChainId) -> Self {
        Self { file, chain, start: 0, end: 0 }
    }

    /// Other bytes of the same file. The limit on a file's size keeps offsets within 32 bits.
    pub fn at(self, range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32, ..self }
    }

    /// Another line of a file that is known only by name.
    pub fn on_line(self, line: i32) -> Self {
        Self { start: line as u32, end: line as u32, ..self }
    }

    /// From here to the end of `last`, if that lies further on in the same text.
    pub fn to(self, last: Self) -> Self {
        let same_text = self.file == last.file && self.chain == last.chain;
        if same_text { Self { end: self.end.max(last.end), ..self } } else { self }
    }

    /// The same text, whatever has led to it.
    pub fn unchained(self) -> Self {
        Self { chain: ChainId::ROOT, ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A span as a person counts it: lines and characters from 1.
#[derive(Clone, Copy, Debug)]
pub struct Position<'s> {
    pub path: &'s Path,
    pub line: i64,
    /// Absent when the place is not in text that we have read.
    pub column: Option<usize>,
}

impl fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", super::shown(self.path), self.line)?;
        if let Some(column) = self.column {
            write!(f, ":{column}")?;
        }
        Ok(())
    }
}
