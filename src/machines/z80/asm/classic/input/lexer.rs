//! Text to tokens.
//!
//! The core's kinds of token serve for the few that it lacks, whose text tells them apart: `<?` is a `Less`, `>>>` a
//! `ShiftRight` and `$$` a `Dollar`. A string of either quote is a `String`, with any `Z` or `C` after it.

use bstr::ByteSlice;

use super::numbers::{self, is_numbered_label};
use crate::machines::z80::asm::classic::expression::is_word_operator;
use crate::machines::z80::asm::classic::verbs::builtin_verb;
use crate::source::{ChainId, Sources, Span};
use crate::syntax::lexing::{Found, Language, Lexeme, lex_line};
use crate::syntax::simd::{blanks_length, length_before, word_at_start};
use crate::syntax::{Flaw, Keyword, Kind, Token};

const CTRL_Z: u8 = 0x1a;
/// These may go on a name, but they end a keyword: `read$sector` is one word, and `and$0f` is two.
const LATE_MARKS: &[u8] = b"#$!";
/// Such a word has this kind, which the dialect has no other use for, until its line is whole.
const NAME_WITH_LATE_MARK: Kind = Kind::Real;

pub struct Lexer<'s> {
    text: &'s [u8],
    file: Span,
    sources: Option<&'s Sources>,
    /// The start of a `/*` that has no end.
    pub endless_comment: Option<usize>,
}

impl<'s> Lexer<'s> {
    /// Without `sources`, a name keeps the `$` that would be dropped.
    pub fn new(text: &'s [u8], file: Span, sources: Option<&'s Sources>) -> Self {
        let text = &text[..text.find_byte(CTRL_Z).unwrap_or(text.len())];
        Self { text, file: Span { chain: ChainId::ROOT, ..file }, sources, endless_comment: None }
    }

    pub fn length(&self) -> usize {
        self.text.len()
    }

    pub fn is_in_column_1(&self, offset: usize) -> bool {
        offset == 0 || self.text[offset - 1] == b'\n'
    }

    /// Fills the empty `tokens` with the line at `start`, and gives the start of the next.
    pub fn line(&mut self, start: usize, tokens: &mut Vec<Token<'s>>) -> usize {
        let next = lex_line(self, self.text, start, self.file, tokens);
        if tokens.iter().any(|token| token.kind == NAME_WITH_LATE_MARK) {
            self.settle_late_marks(tokens);
        }
        next
    }

    #[cold]
    fn settle_late_marks(&mut self, tokens: &mut Vec<Token<'s>>) {
        for mut token in std::mem::take(tokens) {
            let Some(mark) = token.text.find_byteset(LATE_MARKS).filter(|_| token.kind == NAME_WITH_LATE_MARK) else {
                tokens.push(token);
                continue;
            };
            token.kind = Kind::Name;
            let start = token.span.start as usize;
            if self.ends_keyword(&token, mark, tokens) {
                let keyword = Token::name(&token.text[..mark], token.span.at(start..start + mark));
                tokens.push(Token { is_spaced: token.is_spaced, ..keyword });
                lex_line(self, &self.text[..token.span.end as usize], start + mark, self.file, tokens);
                // The operand has at most two tokens, as in `!name`, and is not split again.
                for operand in tokens.iter_mut().rev().take(2).filter(|token| token.kind == NAME_WITH_LATE_MARK) {
                    operand.kind = Kind::Name;
                }
                continue;
            }
            if let Some(sources) = self.sources.filter(|_| token.text.contains(&b'$')) {
                token.text = sources.keep(token.text.replace("$", ""));
            }
            tokens.push(token);
        }
    }

    /// Whether the word is a keyword and its operand, and stands where that keyword could.
    fn ends_keyword(&self, word: &Token, mark: usize, before: &[Token]) -> bool {
        let (keyword, operand) = word.text.split_at(mark);
        let is_operand = matches!(operand, [b'!', _, ..] | [b'$']) || numbers::in_radix(&operand[1..], 16).is_ok();
        let is_in_column_1 = |token: &Token| self.is_in_column_1(token.span.start as usize);
        let is_verb_due = match before {
            [] => !is_in_column_1(word),
            [label] => is_in_column_1(label) && builtin_verb(label.text).is_none(),
            [.., last] => last.kind == Kind::Colon,
        };
        let is_operator = !before.is_empty() && is_word_operator(Keyword::of(keyword));
        is_operand && (is_operator || (is_verb_due && builtin_verb(keyword).is_some()))
    }

    /// A comment that spans lines ends the line that it starts on.
    fn block_comment(&mut self, text: &[u8]) -> Found {
        let mut depth = 0;
        let mut at = 0;
        while at < text.len() {
            let change = i32::from(text[at..].starts_with(b"/*")) - i32::from(text[at..].starts_with(b"*/"));
            at += if change == 0 { 1 } else { 2 };
            depth += change;
            if depth == 0 {
                return if text[..at].contains(&b'\n') { Found::LineEnd(at) } else { Found::Blank(at) };
            }
        }
        self.endless_comment = Some(self.offset_of(text));
        Found::LineEnd(text.len())
    }

    fn offset_of(&self, rest: &[u8]) -> usize {
        rest.as_ptr().addr() - self.text.as_ptr().addr()
    }
}

