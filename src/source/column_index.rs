//! The column of an offset, at a cost that does not grow with the line.
//!
//! A generated source may be one line with an error in each word, and counting from the line's start for each would
//! take quadratic time. So the index marks the width so far about every kilobyte, and counts from the nearest mark.

use std::ops::Range;
use std::sync::OnceLock;

/// About how many bytes lie between two marks.
const SPACING: usize = 1024;

/// Belongs to one text and one way to count. Its marks are made when it first meets a long line.
#[derive(Default)]
pub struct ColumnIndex(OnceLock<Vec<Mark>>);

#[derive(Clone, Copy)]
struct Mark {
    offset: usize,
    width_before: usize,
}

impl ColumnIndex {
    /// The `width` of `text[range]`, which starts with a whole character.
    pub fn measure(&self, text: &[u8], range: Range<usize>, width: impl Fn(&[u8]) -> usize) -> usize {
        if range.len() <= 2 * SPACING {
            return width(&text[range]);
        }
        let marks = self.0.get_or_init(|| marks_of(text, &width));
        let width_before = |offset| {
            let mark = marks[marks.partition_point(|mark| mark.offset <= offset) - 1];
            mark.width_before + width(&text[mark.offset..offset])
        };
        width_before(range.end) - width_before(range.start)
    }
}

fn marks_of(text: &[u8], width: impl Fn(&[u8]) -> usize) -> Vec<Mark> {
    let next = |mark: &Mark| {
        // No mark may cut a character of UTF-8, which has at most three bytes after its first.
        let rest = text.get(mark.offset + SPACING..)?;
        let offset = mark.offset + SPACING + rest.iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count();
        Some(Mark { offset, width_before: mark.width_before + width(&text[mark.offset..offset]) })
    };
    std::iter::successors(Some(Mark { offset: 0, width_before: 0 }), next).collect()
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;

    #[test]
    fn marks_agree_with_counting() {
        let text = ["é\n".as_bytes(), &b"a\xf0\x9f\x98\x80\xe9 \xe6\x97\xa5\x80\x80\x80".repeat(2000)].concat();
        let column_index = ColumnIndex::default();
        let width = |text: &[u8]| text.chars().count();
        for end in (3..=text.len()).step_by(101) {
            assert_eq!(column_index.measure(&text, 3..end, width), width(&text[3..end]), "{end}");
        }
    }
}
