//! A line of source as tokens. `#name` is one token, of the kind [`Kind::Hash`].

use crate::source::Span;
use crate::syntax::lexing::{self, Found, Language, Lexeme, quoted_byte, simple_escape, unquote};
use crate::syntax::{Flaw, Kind, Token, digit_value, digits_value};

/// This bit in the value of a number's token says that the number was over 65535.
pub const CUT: i64 = 0x1_0000;

struct Dgnasm;

impl Language for Dgnasm {
    const IN_NAME: &[u8] = b"_#";

    #[inline]
    fn number(text: &[u8]) -> Lexeme {
        match *text {
            // Nearly half of all tokens are an accumulator or a mode.
            [digit, b',' | b'\n' | b' ', ..] => Lexeme::valued(Kind::Number, 1, Ok((digit - b'0').into())),
            _ => Lexeme::number(text, Self::IN_NAME, number),
        }
    }

    fn other(&mut self, text: &[u8], _: &[Token]) -> Found {
        Found::Token(match *text {
            [b'~', b'(', ..] => Lexeme::new(Kind::Tilde, 1),
            [b'~', ..] => Self::name(text),
            [b'.', ..] => {
                let name = Self::name(text);
                if name.length > 1 { name } else { Lexeme::new(Kind::Dot, 1) }
            }
            [b'#', b'a'..=b'z' | b'A'..=b'Z', ..] => Lexeme::new(Kind::Hash, Self::name(text).length),
            [b'"' | b'\'', ..] => string(text),
            [b'\r' | b'\x0b' | b'\x0c', ..] => return Found::Blank(1),
            _ => Lexeme::mark(text),
        })
    }
}

/// Adds the tokens of the line at `start`, and gives the start of the next line.
pub fn lex_line<'s>(text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
    lexing::lex_line(&mut Dgnasm, text, start, file, tokens)
}

/// The value modulo 65536, however long the number is, with [`CUT`] added if that changes it.
#[inline]
fn number(text: &[u8]) -> Result<i64, Flaw> {
    let (digits, radix) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let flaw = || if text.iter().all(u8::is_ascii_digit) { Flaw::NotOctal } else { Flaw::BadNumber };
    if digits.is_empty() {
        return Err(flaw());
    }
    let mut value = 0;
    let mut high_bits = 0;
    for digit in digits.iter().copied().map(digit_value) {
        if digit >= radix {
            return Err(flaw());
        }
        let sum = value * radix + digit;
        high_bits |= sum;
        value = sum & 0xffff;
    }
    let value = i64::from(value);
    Ok(if high_bits > 0xffff { value | CUT } else { value })
}

/// One byte between apostrophes is a character, which is a term as well as a string.
fn string(text: &[u8]) -> Lexeme {
    let string = Lexeme::string(text, escape);
    match quoted_byte(&text[1..], escape) {
        Some((byte, length)) if text[0] == b'\'' && string.kind == Kind::String && string.length == length + 2 => {
            Lexeme { kind: Kind::Character, value: byte.into(), ..string }
        }
        _ => string,
    }
}

/// The byte that the text after a backslash stands for, and the length of that text.
pub fn escape(text: &[u8]) -> Option<(u8, usize)> {
    let code = |start: usize, most, radix| {
        let count = text[start..].iter().take(most).take_while(|&&digit| char::from(digit).is_digit(radix)).count();
        Some((digits_value(&text[start..start + count], radix).ok()?.try_into().ok()?, start + count))
    };
    match *text.first()? {
        b'0'..=b'7' => code(0, 3, 8),
        b'x' => code(1, 2, 16),
        letter => Some((simple_escape(letter)?, 1)),
    }
}

#[inline]
pub fn is_string(token: &Token) -> bool {
    matches!(token.kind, Kind::String | Kind::Character)
}

/// The bytes of a string, with a zero at the end if the quotes are double.
pub fn string_bytes<'s>(string: &Token<'s>) -> impl Iterator<Item = u8> + 's {
    unquote(string.between_quotes(), escape).chain((string.text[0] == b'"').then_some(0))
}