impl Language for Lexer<'_> {
    const IN_NAME: &'static [u8] = b"_.@?";

    #[inline(always)]
    fn name(text: &[u8]) -> Lexeme {
        let plain = Lexeme::name(text, Self::IN_NAME);
        match text.get(plain.length) {
            Some(b'#' | b'$' | b'!' | b'\'') => longer_name(text, plain),
            _ => plain,
        }
    }

    fn number(text: &[u8]) -> Lexeme {
        let spelling = &text[..number_length(text)];
        if is_numbered_label(spelling, b"_") {
            return Lexeme::new(Kind::Name, spelling.len());
        }
        Lexeme::valued(Kind::Number, spelling.len(), numbers::unprefixed(spelling))
    }

    fn other(&mut self, text: &[u8], line: &[Token]) -> Found {
        let follows_value = || line.last().is_some_and(|last| matches!(last.kind, Kind::Number | Kind::CloseParen));
        Found::Token(match *text {
            [b'\r' | b'\x0c', ..] => return Found::Blank(1),
            [b'/', b'/', ..] => return Found::Blank(length_before(text, b"\n")),
            [b'*', ..] if line.is_empty() && self.is_in_column_1(self.offset_of(text)) => {
                return Found::Blank(length_before(text, b"\n"));
            }
            [b'/', b'*', ..] => return self.block_comment(text),
            [b'\\', ..] if let Some(length) = continuation_length(text) => return Found::Blank(length),
            [b'"' | b'\'', ..] => string(text),
            [b'?', ..] if follows_value() => Lexeme::mark(text),
            [b'.' | b'@' | b'?', next, ..] if is_in_name(next) => Self::name(text),
            [b'$', b'$', b'$', ..] => Lexeme::new(Kind::Dollar, 3),
            [b'$', b'$', ..] => Lexeme::new(Kind::Dollar, 2),
            [b'#', b'#', ..] => Lexeme::new(Kind::HashHash, 2),
            [b'$' | b'#', next, ..] if next.is_ascii_alphanumeric() => hex_number(text),
            [b'<', b'?', ..] => Lexeme::new(Kind::Less, 2),
            [b'>', b'?', ..] => Lexeme::new(Kind::Greater, 2),
            [b'<', b'>', ..] => Lexeme::new(Kind::NotEqual, 2),
            [b'>', b'>', b'>', ..] => Lexeme::new(Kind::ShiftRight, 3),
            _ => Lexeme::mark(text),
        })
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || Lexer::IN_NAME.contains(&byte)
}

pub fn is_name(text: &[u8]) -> bool {
    let [first, rest @ ..] = text else { return false };
    is_in_name(*first) && !first.is_ascii_digit() && rest.iter().all(|&byte| is_in_name(byte) || b"#!".contains(&byte))
}

#[cold]
fn longer_name(text: &[u8], plain: Lexeme) -> Lexeme {
    let mut length = plain.length;
    if text[length] == b'\'' && text[..length].eq_ignore_ascii_case(b"af") {
        length += 1;
    } else {
        while let rest @ [next, ..] = &text[length..]
            && (is_in_name(*next) || LATE_MARKS.contains(next))
            && !rest.starts_with(b"##")
            && !rest.starts_with(b"!=")
        {
            length += 1;
        }
    }
    let kind = if length > plain.length && text[plain.length] != b'\'' { NAME_WITH_LATE_MARK } else { Kind::Name };
    Lexeme { kind, length, value: Keyword::of(&text[..length]).as_token_value() }
}

fn number_length(text: &[u8]) -> usize {
    let mut length = word_at_start(text, b"_$").0;
    while let [b'\'', next, ..] = text[length..]
        && next.is_ascii_hexdigit()
    {
        length += word_at_start(&text[length..], b"_$").0;
    }
    length
}

/// After `$` or `#`. A word that is no number may be a directive, as `#include` is.
fn hex_number(text: &[u8]) -> Lexeme {
    let length = number_length(text);
    match numbers::in_radix(&text[1..length], 16) {
        Err(_) if text[0] == b'#' && builtin_verb(&text[..length]).is_some() => Lexeme::new(Kind::Name, length),
        value => Lexeme::valued(Kind::Number, length, value),
    }
}

/// Of a `\` at the end of a line, with that end.
fn continuation_length(text: &[u8]) -> Option<usize> {
    let length = 1 + blanks_length(&text[1..]);
    match text[length..] {
        [] => Some(length),
        [b'\n', ..] => Some(length + 1),
        [b'\r', b'\n', ..] => Some(length + 2),
        _ => None,
    }
}

fn string(text: &[u8]) -> Lexeme {
    let quote = text[0];
    let mut length = 1;
    loop {
        length += match (quote, &text[length..]) {
            (_, [] | [b'\n', ..]) => return Lexeme::new(Kind::Invalid(Flaw::UnclosedQuote), 1),
            (b'"', [b'\\', b'"' | b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => 2,
            (_, [byte, ..]) if *byte == quote => break,
            _ => 1,
        };
    }
    let has_suffix =
        matches!(&text[length + 1..], [b'Z' | b'C', rest @ ..] if !rest.first().copied().is_some_and(is_in_name));
    Lexeme::new(Kind::String, length + 1 + usize::from(has_suffix))
}

/// The tokens of text that is in no file, all at `span`.
pub fn lex_piece<'s>(text: &[u8], span: Span, sources: &'s Sources) -> Vec<Token<'s>> {
    // The blank keeps it out of column 1.
    let mut lexer = Lexer::new(sources.keep([b" ", text].concat()), span, Some(sources));
    let mut tokens = Vec::new();
    lexer.line(0, &mut tokens);
    tokens.into_iter().map(|token| Token { span, ..token }).collect()
}
