//! A line of z80asm source as tokens.

use super::isa;
use crate::source::Span;
use crate::syntax::{Flaw, Keyword, Kind, Token, punctuation};

/// A longer line is cut off here, for the reader to refuse.
pub const MOST_TOKENS: usize = 8_000_000;
/// Set in the value of a number that does not fit in 32 bits.
const TOO_LONG: i64 = 1 << 32;

/// What a byte starts, for the bytes that make nearly all of a source.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Blank,
    Letter,
    Digit,
    LineFeed,
    Comma,
    OpenParen,
    CloseParen,
    Plus,
    Minus,
    Other,
}

static STARTS: [Start; 256] = {
    let (mut table, mut byte) = ([Start::Other; 256], 0);
    while byte < 128u8 {
        table[byte as usize] = match byte {
            b' ' | b'\t' | b'\x0b' | b'\x0c' => Start::Blank,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Start::Letter,
            b'0'..=b'9' => Start::Digit,
            b'\n' => Start::LineFeed,
            b',' => Start::Comma,
            b'(' => Start::OpenParen,
            b')' => Start::CloseParen,
            b'+' => Start::Plus,
            b'-' => Start::Minus,
            _ => Start::Other,
        };
        byte += 1;
    }
    table
};

static IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = matches!(STARTS[byte], Start::Letter | Start::Digit);
        byte += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub struct Lexer<'s> {
    pub text: &'s [u8],
    pub file: Span,
    /// Nothing has escapes, and a string may span lines.
    pub has_raw_strings: bool,
}

pub struct Lexed {
    /// The start of the next line.
    pub next: usize,
    /// A `\` or a string joined several lines.
    pub is_joined: bool,
    /// It has a `:` or a `\`, and so may hold several statements.
    pub may_divide: bool,
}

impl<'s> Lexer<'s> {
    /// Adds the tokens of the first line, all at `span`, and says whether that line is the whole text.
    #[inline(never)]
    pub fn tokens_of(text: &'s [u8], span: Span, tokens: &mut Vec<Token<'s>>) -> bool {
        let first = tokens.len();
        let lexed = Self { text, file: span, has_raw_strings: false }.line(0, tokens);
        tokens[first..].iter_mut().for_each(|token| token.span = span);
        lexed.next == text.len()
    }

    /// Adds the tokens of the line at `at`.
    #[inline(always)]
    pub fn line(&self, mut at: usize, tokens: &mut Vec<Token<'s>>) -> Lexed {
        let (text, mut lexed, mut last_end) = (self.text, Lexed { next: 0, is_joined: false, may_divide: false }, at);
        while let Some(&first) = text.get(at) {
            let rest = &text[at..];
            let (kind, length, value) = match STARTS[usize::from(first)] {
                Start::Blank => {
                    at += 1 + rest[1..].iter().take_while(|&&byte| byte == b' ').count();
                    continue;
                }
                Start::Letter => name(rest),
                Start::Comma => (Kind::Comma, 1, 0),
                Start::OpenParen => (Kind::OpenParen, 1, 0),
                Start::CloseParen => (Kind::CloseParen, 1, 0),
                Start::Plus => (Kind::Plus, 1, 0),
                Start::Minus => (Kind::Minus, 1, 0),
                Start::Digit => number(rest),
                Start::LineFeed => return Lexed { next: at + 1, ..lexed },
                Start::Other => match *rest {
                    [b';', ..] | [b'/', b'/', ..] => {
                        at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                        continue;
                    }
                    [b'$', digit, ..] if digit.is_ascii_hexdigit() => prefixed_number(rest, 16),
                    [b'\r', ..] => return Lexed { next: at + line_end_length(rest), ..lexed },
                    [b'\\', b'\n' | b'\r', ..] => {
                        (at, lexed.is_joined) = (at + 1 + line_end_length(&rest[1..]), true);
                        continue;
                    }
                    _ => {
                        lexed.may_divide |= matches!(first, b':' | b'\\');
                        lexed.is_joined |= first == b'"' && self.has_raw_strings;
                        self.rarer_token(rest, tokens)
                    }
                },
            };
            if tokens.len() > MOST_TOKENS {
                break;
            }
            let token = Token::new(kind, &rest[..length], self.file.at(at..at + length), value);
            tokens.push(Token { is_spaced: at != last_end, ..token });
            at += length;
            last_end = at;
        }
        Lexed { next: at, ..lexed }
    }

