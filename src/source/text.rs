//! The one place that knows how text is saved: a byte-order mark, and lines that end in LF, CR LF or CR.
//!
//! Text is bytes in any encoding that keeps ASCII. Nothing guesses which.

use std::ops::Range;

use bstr::ByteSlice;

pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The encoding that a byte-order mark declares, if it is one that does not keep ASCII.
pub fn declared_wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("UTF-16"),
        _ => None,
    }
}

/// Nothing if there is no lone CR. The text keeps its length, so that an offset in it is one in the file.
pub fn with_lone_cr_as_lf(text: &[u8]) -> Option<Vec<u8>> {
    let mut changed: Option<Vec<u8>> = None;
    for at in memchr::memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n')) {
        changed.get_or_insert_with(|| text.to_vec())[at] = b'\n';
    }
    changed
}

/// Each line, without its line end.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) = text.split_at(text.find_byteset("\r\n").unwrap_or(text.len()));
        text = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        Some(line)
    })
}

/// Where the lines of a text start. The limit on a file's size keeps offsets within 32 bits.
pub struct LineIndex {
    starts: Vec<u32>,
    text_length: usize,
}

impl LineIndex {
    pub fn of(text: &[u8]) -> Self {
        let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        let starts = std::iter::once(0).chain(ends.map(|end| end as u32 + 1));
        Self { starts: starts.collect(), text_length: text.len() }
    }

    /// The line that holds the byte at `offset`: its index from 0, and its bytes with their line end.
    pub fn line_around(&self, offset: usize) -> (usize, Range<usize>) {
        let index = self.starts.partition_point(|&start| start as usize <= offset) - 1;
        (index, self.line(index).expect("the first line starts at 0"))
    }

    /// The bytes of a line, with its line end.
    pub fn line(&self, index: usize) -> Option<Range<usize>> {
        let start = *self.starts.get(index)? as usize;
        let end = self.starts.get(index + 1).map_or(self.text_length, |&next| next as usize);
        Some(start..end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_line_ends_may_be_mixed() {
        let text = b"a\nb\r\nc\r\rd";
        assert_eq!(Vec::from_iter(lines(text)), [&b"a"[..], b"b", b"c", b"", b"d"]);
        assert_eq!(with_lone_cr_as_lf(text).unwrap(), b"a\nb\r\nc\n\nd");
        let index = LineIndex::of(text);
        assert_eq!([4, 5, 9].map(|offset| index.line_around(offset)), [(1, 2..5), (2, 5..7), (4, 8..9)]);
    }
}
