//! The `.lis` file, which z88dk's tools parse, so every column is theirs.

use std::ops::Range;
use std::path::Path;

use bstr::ByteVec;

use super::expression::{store_number, stored_operator};
use super::lexer::literal;
use crate::machines::z80::object::{Details, Line};
use crate::object::SectionId;
use crate::source::{Result, limits};
use crate::syntax::{Kind, Token};

const BYTES_IN_A_ROW: usize = 8;
/// All of a row but the source: its columns and its line end.
const ROW_WIDTH: usize = 33;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListingStyle {
    Plain,
    /// Each statement that differs from its line gets a row of its own.
    WithExpansions,
}

enum Text<'s> {
    Read(Line, &'s [u8]),
    Expanded(Vec<u8>),
}

struct Row<'s> {
    text: Text<'s>,
    address: i64,
    bytes: Vec<(SectionId, Range<u32>)>,
}

pub struct Listing<'s> {
    style: ListingStyle,
    is_on: bool,
    rows: Vec<Row<'s>>,
    last_line: &'s [u8],
    /// About how long the file will be. Past the limit, no row is added.
    size: u64,
}

impl<'s> Listing<'s> {
    pub fn new(style: ListingStyle) -> Self {
        Self { style, is_on: true, rows: Vec::new(), last_line: b"", size: 0 }
    }

    /// While it is off, nothing is added.
    pub fn switch(&mut self, is_on: bool) {
        self.is_on = is_on;
    }

    fn add_row(&mut self, text: Text<'s>) {
        if self.is_on && self.size <= limits::REPORT_SIZE.max {
            let length = match &text {
                Text::Read(_, text) => text.len(),
                Text::Expanded(text) => text.len(),
            };
            self.size += (ROW_WIDTH + length) as u64;
            self.rows.push(Row { text, address: 0, bytes: Vec::new() });
        }
    }

    pub fn check_size(&self, source: &Path) -> Result<()> {
        limits::REPORT_SIZE.check(self.size, source)
    }

    pub fn add_line(&mut self, line: Line, text: &'s [u8]) {
        self.last_line = text;
        self.add_row(Text::Read(line, text.trim_ascii_end()));
    }

    pub fn add_statement(&mut self, statement: &[Token]) {
        if self.style == ListingStyle::WithExpansions {
            let text = respell(statement);
            let is_visible = |byte: &&u8| !byte.is_ascii_whitespace();
            if !text.iter().filter(is_visible).eq(self.last_line.iter().filter(is_visible)) {
                self.add_row(Text::Expanded(text));
            }
        }
    }

    pub fn add_bytes(&mut self, section: SectionId, range: Range<u32>, address: i64) {
        let Some(row) = self.rows.last_mut().filter(|_| self.is_on) else { return };
        self.size += (range.len() * ROW_WIDTH / BYTES_IN_A_ROW) as u64;
        match row.bytes.last_mut() {
            Some((last_section, last)) if *last_section == section && last.end == range.start => last.end = range.end,
            Some(_) => row.bytes.push((section, range)),
            None => {
                row.address = address;
                row.bytes = vec![(section, range)];
            }
        }
    }

    /// `sections` has the bytes, with a provisional value in each field that is left to the linker.
    pub fn print(&self, details: &Details, sections: &[Vec<u8>]) -> Vec<u8> {
        let mut out = Vec::new();
        let mut heading = None;
        for row in &self.rows {
            let bytes = row
                .bytes
                .iter()
                .flat_map(|(section, range)| &sections[section.index()][range.start as usize..range.end as usize]);
            let nibbles = bytes.flat_map(|byte| [byte >> 4, byte & 15]);
            let digits: String = nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)).collect();
            let (first, rest) = digits.split_at(digits.len().min(2 * BYTES_IN_A_ROW));
            let (number, mark, text) = match &row.text {
                Text::Read(line, text) => {
                    let file = &details.files[line.file as usize];
                    if heading.replace(file) != Some(file) {
                        out.extend([file, &b":\n"[..]].concat());
                    }
                    (if line.number > 0 { line.number.to_string() } else { String::new() }, "", *text)
                }
                Text::Expanded(text) => (String::new(), "      + ", text.as_slice()),
            };
            let address = if first.is_empty() { String::new() } else { format!("{:04x}", row.address) };
            out.push_str(format!("{number:>6}  {address:4}  {first:16}  {mark}"));
            out.extend([text, b"\n"].concat());
            for digits in rest.as_bytes().chunks(2 * BYTES_IN_A_ROW) {
                let mut row = [b' '; ROW_WIDTH];
                row[14..][..digits.len()].copy_from_slice(digits);
                row[ROW_WIDTH - 1] = b'\n';
                out.extend(row);
            }
        }
        out
    }
}

/// With numbers in decimal, and a blank only between two words.
fn respell(statement: &[Token]) -> Vec<u8> {
    let mut text: Vec<u8> = Vec::new();
    for token in statement {
        let mut spelling = Vec::new();
        match token.kind {
            Kind::Number | Kind::Character => store_number(literal(token), &mut spelling),
            _ => spelling.extend_from_slice(stored_operator(token)),
        }
        let is_in_word =
            |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_@".contains(byte));
        if is_in_word(text.last()) && is_in_word(spelling.first()) {
            text.push(b' ');
        }
        text.extend(spelling);
    }
    text
}