    fn rarer_token(&self, text: &[u8], before: &[Token]) -> (Kind, usize, i64) {
        match *text {
            [b'@', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => name(text),
            [b'.', b'0'..=b'9', ..] => number(text),
            [b'%' | b'@', b'0' | b'1', ..] => prefixed_number(text, 2),
            [b'%' | b'@', b'"', ..] => bitmap(text),
            [b'"', ..] => self.string(text, before),
            [b'\'', ..] => self.character(text),
            [b'*', b'*', ..] => (Kind::StarStar, 2, 0),
            [b'<', b'>', ..] => (Kind::NotEqual, 2, 0),
            [b'#', b'#', ..] => (Kind::HashHash, 2, 0),
            _ => match punctuation(text) {
                Some((kind, length)) => (kind, length, 0),
                None => (Kind::Invalid(Flaw::StrayCharacter), bstr::decode_utf8(text).1, 0),
            },
        }
    }

    fn string(&self, text: &[u8], before: &[Token]) -> (Kind, usize, i64) {
        let (has_escapes, mut at) = (!self.has_raw_strings && !wants_file_name(before), 1);
        loop {
            match text[at..] {
                [b'"', ..] => return (Kind::String, at + 1, 0),
                [b'\\', next, ..] if has_escapes && !b"\n\r".contains(&next) => at += 2,
                [byte, ..] if self.has_raw_strings || !b"\n\r".contains(&byte) => at += 1,
                _ => return (Kind::Invalid(Flaw::UnclosedQuote), at, 0),
            }
        }
    }

    fn character(&self, text: &[u8]) -> (Kind, usize, i64) {
        let (mut at, mut count, mut value) = (1, 0, 0);
        loop {
            match text[at..] {
                [] | [b'\n' | b'\r', ..] => return (Kind::Invalid(Flaw::UnclosedQuote), at, 0),
                [b'\'', ..] if count == 1 => return (Kind::Character, at + 1, value),
                [b'\'', ..] => return (Kind::Invalid(Flaw::BadCharacter), at + 1, 0),
                _ => {
                    let (byte, length) = next_byte(&text[at..], !self.has_raw_strings);
                    (at, count, value) = (at + length, count + 1, (byte as i8).into());
                }
            }
        }
    }
}

fn line_end_length(text: &[u8]) -> usize {
    if text.starts_with(b"\r\n") { 2 } else { 1 }
}

/// The lines of `text`, which end in LF, CR LF or CR, without their ends.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (line, rest) =
            (!text.is_empty()).then(|| text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())))?;
        text = rest.get(line_end_length(rest)..).unwrap_or_default();
        Some(line)
    })
}

#[inline]
fn word_length(text: &[u8]) -> usize {
    text.iter().position(|&byte| !IN_NAME[usize::from(byte)]).unwrap_or(text.len())
}

/// `name`, `@name` or `name@name`, with its prime if it is a register of the second set.
#[inline(always)]
fn name(text: &[u8]) -> (Kind, usize, i64) {
    let mut length = word_length(text);
    if let Some(b'@' | b'\'') = text.get(length) {
        length += name_suffix_length(text, length);
    }
    (Kind::Name, length, Keyword::at_start(text, length).as_token_value())
}

fn name_suffix_length(text: &[u8], word: usize) -> usize {
    match text[word..] {
        [b'@', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => 1 + word_length(&text[word + 1..]),
        [b'\'', ..] => isa::takes_prime(Keyword::of(&text[..word])).into(),
        _ => 0,
    }
}

pub fn is_name(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit()) && word_length(text) == text.len()
}

/// A file's name has no escapes.
fn wants_file_name(before: &[Token]) -> bool {
    match before {
        [.., word] if word.kind == Kind::Name => ["include", "binary", "incbin"].iter().any(|it| word.is_word(it)),
        [.., word, number, comma] if number.kind == Kind::Number && comma.kind == Kind::Comma => {
            word.is_word("line") || word.is_word("c_line")
        }
        _ => false,
    }
}

