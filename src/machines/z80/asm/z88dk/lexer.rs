//! A line of z80asm source as tokens.

use crate::machines::z80::isa;
use crate::source::Span;
use crate::syntax::lexing::{self, Found, Language, Lexeme, simple_escape};
use crate::syntax::simd::{length_before, word_at_start};
use crate::syntax::{Flaw, Keyword, Kind, Token, digit_value};

/// Set in the value of a number that does not fit in 32 bits.
const TOO_LONG: i64 = 1 << 32;
const IN_NAME: &[u8] = b"_";
/// What a line end starts with. It is LF or CR LF.
const LINE_END: &[u8] = b"\n\r";

#[derive(Clone, Copy)]
pub struct Lexer<'s> {
    pub text: &'s [u8],
    pub file: Span,
    /// Nothing has escapes, and a string may span lines.
    pub has_raw_strings: bool,
}

/// What is known of a line beside its tokens.
#[derive(Clone, Copy)]
pub struct Lexed {
    /// The start of the next line.
    pub next: usize,
    /// A `\` or a string joined several lines.
    pub is_joined: bool,
    /// It has a `:` or a `\`, and so may hold several statements.
    pub may_divide: bool,
    has_raw_strings: bool,
}

impl<'s> Lexer<'s> {
    /// Adds the tokens of the first line, all at `span`, and says whether that line is the whole text.
    pub fn tokens_of(text: &'s [u8], span: Span, tokens: &mut Vec<Token<'s>>) -> bool {
        let first = tokens.len();
        let lexed = Self { text, file: span, has_raw_strings: false }.line(0, tokens);
        for token in &mut tokens[first..] {
            token.span = span;
        }
        lexed.next == text.len()
    }

    /// Adds the tokens of the line at `start`.
    #[inline(never)]
    pub fn line(&self, start: usize, tokens: &mut Vec<Token<'s>>) -> Lexed {
        let mut lexed = Lexed { next: 0, is_joined: false, may_divide: false, has_raw_strings: self.has_raw_strings };
        lexed.next = lexing::lex_line(&mut lexed, self.text, start, self.file, tokens);
        lexed
    }

    /// The token at `start`, if it is a name or a number.
    #[inline(always)]
    pub fn term(&self, start: usize) -> Option<Token<'s>> {
        let text = &self.text[start..];
        let Lexeme { kind, length, value } = match *text {
            [b'0'..=b'9', ..] => Lexed::number(text),
            [b'$', digit, ..] if digit_value(digit) < 16 => prefixed_number(text, 16),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Lexed::name(text),
            _ => return None,
        };
        let token = Token::new(kind, &text[..length], self.file.at(start..start + length), value);
        matches!(kind, Kind::Name | Kind::Number).then_some(token)
    }
}

impl Language for Lexed {
    /// `name` or `name@name`, with its prime if it is a register of the second set.
    #[inline(always)]
    fn name(text: &[u8]) -> Lexeme {
        let word = Lexeme::name(text, IN_NAME);
        if let Some(b'@' | b'\'') = text.get(word.length) { with_suffix(text, word.length) } else { word }
    }

    #[inline(always)]
    fn number(text: &[u8]) -> Lexeme {
        let mut length = 0;
        let mut value = 0;
        while let Some(digit @ b'0'..=b'9') = text.get(length) {
            length += 1;
            value = add_digit(value, 10, (digit - b'0').into());
        }
        match text.get(length) {
            Some(b'.' | b'_' | b'a'..=b'z' | b'A'..=b'Z') => marked_number(text),
            _ => Lexeme { kind: Kind::Number, length, value },
        }
    }

    #[inline]
    fn other(&mut self, text: &[u8], line: &[Token]) -> Found {
        self.may_divide |= matches!(text[0], b':' | b'\\');
        match *text {
            [b':', ..] => Found::Token(Lexeme::new(Kind::Colon, 1)),
            [b'$', digit, ..] if digit_value(digit) < 16 => Found::Token(prefixed_number(text, 16)),
            [b'=', b' ', ..] => Found::Token(Lexeme::new(Kind::Equal, 1)),
            [b'\r', b'\n', ..] => Found::LineEnd(2),
            _ => self.rarer(text, line),
        }
    }
}

