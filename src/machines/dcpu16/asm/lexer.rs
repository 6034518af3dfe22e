//! A line of source as tokens.

use super::keywords::{self, Directive};
use super::strings::{Escapes, PACKED_PREFIX, next_byte};
use crate::machines::dcpu16::Dialect;
use crate::source::Span;
use crate::syntax::lexing::{self, Found, Language, Lexeme};
use crate::syntax::{Flaw, Kind, Token, digits_value};

struct Dasm(Dialect);

impl Language for Dasm {
    const IN_NAME: &[u8] = b"_.$";

    #[inline(always)]
    fn number(text: &[u8]) -> Lexeme {
        Lexeme::number(text, Self::IN_NAME, |text| {
            let (digits, radix) = split_radix(text);
            digits_value(digits, radix)
        })
    }

    fn other(&mut self, text: &[u8], line: &[Token]) -> Found {
        Found::Token(match text[0] {
            b'.' | b'#' => Self::name(text),
            b'"' if self.0.is_community() && touches_packed_prefix(text, line) => string(text, Escapes::C),
            b'"' => string(text, escapes_on_line(line)),
            b'\'' => character(text),
            b'/' if text.starts_with(b"//") => Lexeme::new(Kind::Invalid(Flaw::SlashComment), 2),
            b'\r' | b'\x0b' | b'\x0c' => return Found::Blank(1),
            _ => Lexeme::mark(text),
        })
    }
}

/// Adds the tokens of the line at `start`, and gives the start of the next line.
pub fn lex_line<'s>(dialect: Dialect, text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
    let next_line = lexing::lex_line(&mut Dasm(dialect), text, start, file, tokens);
    if dialect.is_community() {
        read_grouped_numbers(tokens);
    }
    next_line
}

/// A number's digits, and the radix that its prefix gives.
#[inline(always)]
fn split_radix(number: &[u8]) -> (&[u8], u32) {
    match number {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        digits => (digits, 10),
    }
}

/// Looks again at the numbers that the loop has refused, so that all others pay nothing for `_`.
#[inline(never)]
fn read_grouped_numbers(line: &mut [Token]) {
    for token in line.iter_mut().filter(|token| token.kind == Kind::Invalid(Flaw::BadNumber)) {
        let number = Lexeme::valued(Kind::Number, token.text.len(), grouped_number(token.text));
        token.kind = number.kind;
        token.value = number.value;
    }
}

/// The value of a number that has `_` between some of its digits, and nowhere else.
pub fn grouped_number(text: &[u8]) -> Result<i64, Flaw> {
    let (digits, radix) = split_radix(text);
    let groups: Vec<_> = digits.split(|&byte| byte == b'_').collect();
    if groups.len() == 1 || groups.iter().any(|group| group.is_empty()) {
        return Err(Flaw::BadNumber);
    }
    digits_value(&groups.concat(), radix)
}

/// Whether the string at the start of `text` stands straight after a `p`.
fn touches_packed_prefix(text: &[u8], line: &[Token]) -> bool {
    line.last().is_some_and(|last| last.text == PACKED_PREFIX && last.text.as_ptr_range().end == text.as_ptr())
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

/// What follows a line's labels.
pub fn statement_of<'t, 's>(mut line: &'t [Token<'s>]) -> &'t [Token<'s>] {
    while let Some((_, rest)) = split_label(line) {
        line = rest;
    }
    line
}

/// Where a string ends depends on its line's directive: `"a\\"` is closed only with C's escapes.
fn escapes_on_line(line: &[Token]) -> Escapes {
    match statement_of(line).first().and_then(keywords::directive) {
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
