//! The tokens of an expression.

use std::ops::Range;

use crate::source::Span;
use crate::syntax::lexing::{self, Found, Language, Lexeme, quoted_byte, simple_escape};
use crate::syntax::{Flaw, Kind, Token, digits_value};

struct Expressions;

impl Language for Expressions {
    fn number(text: &[u8]) -> Lexeme {
        Lexeme::number(text, b"_", |text| match text {
            [b'0', b'x' | b'X', digits @ ..] => digits_value(digits, 16),
            [b'0', b'o' | b'O', digits @ ..] => digits_value(digits, 8),
            [b'0', b'b' | b'B', digits @ ..] => digits_value(digits, 2),
            // C would read it as octal, and a reader as decimal.
            [b'0', _, ..] => Err(Flaw::BadNumber),
            digits => digits_value(digits, 10),
        })
    }

    fn other(&mut self, text: &[u8], _: &[Token]) -> Found {
        Found::Token(match text {
            [b'\r', ..] => return Found::Blank(1),
            [b'"', ..] => Lexeme::string(text, escape),
            [b'\'', inside @ ..] => match quoted_byte(inside, escape) {
                Some((byte, length)) if inside.get(length) == Some(&b'\'') => {
                    Lexeme::valued(Kind::Number, length + 2, Ok(byte.into()))
                }
                _ => Lexeme::new(Kind::Invalid(Flaw::BadCharacter), text.len()),
            },
            _ => Lexeme::mark(text),
        })
    }
}

pub fn escape(text: &[u8]) -> Option<(u8, usize)> {
    match *text.first()? {
        b'0' => Some((0, 1)),
        letter => Some((simple_escape(letter)?, 1)),
    }
}

/// `text` stands at `place`. If it is spelt otherwise there, as a string with escapes is, each token gets all of that.
pub fn tokens(text: &[u8], place: Span) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while start < text.len() {
        start = lexing::lex_line(&mut Expressions, text, start, place, &mut tokens);
    }
    let Range { start: first, end } = place.range();
    for token in &mut tokens {
        let within = token.span.range();
        token.span = if end - first == text.len() { place.at(first + within.start..first + within.end) } else { place };
    }
    tokens
}
