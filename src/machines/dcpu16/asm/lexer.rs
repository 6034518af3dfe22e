//! A line of source as tokens.

use super::keywords::{self, Directive};
use super::strings::{Escapes, next_byte};
use crate::source::Span;
use crate::syntax::lexing::{self, Found, Language, Lexeme};
use crate::syntax::{Flaw, Kind, Token, digits_value};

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
            b'"' => string(text, escapes_on_line(line)),
            b'\'' => character(text),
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
    match tokens.first().and_then(keywords::directive) {
        Some(Directive::Data(format)) => format.escapes,
        _ => Escapes::C,
    }
}

/// A string that is not closed takes the rest of its line.
fn string(text: &[u8], escapes: Escapes) -> Lexeme {
    let mut at = 1;
    loop {
        match text[at..] {
            [] | [b'\n', ..] | [b'\r', b'\n', ..] => return Lexeme::new(Kind::Invalid(Flaw::UnclosedQuote), at),
            [b'"', ..] => return Lexeme::new(Kind::String, at + 1),
            _ => at += next_byte(&text[at..], escapes).1,
        }
    }
}

fn character(text: &[u8]) -> Lexeme {
    if text.get(1).is_some_and(|&byte| byte != b'\n') {
        let (byte, length) = next_byte(&text[1..], Escapes::C);
        if text.get(1 + length) == Some(&b'\'') {
            return Lexeme::valued(Kind::Character, length + 2, Ok(byte.into()));
        }
    }
    let inside = text[1..].iter().take_while(|byte| !b"'\n\r;".contains(byte)).count();
    if text.get(1 + inside) == Some(&b'\'') {
        Lexeme::new(Kind::Invalid(Flaw::BadCharacter), inside + 2)
    } else {
        Lexeme::new(Kind::Invalid(Flaw::UnclosedQuote), 1)
    }
}
