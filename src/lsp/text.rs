//! Byte offsets, and the protocol's lines and columns.

use bstr::ByteSlice;

use super::protocol::Position;
use crate::source::ColumnIndex;
use crate::source::text::{LineIndex, lines};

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

    fn width_of(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

/// The lines of one text. Bytes that are not UTF-8 count as the replacement characters that an editor shows for them.
pub struct Lines {
    line_index: LineIndex,
    column_index: ColumnIndex,
    encoding: Encoding,
}

impl Lines {
    pub fn of(text: &[u8], encoding: Encoding) -> Self {
        Self { line_index: LineIndex::of(text), column_index: ColumnIndex::default(), encoding }
    }

    pub fn position(&self, text: &[u8], offset: usize) -> Position {
        let offset = offset.min(text.len());
        let (index, line) = self.line_index.line_around(offset);
        let width = |text: &[u8]| {
            if text.is_ascii() {
                text.len()
            } else {
                text.chars().map(|character| self.encoding.width_of(character)).sum()
            }
        };
        Position { line: index as u32, character: self.column_index.measure(text, line.start..offset, width) as u32 }
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, text: &[u8], position: Position) -> usize {
        let Some(line) = self.line_index.line(position.line as usize) else { return text.len() };
        let content = lines(&text[line.clone()]).next().unwrap_or_default();
        let mut column = 0;
        for (start, _, character) in content.char_indices() {
            column += self.encoding.width_of(character);
            if column > position.character as usize {
                return line.start + start;
            }
        }
        line.start + content.len()
    }
}
