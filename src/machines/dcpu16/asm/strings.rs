//! The bytes of a string. Its directive decides which escapes it has.

use crate::syntax::lexing::simple_escape;
use crate::syntax::{Kind, Token, digits_value};

pub const PACKED_PREFIX: &[u8] = b"p";

/// How a backslash in a string reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escapes {
    /// It escapes a quote, and is otherwise itself.
    Plain,
    C,
}

/// The byte that `text` starts with, and the length of its spelling.
#[inline]
pub fn next_byte(text: &[u8], escapes: Escapes) -> (u8, usize) {
    match (text, escapes) {
        ([b'\\', b'"', ..], _) => (b'"', 2),
        (&[b'\\', b'x', high, low, ..], Escapes::C) => {
            digits_value(&[high, low], 16).map_or((b'\\', 1), |byte| (byte as u8, 4))
        }
        ([b'\\', b'0', ..], Escapes::C) => (0, 2),
        (&[b'\\', letter, ..], Escapes::C) => simple_escape(letter).map_or((b'\\', 1), |byte| (byte, 2)),
        _ => (text[0], 1),
    }
}

/// The first escape in a plain string that only a C string would read.
pub fn first_escape_of_c<'s>(string: &Token<'s>) -> Option<&'s [u8]> {
    let text = string.between_quotes();
    memchr::memchr_iter(b'\\', text).find_map(|start| {
        let (_, length) = next_byte(&text[start..], Escapes::C);
        let (_, plain_length) = next_byte(&text[start..], Escapes::Plain);
        (length != plain_length).then(|| &text[start..start + length])
    })
}

pub fn string_bytes<'s>(string: &Token<'s>, escapes: Escapes) -> impl Iterator<Item = u8> + 's {
    let mut rest = string.between_quotes();
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (byte, length) = next_byte(rest, escapes);
        rest = &rest[length..];
        Some(byte)
    })
}

/// Whether the tokens start with `p"TEXT"`. That is two tokens, so that a macro named `p` keeps its meaning.
#[inline]
pub fn starts_with_packed_text(tokens: &[Token]) -> bool {
    matches!(tokens, [prefix, Token { kind: Kind::String, is_spaced: false, .. }, ..] if prefix.text == PACKED_PREFIX)
}

/// The value of a string of exactly one character.
pub fn as_character(string: &Token) -> Option<i64> {
    let mut bytes = string_bytes(string, Escapes::C);
    let first = bytes.next()?;
    bytes.next().is_none().then_some(first.into())
}
