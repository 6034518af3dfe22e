//! Byte offsets, and the protocol's lines and columns.

use bstr::ByteSlice;
use lsp_types::Position;

use crate::source::Ruler;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|encoding| encoding.name() == name)
    }

    /// The bytes and the columns of each character. What is not UTF-8, an editor shows as Latin-1.
    fn characters(self, text: &[u8]) -> impl Iterator<Item = (usize, usize)> {
        let valid = text.utf8_chunks().flat_map(|chunk| {
            let strays = chunk.invalid().iter().map(|&byte| (1, char::from(byte)));
            chunk.valid().chars().map(|character| (character.len_utf8(), character)).chain(strays)
        });
        valid.map(move |(length, character)| match self {
            Self::Utf8 => (length, character.len_utf8()),
            Self::Utf16 => (length, character.len_utf16()),
            Self::Utf32 => (length, 1),
        })
    }
}

/// Where the lines of a text start. They end in LF, CR LF or CR.
pub struct Lines {
    starts: Vec<usize>,
    encoding: Encoding,
    ruler: Ruler,
}

impl Lines {
    pub fn of(text: &[u8], encoding: Encoding) -> Self {
        let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        Self { starts: std::iter::once(0).chain(ends.map(|end| end + 1)).collect(), encoding, ruler: Ruler::default() }
    }

    pub fn position(&self, text: &[u8], offset: usize) -> Position {
        let offset = offset.min(text.len());
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let width = |text: &[u8]| {
            if text.is_ascii() { text.len() } else { self.encoding.characters(text).map(|it| it.1).sum() }
        };
        Position::new(line as u32, self.ruler.measure(text, self.starts[line]..offset, width) as u32)
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, text: &[u8], position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return text.len() };
        let rest = &text[start..];
        let mut column = 0;
        let before = self.encoding.characters(&rest[..rest.find_byteset("\r\n").unwrap_or(rest.len())]);
        let before = before.take_while(|(_, width)| {
            column += width;
            column <= position.character as usize
        });
        start + before.map(|(length, _)| length).sum::<usize>()
    }
}
