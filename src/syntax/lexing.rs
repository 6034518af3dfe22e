//! What the lexers of the languages with the macro layer have in common: lines, comments, labels and quotes.

use super::{Cursor, Flaw, Keyword, Kind, Token, punctuation};
use crate::source::{Result, Span};

/// What some text starts with.
#[derive(Clone, Copy)]
pub struct Lexeme {
    pub kind: Kind,
    pub length: usize,
    pub value: i64,
}

impl Lexeme {
    #[inline]
    pub fn new(kind: Kind, length: usize) -> Self {
        Self { kind, length, value: 0 }
    }

    #[inline]
    pub fn valued(kind: Kind, length: usize, value: Result<i64, Flaw>) -> Self {
        match value {
            Ok(value) => Self { kind, length, value },
            Err(flaw) => Self::new(Kind::Invalid(flaw), length),
        }
    }

    /// An operator or a mark, or else a stray character.
    #[inline]
    pub fn mark(text: &[u8]) -> Self {
        match punctuation(text) {
            Some((kind, length)) => Self::new(kind, length),
            None => Self::new(Kind::Invalid(Flaw::StrayCharacter), bstr::decode_utf8(text).1),
        }
    }

    /// Text that runs to the next quote of its kind, over any number of lines.
    pub fn string(text: &[u8], escape: Escape) -> Self {
        let (mut at, mut kind) = (1, Kind::String);
        while let Some(found) = memchr::memchr2(text[0], b'\\', &text[at..]).map(|found| at + found) {
            at = found + 1;
            if text[found] == text[0] {
                return Self::new(kind, at);
            }
            match escape(&text[at..]) {
                Some((_, length)) => at += length,
                None => kind = Kind::Invalid(Flaw::BadEscape),
            }
        }
        Self::new(Kind::Invalid(Flaw::EndlessString), text.len())
    }
}

/// Adds the tokens of the line at `start`, and gives the start of the next line.
/// `read` sees the rest of the text and the tokens so far, and gives nothing for a blank.
#[inline]
pub fn lex_line<'s>(
    text: &'s [u8],
    start: usize,
    file: Span,
    tokens: &mut Vec<Token<'s>>,
    mut read: impl FnMut(&[u8], &[Token]) -> Option<Lexeme>,
) -> usize {
    let (mut at, mut is_spaced) = (start, false);
    while let Some(rest @ [first, ..]) = text.get(at..) {
        let lexeme = match first {
            b'\n' => return at + 1,
            b';' => return memchr::memchr(b'\n', rest).map_or(text.len(), |end| at + end + 1),
            b' ' | b'\t' => {
                (at, is_spaced) = (at + 1 + rest[1..].iter().take_while(|&&byte| byte == b' ').count(), true);
                continue;
            }
            _ => read(rest, tokens),
        };
        let Some(Lexeme { kind, length, value }) = lexeme else {
            (at, is_spaced) = (at + 1, true);
            continue;
        };
        let value = if kind == Kind::Name { Keyword::at_start(rest, length).as_token_value() } else { value };
        tokens.push(Token { is_spaced, ..Token::new(kind, &rest[..length], file.at(at..at + length), value) });
        (at, is_spaced) = (at + length, false);
    }
    at
}

/// The bytes that go on a word: letters, digits and a language's few others.
pub struct WordBytes([bool; 256]);

impl WordBytes {
    pub const fn with(mut others: &[u8]) -> Self {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric();
            byte += 1;
        }
        while let [first, rest @ ..] = others {
            (table[*first as usize], others) = (true, rest);
        }
        Self(table)
    }

    /// The first byte of `text`, whatever it is, and the word that follows.
    #[inline]
    pub fn word<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[..1 + text[1..].iter().take_while(|&&byte| self.0[usize::from(byte)]).count()]
    }
}

/// The name of a label `NAME:` that the tokens start with, and the tokens after it.
#[inline]
pub fn split_label<'t, 's>(tokens: &'t [Token<'s>]) -> Option<(&'t Token<'s>, &'t [Token<'s>])> {
    match tokens {
        [name, colon, rest @ ..] if colon.kind == Kind::Colon && name.kind == Kind::Name => Some((name, rest)),
        _ => None,
    }
}

/// A line without its labels.
pub fn statement_of<'t, 's>(mut line: &'t [Token<'s>]) -> &'t [Token<'s>] {
    while let Some((_, rest)) = split_label(line) {
        line = rest;
    }
    line
}

/// Reads what follows a backslash, and gives its byte and the length of its spelling.
pub type Escape = fn(&[u8]) -> Option<(u8, usize)>;

/// The escapes of one letter or mark.
#[inline]
pub fn simple_escape(letter: u8) -> Option<u8> {
    Some(match letter {
        b'a' => 7,
        b'b' => 8,
        b't' => 9,
        b'n' => 10,
        b'v' => 11,
        b'f' => 12,
        b'r' => 13,
        b'e' => 27,
        b'\\' | b'\'' | b'"' => letter,
        _ => return None,
    })
}

/// The byte that quoted text starts with, and the length of its spelling. CR LF is LF.
#[inline]
pub fn quoted_byte(text: &[u8], escape: Escape) -> Option<(u8, usize)> {
    match text {
        [b'\\', rest @ ..] => escape(rest).map(|(byte, length)| (byte, length + 1)),
        [b'\r', b'\n', ..] => Some((b'\n', 2)),
        _ => text.first().map(|&byte| (byte, 1)),
    }
}

/// The bytes that stand between a string's quotes.
pub fn unquote(mut inside: &[u8], escape: Escape) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let (byte, length) = quoted_byte(inside, escape)?;
        inside = &inside[length..];
        Some(byte)
    })
}

/// An operand that is one string in double quotes: a path, or the text of a message.
pub fn double_quoted_token<'t, 's>(mut operand: Cursor<'t, 's>) -> Result<&'t Token<'s>> {
    match operand.peek() {
        Some(string) if string.kind == Kind::String && string.text[0] == b'"' => {
            operand.advance();
            operand.finish().map(|()| string)
        }
        _ => Err(operand.expected("text in double quotes")),
    }
}

pub fn double_quoted(operand: Cursor, escape: Escape) -> Result<Vec<u8>> {
    Ok(unquote(double_quoted_token(operand)?.between_quotes(), escape).collect())
}

/// A faulty token explains a statement's failure better than whatever the parser made of it.
#[cold]
pub fn check_tokens(statement: &[Token]) -> Result<()> {
    statement.iter().find(|token| matches!(token.kind, Kind::Invalid(_))).map_or(Ok(()), |it| Err(it.unexpected("")))
}

/// Every name in `text`. `lex_line` adds the tokens of the line at an offset, and gives the start of the next.
pub fn names_in<'s>(text: &'s [u8], mut lex_line: impl FnMut(usize, &mut Vec<Token<'s>>) -> usize) -> Vec<Span> {
    let (mut names, mut tokens, mut start) = (Vec::new(), Vec::new(), 0);
    while start < text.len() {
        start = lex_line(start, &mut tokens);
        names.extend(tokens.drain(..).filter(|token| token.kind == Kind::Name).map(|token| token.span));
    }
    names
}
