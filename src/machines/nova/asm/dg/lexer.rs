//! A line of source as tokens.
//!
//! A comma gives no token, since it is a blank. A number gets no value yet, since that depends on the radix. A text is
//! one token of the kind [`Kind::String`], from its directive to its last delimiter, and may span lines.

use super::keywords::{DIRECTIVES, Directive};
use super::text;
use crate::source::{Diagnostic, FileId, Result, Sources, Span};
use crate::syntax::lexing::{self, Found, Language, Lexeme, check_length};
use crate::syntax::{Flaw, Keyword, Kind, Token};

/// The blank tape and the rubbed-out characters of a paper tape.
const DROPPED: [u8; 2] = [0, 0x7f];

pub struct Dg;

impl Language for Dg {
    const IN_NAME: &[u8] = b"._?";

    fn number(text: &[u8]) -> Lexeme {
        Lexeme::number(text, Self::IN_NAME, |_| Ok(0))
    }

    fn other(&mut self, text: &[u8], line: &[Token]) -> Found {
        Found::Token(match *text {
            [b'\r' | b'\x0c', ..] => return Found::Blank(1),
            [b'.', ..] => after_dot(text, line),
            [b'?', ..] => Self::name(text),
            [b'"', ..] => character(&text[1..]),
            [b'!', ..] => Lexeme::new(Kind::Pipe, 1),
            [b'*' | b'/' | b'&' | b':' | b'=' | b'@' | b'#', ..] => Lexeme::mark(&text[..1]),
            _ => Lexeme::new(Kind::Invalid(Flaw::StrayCharacter), bstr::decode_utf8(text).1),
        })
    }
}

fn after_dot(text: &[u8], line: &[Token]) -> Lexeme {
    let name = Dg::name(text);
    let starts_statement =
        || line.iter().rfind(|token| token.kind != Kind::Comma).is_none_or(|last| last.kind == Kind::Colon);
    match DIRECTIVES.get(Keyword::from_packed(name.value as u64)) {
        Some(Directive::Text(_)) if starts_statement() => {
            Lexeme { kind: Kind::String, length: text::length(text), ..name }
        }
        _ if name.length == 1 => Lexeme::new(Kind::Dot, 1),
        _ => name,
    }
}

/// `rest` follows a quote. Several bytes of UTF-8 are one faulty token, so that the message can show their letter.
fn character(rest: &[u8]) -> Lexeme {
    match (rest, bstr::decode_utf8(rest)) {
        ([] | [b'\r' | b'\n', ..], _) => Lexeme::new(Kind::Invalid(Flaw::BadCharacter), 1),
        (_, (Some(_), length @ 2..)) => Lexeme::new(Kind::Invalid(Flaw::BadCharacter), 1 + length),
        ([byte, ..], _) => Lexeme::valued(Kind::Character, 2, Ok((byte & 0x7f).into())),
    }
}

/// The error for meeting a token in place of `wanted`.
pub fn unexpected(token: &Token, wanted: &str) -> Diagnostic {
    if token.kind != Kind::Invalid(Flaw::BadCharacter) {
        return token.unexpected(wanted);
    }
    Diagnostic::error(token.span, "a quote must be followed by a character of one byte")
        .help("a character has no closing quote, as in `\"A`; text is written `.TXT /TEXT/`")
}

/// The file whose text is to be read. NUL and DEL may stand even inside a name, so a file that has any is copied.
pub fn without_dropped_bytes(file: FileId, sources: &Sources) -> Result<FileId> {
    sources.refuse_wide_text(file)?;
    let bytes = sources.bytes(file);
    if memchr::memchr2(DROPPED[0], DROPPED[1], bytes).is_none() {
        return Ok(file);
    }
    let kept = bytes.iter().copied().filter(|byte| !DROPPED.contains(byte));
    Ok(sources.add_generated(sources.path(file).to_owned(), kept.collect()))
}

/// Fills `tokens` with those of the line at `start`, and gives the start of the next line.
pub fn lex_line<'s>(text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> Result<usize> {
    tokens.clear();
    let next = lexing::lex_line(&mut Dg, text, start, file, tokens);
    check_length(tokens)?;
    let mut follows_comma = false;
    tokens.retain_mut(|token| {
        token.is_spaced |= follows_comma;
        follows_comma = token.kind == Kind::Comma;
        !follows_comma
    });
    Ok(next)
}

/// The tokens of a part of a line.
pub fn tokens_of(span: Span, sources: &Sources) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    lex_line(&sources.text(span.file)[..span.end as usize], span.start as usize, span, &mut tokens)?;
    Ok(tokens)
}

pub fn is_mark(token: &Token) -> bool {
    matches!(token.kind, Kind::At | Kind::Hash)
}

/// The runs of tokens between blanks. Each `@` and `#` is a run by itself.
pub fn fields<'t, 's>(tokens: &'t [Token<'s>]) -> impl Iterator<Item = &'t [Token<'s>]> {
    tokens.chunk_by(|left, right| !right.is_spaced && !is_mark(left) && !is_mark(right))
}
