//! `.TXT` and its kin: where a text ends, what it holds, and how its bytes go into words.

use std::ops::Range;

use super::lexer::Dg;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::lexing::Language;
use crate::syntax::simd::length_before;

/// What sets bit 0200 of each byte.
#[derive(Clone, Copy)]
pub enum Parity {
    None,
    Even,
    Odd,
    Forced,
}

#[derive(Clone, Copy)]
pub struct Packing {
    pub parity: Parity,
    /// `.TXTM`
    pub is_high_first: bool,
    /// `.TXTN`
    pub only_fills: bool,
}

impl Packing {
    pub const DEFAULT: Self = Self { parity: Parity::None, is_high_first: false, only_fills: false };

    /// How many words a text of so many bytes takes.
    pub fn word_count(self, bytes: usize) -> usize {
        (bytes + usize::from(!self.only_fills)).div_ceil(2)
    }

    pub fn pack(self, bytes: &[u8]) -> Vec<u16> {
        let byte_at = |index| bytes.get(index).map_or(0, |&byte| self.with_parity(byte & 0x7f));
        let join = if self.is_high_first { u16::from_be_bytes } else { u16::from_le_bytes };
        (0..self.word_count(bytes.len())).map(|word| join([byte_at(2 * word), byte_at(2 * word + 1)])).collect()
    }

    fn with_parity(self, byte: u8) -> u8 {
        let is_even = byte.count_ones().is_multiple_of(2);
        let is_set = match self.parity {
            Parity::None => false,
            Parity::Even => !is_even,
            Parity::Odd => is_even,
            Parity::Forced => true,
        };
        byte | u8::from(is_set) << 7
    }
}

/// What gives one byte.
pub enum Piece {
    Byte(u8),
    /// What stands between `<` and `>`, as offsets in the file.
    Expression(Range<usize>),
}

/// With the offset of the byte at fault.
enum Fault {
    NoDelimiter(usize),
    OpenBracket(usize),
    Endless(usize),
}

/// Of the text that `source` starts with, directive and all. A faulty one ends where reading can best go on.
pub fn length(source: &[u8]) -> usize {
    match scan(source, 0, |_| {}) {
        Ok(end) | Err(Fault::NoDelimiter(end)) => end,
        Err(Fault::OpenBracket(at)) => at + length_before(&source[at..], b"\r\n"),
        Err(Fault::Endless(_)) => source.len(),
    }
}

/// Visits the pieces of the text whose token is at `span` in `source`.
pub fn read(source: &[u8], span: Span, visit: impl FnMut(Piece)) -> Result<()> {
    let Err(fault) = scan(source, span.start as usize, visit) else { return Ok(()) };
    Err(match fault {
        Fault::NoDelimiter(_) => Diagnostic::error(span, "the text is missing")
            .help("it starts on this line, between two of any one character: `.TXT /TEXT/`"),
        Fault::OpenBracket(at) => Diagnostic::error(span.at(at..at + 1), "this `<` is not closed on its line")
            .help("in a text, `<15>` is the byte with that value; write `<74>` for the character `<`"),
        Fault::Endless(at) => Diagnostic::fatal(span.at(at..at + 1), "this text is never closed")
            .help(format!("it runs from its first character, {}, to the next of those", quoted(&source[at..=at]))),
    })
}

/// Gives the offset after the last delimiter. `start` is that of the directive.
fn scan(source: &[u8], start: usize, mut visit: impl FnMut(Piece)) -> Result<usize, Fault> {
    let after_directive = start + Dg::name(&source[start..]).length;
    let blanks = source[after_directive..].iter().take_while(|byte| b" \t\x0c,".contains(byte)).count();
    let opening = after_directive + blanks;
    let Some(&delimiter) = source.get(opening).filter(|byte| !b"\r\n".contains(byte)) else {
        return Err(Fault::NoDelimiter(after_directive));
    };
    let mut at = opening + 1;
    loop {
        match *source.get(at).ok_or(Fault::Endless(opening))? {
            byte if byte == delimiter => return Ok(at + 1),
            b'\r' | b'\n' => {}
            b'<' => {
                let closing = closing_bracket(source, at).ok_or(Fault::OpenBracket(at))?;
                visit(Piece::Expression(at + 1..closing));
                at = closing;
            }
            byte => visit(Piece::Byte(byte)),
        }
        at += 1;
    }
}

/// An expression may hold the delimiter, as in `/<10/2>/`, and a character may be any byte, as in `<">>`.
fn closing_bracket(source: &[u8], opening: usize) -> Option<usize> {
    let mut is_quoted = false;
    for (at, &byte) in source.iter().enumerate().skip(opening + 1) {
        match byte {
            b'\r' | b'\n' => break,
            _ if is_quoted => is_quoted = false,
            b';' => break,
            b'>' => return Some(at),
            _ => is_quoted = byte == b'"',
        }
    }
    None
}