#[inline(always)]
fn number(text: &[u8]) -> (Kind, usize, i64) {
    let (mut length, mut value) = (0, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        (length, value) = (length + 1, add_digit(value, 10, (digit - b'0').into()));
    }
    let is_plain_decimal = text.get(length).is_none_or(|&next| next != b'.' && !IN_NAME[usize::from(next)]);
    if is_plain_decimal { (Kind::Number, length, value) } else { marked_number(text) }
}

/// With a prefix, a suffix or a point.
fn marked_number(text: &[u8]) -> (Kind, usize, i64) {
    let word = &text[..word_length(text)];
    if text.get(word.len()) == Some(&b'.') && word.iter().all(u8::is_ascii_digit) {
        return (Kind::Real, real_length(text, word.len() + 1), 0);
    }
    let (digits, radix) = match word {
        [digits @ .., b'h' | b'H'] => (digits, 16),
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [digits @ .., b'b' | b'B'] => (digits, 2),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [digits @ .., b'd' | b'D'] | digits => (digits, 10),
    };
    match digits.iter().try_fold(0, |value, &digit| Some(add_digit(value, radix, char::from(digit).to_digit(radix)?))) {
        Some(value) if !digits.is_empty() => (Kind::Number, word.len(), value),
        _ => (Kind::Invalid(Flaw::BadNumber), word.len(), 0),
    }
}

#[inline]
fn prefixed_number(text: &[u8], radix: u32) -> (Kind, usize, i64) {
    let digits = text[1..].iter().map_while(|&digit| char::from(digit).to_digit(radix));
    let (length, value) = digits.fold((1, 0), |(length, value), digit| (length + 1, add_digit(value, radix, digit)));
    (Kind::Number, length, value)
}

fn bitmap(text: &[u8]) -> (Kind, usize, i64) {
    let bits = &text[2..2 + text[2..].iter().take_while(|pixel| b"#-".contains(pixel)).count()];
    match text.get(2 + bits.len()) {
        Some(b'"') => {
            (Kind::Number, bits.len() + 3, bits.iter().fold(0, |value, &it| add_digit(value, 2, (it == b'#').into())))
        }
        _ => (punctuation(text).map_or(Kind::At, |(kind, _)| kind), 1, 0),
    }
}

#[inline]
fn add_digit(value: i64, radix: u32, digit: u32) -> i64 {
    let sum = value * i64::from(radix) + i64::from(digit);
    if sum < TOO_LONG { sum } else { sum % TOO_LONG + TOO_LONG }
}

/// `fraction` is where the digits after the point start.
fn real_length(text: &[u8], fraction: usize) -> usize {
    let after_digits = |start: usize| start + text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let end = after_digits(fraction);
    match text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => after_digits(end + 2),
        _ => end,
    }
}

/// The value of a number or a character: a signed 32-bit one.
#[inline]
pub fn literal(token: &Token) -> i64 {
    (token.value as i32).into()
}

#[inline]
pub fn is_too_long(number: &Token) -> bool {
    number.value >= TOO_LONG
}

/// The byte that `text` starts with, and the length of its spelling.
#[inline]
fn next_byte(text: &[u8], has_escapes: bool) -> (u8, usize) {
    let digits = |start: usize, radix: u32, most: usize| {
        let digits = text[start..].iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        digits.fold((0u8, start), |(value, end), digit| (value.wrapping_mul(radix as u8) + digit as u8, end + 1))
    };
    match *text {
        [b'\\', b'0'..=b'7', ..] if has_escapes => digits(1, 8, 3),
        [b'\\', b'x', digit, ..] if has_escapes && digit.is_ascii_hexdigit() => digits(2, 16, 2),
        [b'\\', letter, ..] if has_escapes && !b"\n\r".contains(&letter) => (
            b"abtnvfre"
                .iter()
                .position(|&known| known == letter)
                .map_or(letter, |index| b"\x07\x08\t\n\x0b\x0c\r\x1b"[index]),
            2,
        ),
        _ => (text[0], 1),
    }
}

pub fn string_bytes(string: &Token, has_escapes: bool) -> Vec<u8> {
    let (mut rest, mut bytes) = (string.between_quotes(), Vec::with_capacity(string.text.len()));
    while !rest.is_empty() {
        let (byte, length) = next_byte(rest, has_escapes);
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}
