//! A line of source as tokens, and the bytes of a string.

use super::directive::{self, Directive};
use crate::source::Span;
use crate::syntax::{Flaw, Kind, Token, digits_value, punctuation};

/// How a backslash in a string reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escapes {
    /// It escapes a quote, and is otherwise itself.
    Plain,
    C,
}

static IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
        byte += 1;
    }
    table
};

/// Adds the tokens of the line at `start`, and gives the start of the next line.
pub fn lex_line<'s>(text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
    let (mut at, mut is_spaced) = (start, false);
    while let Some(&first) = text.get(at) {
        let rest = &text[at..];
        let word = || &rest[..1 + rest[1..].iter().take_while(|&&byte| IN_NAME[usize::from(byte)]).count()];
        let token = |kind, length: usize, value| Token::new(kind, &rest[..length], file.at(at..at + length), value);
        let valued = |kind, length, value| match value {
            Ok(value) => token(kind, length, value),
            Err(flaw) => token(Kind::Invalid(flaw), length, 0),
        };
        let token = match first {
            b'\n' => return at + 1,
            b';' => return memchr::memchr(b'\n', rest).map_or(text.len(), |end| at + end + 1),
            b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c' => {
                (at, is_spaced) = (at + 1, true);
                continue;
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' | b'#' => {
                let name = word();
                Token::name(name, file.at(at..at + name.len()))
            }
            b'0'..=b'9' => {
                let digits = word();
                valued(Kind::Number, digits.len(), number(digits))
            }
            b'"' => match string_length(rest, escapes_on_line(tokens)) {
                Ok(length) => token(Kind::String, length, 0),
                Err(length) => token(Kind::Invalid(Flaw::UnclosedQuote), length, 0),
            },
            b'\'' => {
                let (length, value) = character(rest);
                valued(Kind::Character, length, value)
            }
            _ => match punctuation(rest) {
                Some((kind, length)) => token(kind, length, 0),
                None => token(Kind::Invalid(Flaw::StrayCharacter), bstr::decode_utf8(rest).1, 0),
            },
        };
        tokens.push(Token { is_spaced, ..token });
        (at, is_spaced) = (at + token.text.len(), false);
    }
    at
}

fn number(text: &[u8]) -> Result<i64, Flaw> {
    match text {
        [b'0', b'x' | b'X', digits @ ..] => digits_value(digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => digits_value(digits, 2),
        digits => digits_value(digits, 10),
    }
}

/// The name of the label that the tokens start with, and the tokens after it.
#[inline]
pub fn split_label<'t, 's>(tokens: &'t [Token<'s>]) -> Option<(&'t Token<'s>, &'t [Token<'s>])> {
    let [first, second, rest @ ..] = tokens else { return None };
    let name = match (first.kind, second.kind) {
        (Kind::Colon, Kind::Name) => second,
        (Kind::Name, Kind::Colon) => first,
        _ => return None,
    };
    (name.text[0] != b'#').then_some((name, rest))
}

/// Where a string ends depends on its line's directive: `"a\\"` is closed only with C's escapes.
fn escapes_on_line(mut tokens: &[Token]) -> Escapes {
    while let Some((_, rest)) = split_label(tokens) {
        tokens = rest;
    }
    match tokens.first().and_then(directive::named) {
        Some(Directive::Data(format)) => format.escapes,
        _ => Escapes::C,
    }
}

/// With the quotes; or else the length of the rest of the line.
fn string_length(text: &[u8], escapes: Escapes) -> Result<usize, usize> {
    let mut at = 1;
    loop {
        match text[at..] {
            [] | [b'\n', ..] | [b'\r', b'\n', ..] => return Err(at),
            [b'"', ..] => return Ok(at + 1),
            _ => at += next_byte(&text[at..], escapes).1,
        }
    }
}

fn character(text: &[u8]) -> (usize, Result<i64, Flaw>) {
    if text.get(1).is_some_and(|&byte| byte != b'\n') {
        let (byte, length) = next_byte(&text[1..], Escapes::C);
        if text.get(1 + length) == Some(&b'\'') {
            return (length + 2, Ok(byte.into()));
        }
    }
    let inside = text[1..].iter().take_while(|byte| !b"'\n\r;".contains(byte)).count();
    if text.get(1 + inside) == Some(&b'\'') {
        (inside + 2, Err(Flaw::BadCharacter))
    } else {
        (1, Err(Flaw::UnclosedQuote))
    }
}

/// The byte that `text` starts with, and the length of its spelling.
#[inline]
fn next_byte(text: &[u8], escapes: Escapes) -> (u8, usize) {
    match (text, escapes) {
        ([b'\\', b'"', ..], _) => (b'"', 2),
        (&[b'\\', b'x', high, low, ..], Escapes::C) => {
            digits_value(&[high, low], 16).map_or((b'\\', 1), |it| (it as u8, 4))
        }
        (&[b'\\', letter, ..], Escapes::C) => match letter {
            b'0' => (0, 2),
            b'a' => (7, 2),
            b'b' => (8, 2),
            b't' => (9, 2),
            b'n' => (10, 2),
            b'v' => (11, 2),
            b'f' => (12, 2),
            b'r' => (13, 2),
            b'e' => (27, 2),
            b'\\' | b'\'' => (letter, 2),
            _ => (b'\\', 1),
        },
        _ => (text[0], 1),
    }
}

pub fn string_bytes<'s>(string: &Token<'s>, escapes: Escapes) -> impl Iterator<Item = u8> + 's {
    let mut rest = string.between_quotes();
    std::iter::from_fn(move || {
        let (byte, length) = (!rest.is_empty()).then(|| next_byte(rest, escapes))?;
        rest = &rest[length..];
        Some(byte)
    })
}
