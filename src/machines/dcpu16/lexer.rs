//! A line of source as tokens, and the bytes of a string.

use super::directive::{self, Directive};
use crate::source::Span;
use crate::syntax::lexing::{self, Found, Language, Lexeme, simple_escape};
use crate::syntax::{Flaw, Kind, Token, digits_value};

/// How a backslash in a string reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escapes {
    /// It escapes a quote, and is otherwise itself.
    Plain,
    C,
}

struct Dasm;

impl Language for Dasm {
    const IN_NAME: &[u8] = b"_.$";

    #[inline(always)]
    fn number(text: &[u8]) -> Lexeme {
        Lexeme::number(text, Self::IN_NAME, number)
    }

    fn other(&mut self, text: &[u8], line: &[Token]) -> Found {
        Found::Token(match text[0] {
            b'.' | b'#' => Self::name(text),
            b'"' => match string_length(text, escapes_on_line(line)) {
                Ok(length) => Lexeme::new(Kind::String, length),
                Err(length) => Lexeme::new(Kind::Invalid(Flaw::UnclosedQuote), length),
            },
            b'\'' => {
                let (length, value) = character(text);
                Lexeme::valued(Kind::Character, length, value)
            }
            b'/' if text.starts_with(b"//") => Lexeme::new(Kind::Invalid(Flaw::SlashComment), 2),
            b'\r' | b'\x0b' | b'\x0c' => return Found::Blank(1),
            _ => Lexeme::mark(text),
        })
    }
}

/// Adds the tokens of the line at `start`, and gives the start of the next line.
pub fn lex_line<'s>(text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
    lexing::lex_line(&mut Dasm, text, start, file, tokens)
}

#[inline(always)]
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
        let (byte, length) = (!rest.is_empty()).then(|| next_byte(rest, escapes))?;
        rest = &rest[length..];
        Some(byte)
    })
}
