//! A line of source as tokens.
//!
//! `.name` is a name, since it may be a local label as well as a directive. A directive's other spellings, `#name` and
//! either mark with blanks after it, are one token of the mark's kind.

use super::directive::{self, Directive};
use super::ignored_not::DroppedNots;
use super::isa::{self, Instruction};
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::lexing::{self, Found, Language, Lexeme, quoted_byte, simple_escape, statement_of};
use crate::syntax::{Flaw, Kind, Token, digits_value};

/// What a `!` has had to find out about its line, kept for the next.
struct A32asm<'d> {
    /// The parentheses that are open after so many tokens.
    depth: (isize, usize),
    takes_not: Option<Result<bool, usize>>,
    dropped: &'d mut DroppedNots,
}

impl Language for A32asm<'_> {
    #[inline(always)]
    fn number(text: &[u8]) -> Lexeme {
        Lexeme::number(text, Self::IN_NAME, number)
    }

    fn other(&mut self, text: &[u8], line: &[Token]) -> Found {
        Found::Token(match text[0] {
            b'.' | b'#' => marked_word(text),
            b'"' => string(text),
            b'\'' => character(text),
            // The original reads `!` as a blank, so it is an operator only where the original has an error.
            b'!' if !self.is_in_parentheses(line)
                && !is_operator_anywhere(text)
                && !has_modern_directive(line, &mut self.takes_not) =>
            {
                self.dropped.note(after_blanks(&text[1..]));
                return Found::Blank(1);
            }
            byte if is_blank(byte) => return Found::Blank(1),
            _ => Lexeme::mark(text),
        })
    }
}

impl A32asm<'_> {
    fn is_in_parentheses(&mut self, line: &[Token]) -> bool {
        let (depth, counted) = self.depth;
        self.depth = (depth + line[counted..].iter().map(|token| token.kind.parenthesis()).sum::<isize>(), line.len());
        self.depth.0 > 0
    }
}

/// Adds the tokens of the line at `start`, and gives the start of the next line.
pub fn lex_line<'s>(
    text: &'s [u8],
    start: usize,
    file: Span,
    tokens: &mut Vec<Token<'s>>,
    dropped: &mut DroppedNots,
) -> usize {
    lexing::lex_line(&mut A32asm { depth: (0, 0), takes_not: None, dropped }, text, start, file, tokens)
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

/// `known` keeps the answer for the rest of the line, and where the statement starts until there is one.
fn has_modern_directive(tokens: &[Token], known: &mut Option<Result<bool, usize>>) -> bool {
    let labels = match *known {
        Some(Ok(answer)) => return answer,
        Some(Err(labels)) => labels,
        None => 0,
    };
    let statement = statement_of(&tokens[labels..]);
    let answer = statement.first().and_then(directive::named).is_some_and(Directive::is_modern);
    *known = Some(if statement.len() > 1 { Ok(answer) } else { Err(tokens.len() - statement.len()) });
    answer
}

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

/// The mark and the name of a token that is spelt like a directive.
#[inline]
pub fn split_directive<'s>(word: &Token<'s>) -> Option<(u8, &'s [u8])> {
    let [mark @ (b'.' | b'#'), ref rest @ ..] = *word.text else { return None };
    Some((mark, &rest[rest.iter().position(|&byte| byte > b'!')?..]))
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

/// Whether the tokens are a `-` and the digits that stand directly after it in the source.
pub fn is_signed_number(minus: &Token, digits: &Token) -> bool {
    minus.kind == Kind::Minus && digits.kind == Kind::Number && minus.text.as_ptr_range().end == digits.text.as_ptr()
}

/// Where a term is expected, `-` is part of a number, and the number has a lower bound.
pub fn check_signed_numbers(expression: &[Token]) -> Result<()> {
    let mut expects_term = true;
    for (token, next) in expression.iter().zip(&expression[1..]) {
        if expects_term && is_signed_number(token, next) && -next.value < i32::MIN.into() {
            let message = format!("the number {} is too small", quoted([token.text, next.text].concat()));
            return Err(Diagnostic::error(token.span.to(next.span), message).help("the least is -2147483648"));
        }
        expects_term = !(is_term(token) || token.kind == Kind::CloseParen);
    }
    Ok(())
}

pub fn is_term(token: &Token) -> bool {
    matches!(token.kind, Kind::Number | Kind::Character | Kind::Name | Kind::Dollar)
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

pub fn escape(text: &[u8]) -> Option<(u8, usize)> {
    match *text {
        [b'0', ..] => Some((0, 1)),
        [b'x', high, low, ..] => Some((digits_value(&[high, low], 16).ok()? as u8, 3)),
        _ => Some((simple_escape(*text.first()?)?, 1)),
    }
}

/// A keyword ignores case, and this language does not.
#[inline]
pub fn is_lower_case(word: &[u8]) -> bool {
    !word.iter().any(u8::is_ascii_uppercase)
}

#[inline(always)]
pub fn register(token: &Token) -> Option<u8> {
    // No register has a letter after its second byte.
    isa::register_named(token.keyword()).filter(|_| matches!(token.text, [b'a'..=b'z', b'0'..=b'9' | b'a'..=b'z', ..]))
}

#[inline]
pub fn mnemonic(token: &Token) -> Option<&'static Instruction> {
    Instruction::named(token.keyword()).filter(|_| is_lower_case(token.text))
}
