//! The bytes of a string.
//!
//! sjasmplus and pasmo share a few escapes, each has some of its own, and they do different things with the rest.

use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::style::{Style, two_readings};
use crate::machines::z80::checks;
use crate::source::{Diagnostic, Edit, Span, quoted};
use crate::syntax::lexing::simple_escape;
use crate::syntax::{Token, digit_value};

const HIGH_BIT: u8 = 0x80;

/// What stands between its quotes, as it is written.
pub fn inside<'s>(string: &Token<'s>) -> &'s [u8] {
    let has_suffix = string.text.last() != string.text.first();
    &string.text[1..string.text.len() - 1 - usize::from(has_suffix)]
}

pub fn bytes_of(string: &Token, cx: &mut Context) -> Vec<u8> {
    let mut rest = inside(string);
    let mut bytes = Vec::with_capacity(rest.len() + 1);
    while let Some(&byte) = rest.split_off_first() {
        match (string.text[0], byte) {
            (b'"', b'\\') => rest = &rest[escape(rest, &mut bytes, string.span, cx)..],
            (b'\'', b'\'') => bytes.extend(rest.split_off_first()),
            _ => bytes.push(byte),
        }
    }
    match string.text.last() {
        Some(b'Z') => bytes.push(0),
        Some(b'C') => set_high_bit(&mut bytes),
        _ => {}
    }
    bytes
}

/// That of the last byte.
pub fn set_high_bit(bytes: &mut [u8]) {
    if let Some(last) = bytes.last_mut() {
        *last |= HIGH_BIT;
    }
}

/// Adds what a backslash before `text` stands for, and gives how much of `text` that takes.
fn escape(text: &[u8], bytes: &mut Vec<u8>, span: Span, cx: &mut Context) -> usize {
    let by_sjasmplus = sjasmplus_escape(text[0]).map(|byte| (byte, 1));
    let by_pasmo = pasmo_escape(text);
    let spelling = quoted([b"\\", &text[..by_pasmo.map_or(1, |(_, length)| length)]].concat());
    let reading = if by_sjasmplus.is_some() && by_sjasmplus == by_pasmo {
        by_pasmo
    } else {
        match (cx.marks.style(), by_sjasmplus, by_pasmo) {
            (Style::Sjasmplus, Some(own), _) | (Style::Pasmo, _, Some(own)) => Some(own),
            (Style::Unmarked, Some(only), None) | (Style::Unmarked, None, Some(only)) => Some(only),
            (style @ (Style::Sjasmplus | Style::Pasmo), None, None) => {
                let fate = if style == Style::Pasmo { "is dropped" } else { "stays" };
                let message = format!("{spelling} is no escape, so its `\\` {fate}");
                let edit = Edit::respell([b"\\", text].concat(), [b"\\\\", text].concat());
                let warning = Diagnostic::named(&checks::UNKNOWN_ESCAPE, span, message);
                cx.report(warning.help("write `\\\\` for a backslash").fix(edit));
                (style == Style::Pasmo).then_some((text[0], 1))
            }
            _ => {
                let by_pasmo = by_pasmo.map_or(text[0], |(byte, _)| byte);
                let by_sjasmplus_text =
                    by_sjasmplus.map_or("keeps the `\\`".into(), |(byte, _)| format!("starts with {byte}"));
                let message =
                    format!("for {spelling}, pasmo stores the one byte {by_pasmo}, and sjasmplus {by_sjasmplus_text}");
                cx.report(two_readings(span, message, "write `\\\\` for a backslash, and any other byte as a number"));
                by_sjasmplus
            }
        }
    };
    let (byte, length) = reading.unwrap_or((b'\\', 0));
    bytes.push(byte);
    length
}

fn sjasmplus_escape(letter: u8) -> Option<u8> {
    const DELETE: u8 = 127;
    match letter.to_ascii_lowercase() {
        b'0' => Some(0),
        b'?' => Some(b'?'),
        b'd' => Some(DELETE),
        letter => simple_escape(letter),
    }
}

/// The byte, and the length of its spelling.
fn pasmo_escape(text: &[u8]) -> Option<(u8, usize)> {
    let number = |digits: &[u8], radix: u32, most: usize| {
        let digits = digits.iter().take(most).map(|&digit| digit_value(digit)).take_while(|&digit| digit < radix);
        let (value, length) = digits.fold((0, 0), |(value, length), digit| (value * radix + digit, length + 1));
        (length > 0).then_some((value as u8, length))
    };
    match text[0] {
        b'\\' | b'"' | b'\'' | b'?' | b'a' | b'n' | b'r' | b't' => Some((sjasmplus_escape(text[0])?, 1)),
        b'x' | b'X' => number(&text[1..], 16, 2).map(|(byte, length)| (byte, length + 1)),
        _ => number(text, 8, 3),
    }
}
