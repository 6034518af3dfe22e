//! What the lexers of the line-based languages have in common: lines, comments, labels and quotes.

use super::simd::{blanks_length, length_before, word_at_start};
use super::{Cursor, Flaw, Kind, Token, punctuation};
use crate::source::limits::Limit;
use crate::source::{Result, Span};

/// A longer line is cut off just after this, for its reader to refuse.
pub const LINE_TOKENS: Limit = Limit { max: 8_000_000, unit: "tokens in a line" };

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

    /// The first byte of `text`, with the letters, digits and `marks` after it.
    #[inline(always)]
    pub fn name(text: &[u8], marks: &[u8]) -> Self {
        let (length, keyword) = word_at_start(text, marks);
        Self { kind: Kind::Name, length, value: keyword.as_token_value() }
    }

    /// The same bytes as a number, to which `read` gives its value.
    #[inline(always)]
    pub fn number(text: &[u8], marks: &[u8], read: impl FnOnce(&[u8]) -> Result<i64, Flaw>) -> Self {
        let (length, _) = word_at_start(text, marks);
        Self::valued(Kind::Number, length, read(&text[..length]))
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
        let mut at = 1;
        let mut kind = Kind::String;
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

/// What a language makes of a byte that is its own affair. The numbers are lengths.
pub enum Found {
    Token(Lexeme),
    Blank(usize),
    LineEnd(usize),
}

/// Where the languages differ. Each function sees all the rest of the text.
pub trait Language {
    /// The bytes that end a comment.
    const LINE_ENDS: &[u8] = b"\n";

    /// What a name may hold beside letters and digits.
    const IN_NAME: &[u8] = b"_";

    /// What starts with a letter or `_`.
    #[inline(always)]
    fn name(text: &[u8]) -> Lexeme {
        Lexeme::name(text, Self::IN_NAME)
    }

    /// What starts with a digit.
    fn number(text: &[u8]) -> Lexeme;

    /// What starts with none of those, and with no space, tab, line feed or any of `;,+-()[]`.
    fn other(&mut self, text: &[u8], line: &[Token]) -> Found;
}

/// What a byte starts in every language.
#[derive(Clone, Copy)]
enum Start {
    Name,
    Number,
    Blank,
    Comment,
    LineEnd,
    Mark,
    Other,
}

static STARTS: [Start; 256] = {
    let mut table = [Start::Other; 256];
    let mut byte = 0;
    while byte < 128u8 {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Start::Name,
            b'0'..=b'9' => Start::Number,
            b' ' | b'\t' => Start::Blank,
            b';' => Start::Comment,
            b'\n' => Start::LineEnd,
            b',' | b'+' | b'-' | b'(' | b')' | b'[' | b']' => Start::Mark,
            _ => Start::Other,
        };
        byte += 1;
    }
    table
};

static MARKS: [Kind; 256] = {
    let mut table = [Kind::Invalid(Flaw::StrayCharacter); 256];
    let mut byte = 0;
    while byte < 128u8 {
        if let Some((kind, _)) = punctuation(&[byte]) {
            table[byte as usize] = kind;
        }
        byte += 1;
    }
    table
};

/// Adds the tokens of the line at `start`, and gives the start of the next line.
#[inline(always)]
pub fn lex_line<'s, L: Language>(
    language: &mut L,
    text: &'s [u8],
    start: usize,
    file: Span,
    tokens: &mut Vec<Token<'s>>,
) -> usize {
    let mut line = Line { text, file, tokens, rest: &text[start..], is_spaced: false };
    line.pass_one(b'\t');
    // Each arm adds its own token, so that none goes through memory on its way to a shared place.
    while let (rest @ [first, ..], true) = (line.rest, line.tokens.len() as u64 <= LINE_TOKENS.max) {
        match STARTS[usize::from(*first)] {
            Start::Name => line.add(L::name(rest)),
            Start::Number => line.add(L::number(rest)),
            Start::Mark => line.add(Lexeme::new(MARKS[usize::from(*first)], 1)),
            Start::Blank => line.pass(blanks_length(rest)),
            Start::Comment => line.pass(length_before(rest, L::LINE_ENDS)),
            Start::LineEnd => return line.offset() + 1,
            Start::Other => match language.other(rest, line.tokens) {
                Found::Token(lexeme) => line.add(lexeme),
                Found::Blank(length) => line.pass(length),
                Found::LineEnd(length) => return line.offset() + length,
            },
        }
    }
    line.offset()
}

struct Line<'t, 's> {
    text: &'s [u8],
    file: Span,
    tokens: &'t mut Vec<Token<'s>>,
    rest: &'s [u8],
    is_spaced: bool,
}

impl Line<'_, '_> {
    #[inline(always)]
    fn offset(&self) -> usize {
        self.rest.as_ptr().addr() - self.text.as_ptr().addr()
    }

    #[inline(always)]
    fn add(&mut self, Lexeme { kind, length, value }: Lexeme) {
        let at = self.offset();
        let (spelling, after) = self.rest.split_at(length);
        let token = Token::new(kind, spelling, self.file.at(at..at + length), value);
        self.tokens.push(Token { is_spaced: self.is_spaced, ..token });
        self.rest = after;
        self.pass_one(b' ');
    }

    #[inline(always)]
    fn pass(&mut self, blanks: usize) {
        self.rest = &self.rest[blanks..];
        self.is_spaced = true;
    }

    /// The usual single blank costs no turn of the loop.
    #[inline(always)]
    fn pass_one(&mut self, blank: u8) {
        (self.rest, self.is_spaced) = match self.rest {
            [first, rest @ ..] if *first == blank => (rest, true),
            rest => (rest, false),
        };
    }
}

/// Refuses a line that [`lex_line`] has cut off.
#[inline(always)]
pub fn check_length(line: &[Token]) -> Result<()> {
    match line.get(LINE_TOKENS.max as usize) {
        Some(extra) => LINE_TOKENS.check(line.len() as u64, extra.span),
        None => Ok(()),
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
    match statement.iter().find(|token| matches!(token.kind, Kind::Invalid(_))) {
        Some(faulty) => Err(faulty.unexpected("")),
        None => Ok(()),
    }
}

/// Every name in `text`. `lex_line` adds the tokens of the line at an offset, and gives the start of the next.
pub fn names_in<'s>(text: &'s [u8], mut lex_line: impl FnMut(usize, &mut Vec<Token<'s>>) -> usize) -> Vec<Span> {
    let mut names = Vec::new();
    let mut tokens = Vec::new();
    let mut start = 0;
    while start < text.len() {
        start = lex_line(start, &mut tokens);
        names.extend(tokens.drain(..).filter(|token| token.kind == Kind::Name).map(|token| token.span));
    }
    names
}
