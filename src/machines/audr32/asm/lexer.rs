//! A line of source as tokens.
//!
//! `.name` is a name, since it may be a local label as well as a directive. A directive's other spellings, `#name` and
//! either mark with blanks after it, are one token of the mark's kind.
//!
//! The original assembler reads `!` as a blank, and its programs must keep their bytes. So `!` is an operator only
//! where the original has an error: in parentheses, before `(` or `=`, and after a directive that it lacks.

use super::faults::ignored_not::DroppedNots;
use super::keywords::{self, Directive};
use crate::source::Span;
use crate::syntax::lexing::{self, Found, Language, Lexeme, quoted_byte, simple_escape, statement_of, unquote};
use crate::syntax::{Flaw, Kind, Token, digits_value};

/// Adds the tokens of the line at `start`, and gives the start of the next line.
pub fn lex_line<'s>(
    text: &'s [u8],
    start: usize,
    file: Span,
    tokens: &mut Vec<Token<'s>>,
    dropped: &mut DroppedNots,
) -> usize {
    lexing::lex_line(&mut A32asm { line: LineSoFar::default(), dropped }, text, start, file, tokens)
}

struct A32asm<'d> {
    line: LineSoFar,
    dropped: &'d mut DroppedNots,
}

impl Language for A32asm<'_> {
    #[inline]
    fn number(text: &[u8]) -> Lexeme {
        Lexeme::number(text, Self::IN_NAME, number)
    }

    fn other(&mut self, text: &[u8], line: &[Token]) -> Found {
        Found::Token(match text[0] {
            b'.' | b'#' => marked_word(text),
            b'"' => string(text),
            b'\'' => character(text),
            b'!' if !is_operator_anywhere(text) && !self.line.takes_not(line) => {
                self.dropped.note(after_blanks(&text[1..]));
                return Found::Blank(1);
            }
            byte if is_blank(byte) => return Found::Blank(1),
            _ => Lexeme::mark(text),
        })
    }
}

/// What one `!` has found out about its line. The next goes on from there, so that a line of many takes linear time.
#[derive(Default)]
struct LineSoFar {
    open_parentheses: isize,
    /// How many tokens have been searched for parentheses.
    counted_tokens: usize,
    /// How many tokens at the start of the line are known to be labels.
    label_tokens: usize,
    /// Absent until the statement's first word is known to be no label.
    has_modern_directive: Option<bool>,
}

impl LineSoFar {
    /// Whether a `!` after these tokens is an operator.
    fn takes_not(&mut self, line: &[Token]) -> bool {
        self.open_parentheses +=
            line[self.counted_tokens..].iter().map(|token| token.kind.parenthesis()).sum::<isize>();
        self.counted_tokens = line.len();
        self.open_parentheses > 0 || self.has_modern_directive(line)
    }

    fn has_modern_directive(&mut self, line: &[Token]) -> bool {
        if let Some(answer) = self.has_modern_directive {
            return answer;
        }
        let statement = statement_of(&line[self.label_tokens..]);
        self.label_tokens = line.len() - statement.len();
        let answer = statement.first().and_then(keywords::directive).is_some_and(Directive::is_modern);
        if statement.len() > 1 {
            self.has_modern_directive = Some(answer);
        }
        answer
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, 0x01..=0x09 | 0x0c | 0x0d | 0x0f..=0x20)
}

fn after_blanks(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_blank(byte)).count()..]
}

/// `text` starts with `!`.
fn is_operator_anywhere(text: &[u8]) -> bool {
    text.get(1) == Some(&b'=') || after_blanks(&text[1..]).starts_with(b"(")
}

/// `text` starts with `.` or `#`.
fn marked_word(text: &[u8]) -> Lexeme {
    let word_at = 1 + text[1..].iter().take_while(|&&byte| is_blank(byte) || byte == b'!').count();
    let has_word = text.get(word_at).is_some_and(|&byte| byte.is_ascii_alphabetic() || byte == b'_');
    let length = if has_word { word_at + A32asm::name(&text[word_at..]).length } else { 1 };
    match text[0] {
        b'.' if has_word && word_at == 1 => A32asm::name(text),
        b'.' => Lexeme::new(Kind::Dot, length),
        _ => Lexeme::new(Kind::Hash, length),
    }
}

#[inline]
fn number(text: &[u8]) -> Result<i64, Flaw> {
    let value = match text {
        [b'0', b'x', digits @ ..] => digits_value(digits, 16),
        [b'0', b'b', digits @ ..] => digits_value(digits, 2),
        [b'0', b'o', digits @ ..] => digits_value(digits, 8),
        digits => digits_value(digits, 10),
    }?;
    if value <= u32::MAX.into() { Ok(value) } else { Err(Flaw::NumberTooLarge) }
}

fn string(text: &[u8]) -> Lexeme {
    let string = Lexeme::string(text, escape);
    let has_nul = string.kind == Kind::String && text[..string.length].contains(&0);
    if has_nul { Lexeme::new(Kind::Invalid(Flaw::RawNul), string.length) } else { string }
}

fn character(text: &[u8]) -> Lexeme {
    let byte = quoted_byte(&text[1..], escape);
    if let Some((byte, length)) = byte.filter(|&(_, length)| text.get(1 + length) == Some(&b'\'')) {
        let value = match text[1] {
            0 => Err(Flaw::RawNul),
            b'\\' => Ok(byte.into()),
            // A byte that is written as itself is signed, as in the original.
            _ => Ok((byte as i8).into()),
        };
        return Lexeme::valued(Kind::Character, length + 2, value);
    }
    let inside = text[1..].iter().take_while(|byte| !b"'\n;".contains(byte)).count();
    match text.get(1 + inside) {
        Some(b'\'') => {
            Lexeme::new(Kind::Invalid(if byte.is_some() { Flaw::BadCharacter } else { Flaw::BadEscape }), inside + 2)
        }
        _ => Lexeme::new(Kind::Invalid(Flaw::UnclosedQuote), 1),
    }
}

/// The byte that the text after a backslash stands for, and the length of that text.
pub fn escape(text: &[u8]) -> Option<(u8, usize)> {
    match *text {
        [b'0', ..] => Some((0, 1)),
        [b'x', high, low, ..] => Some((digits_value(&[high, low], 16).ok()? as u8, 3)),
        _ => Some((simple_escape(*text.first()?)?, 1)),
    }
}

pub fn string_bytes<'s>(string: &Token<'s>) -> impl Iterator<Item = u8> + 's {
    unquote(string.between_quotes(), escape)
}