impl Lexed {
    #[inline(never)]
    fn rarer(&mut self, text: &[u8], line: &[Token]) -> Found {
        Found::Token(match *text {
            [b'\x0b' | b'\x0c', ..] => return Found::Blank(1),
            [b'/', b'/', ..] => return Found::Blank(length_before(text, b"\n")),
            [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..] => {
                self.is_joined = true;
                return Found::Blank(length_before(text, b"\n") + 1);
            }
            [b'@', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Lexeme::name(text, IN_NAME),
            [b'.', b'0'..=b'9', ..] => Lexeme::new(Kind::Real, real_length(text, 1)),
            [b'%' | b'@', b'0' | b'1', ..] => prefixed_number(text, 2),
            [b'%' | b'@', b'"', ..] => bitmap(text),
            [b'"', ..] => self.string(text, line),
            [b'\'', ..] => self.character(text),
            [b'*', b'*', ..] => Lexeme::new(Kind::StarStar, 2),
            [b'<', b'>', ..] => Lexeme::new(Kind::NotEqual, 2),
            [b'#', b'#', ..] => Lexeme::new(Kind::HashHash, 2),
            _ => Lexeme::mark(text),
        })
    }

    fn string(&mut self, text: &[u8], before: &[Token]) -> Lexeme {
        self.is_joined |= self.has_raw_strings;
        let has_escapes = !self.has_raw_strings && !wants_file_name(before);
        let mut at = 1;
        loop {
            match text[at..] {
                [b'"', ..] => return Lexeme::new(Kind::String, at + 1),
                [b'\\', next, ..] if has_escapes && !LINE_END.contains(&next) => at += 2,
                [byte, ..] if self.has_raw_strings || !LINE_END.contains(&byte) => at += 1,
                _ => return Lexeme::new(Kind::Invalid(Flaw::UnclosedQuote), at),
            }
        }
    }

    fn character(&self, text: &[u8]) -> Lexeme {
        let mut at = 1;
        let mut count = 0;
        let mut value = 0;
        loop {
            match text[at..] {
                [] | [b'\n' | b'\r', ..] => return Lexeme::new(Kind::Invalid(Flaw::UnclosedQuote), at),
                [b'\'', ..] if count == 1 => return Lexeme { kind: Kind::Character, length: at + 1, value },
                [b'\'', ..] => return Lexeme::new(Kind::Invalid(Flaw::BadCharacter), at + 1),
                _ => {
                    let (byte, length) = next_byte(&text[at..], !self.has_raw_strings);
                    at += length;
                    count += 1;
                    value = (byte as i8).into();
                }
            }
        }
    }
}

fn word_length(text: &[u8]) -> usize {
    word_at_start(text, IN_NAME).0
}

/// The name that starts with a word of `length` bytes, after which stands a `@` or a `'`.
fn with_suffix(text: &[u8], mut length: usize) -> Lexeme {
    length += match text[length..] {
        [b'@', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => word_length(&text[length..]),
        [b'\'', ..] => isa::takes_prime(Keyword::of(&text[..length])).into(),
        _ => 0,
    };
    Lexeme { kind: Kind::Name, length, value: Keyword::of(&text[..length]).as_token_value() }
}

pub fn is_name(text: &[u8]) -> bool {
    matches!(text, [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]) && word_length(text) == text.len()
}

/// A file's name has no escapes.
fn wants_file_name(before: &[Token]) -> bool {
    match before {
        [.., word] if word.kind == Kind::Name => {
            ["include", "binary", "incbin"].iter().any(|directive| word.is_word(directive))
        }
        [.., word, number, comma] if number.kind == Kind::Number && comma.kind == Kind::Comma => {
            word.is_word("line") || word.is_word("c_line")
        }
        _ => false,
    }
}

/// With a prefix, a suffix or a point.
fn marked_number(text: &[u8]) -> Lexeme {
    let word = &text[..word_length(text)];
    if text.get(word.len()) == Some(&b'.') && word.iter().all(u8::is_ascii_digit) {
        return Lexeme::new(Kind::Real, real_length(text, word.len() + 1));
    }
    let (digits, radix) = match word {
        [digits @ .., b'h' | b'H'] => (digits, 16),
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [digits @ .., b'b' | b'B'] => (digits, 2),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [digits @ .., b'd' | b'D'] | digits => (digits, 10),
    };
    let add = |value, digit| (digit < radix).then(|| add_digit(value, radix, digit));
    let value = digits.iter().copied().map(digit_value).try_fold(0, add).filter(|_| !digits.is_empty());
    Lexeme::valued(Kind::Number, word.len(), value.ok_or(Flaw::BadNumber))
}

#[inline]
fn prefixed_number(text: &[u8], radix: u32) -> Lexeme {
    let digits = text[1..].iter().copied().map(digit_value).take_while(|&digit| digit < radix);
    let (length, value) = digits.fold((1, 0), |(length, value), digit| (length + 1, add_digit(value, radix, digit)));
    Lexeme { kind: Kind::Number, length, value }
}

fn bitmap(text: &[u8]) -> Lexeme {
    let bits = &text[2..2 + text[2..].iter().take_while(|pixel| b"#-".contains(pixel)).count()];
    if text.get(2 + bits.len()) != Some(&b'"') {
        return Lexeme::mark(text);
    }
    let value = bits.iter().fold(0, |value, &pixel| add_digit(value, 2, (pixel == b'#').into()));
    Lexeme { kind: Kind::Number, length: bits.len() + 3, value }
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
        // z80asm reads an unknown escape as the letter itself.
        [b'\\', letter, ..] if has_escapes && !LINE_END.contains(&letter) => {
            (simple_escape(letter).unwrap_or(letter), 2)
        }
        _ => (text[0], 1),
    }
}

/// The bytes that a string stands for. A raw one has no escapes.
pub fn string_bytes(string: &Token, is_raw: bool) -> Vec<u8> {
    let mut rest = string.between_quotes();
    let mut bytes = Vec::with_capacity(string.text.len());
    while !rest.is_empty() {
        let (byte, length) = next_byte(rest, !is_raw);
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}
