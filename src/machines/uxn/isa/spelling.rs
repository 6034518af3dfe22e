//! How Uxntal spells numbers and names. The assembler reads by these rules, and the decoder writes by them.

use super::opcode;

/// A rune is a byte that gives a token its meaning when it starts it.
pub const RUNES: &[u8] = br##"([]{}|$@&/%~#"\^.,;:=-_?!"##;

const NOT_A_DIGIT: u8 = 0xff;

/// The value of each hex digit. In a page of sprites, the CPU could not predict a branch between digits and letters.
static DIGITS: [u8; 256] = {
    let mut table = [NOT_A_DIGIT; 256];
    let mut value = 0;
    while value < 16 {
        table[b"0123456789abcdef"[value] as usize] = value as u8;
        value += 1;
    }
    table
};

#[inline]
fn hex_byte(high: u8, low: u8) -> Option<u8> {
    let high = DIGITS[usize::from(high)];
    let low = DIGITS[usize::from(low)];
    (high | low != NOT_A_DIGIT).then_some(high << 4 | low)
}

/// The bytes that exactly two or four hex digits stand for.
#[derive(Clone, Copy)]
pub enum Raw {
    Byte(u8),
    Short(u8, u8),
}

#[inline]
pub fn raw(word: &[u8]) -> Option<Raw> {
    match *word {
        [a, b] => Some(Raw::Byte(hex_byte(a, b)?)),
        [a, b, c, d] => Some(Raw::Short(hex_byte(a, b)?, hex_byte(c, d)?)),
        _ => None,
    }
}

/// The value of one or more hex digits. A number too large to hold is `u64::MAX`.
pub fn number(word: &[u8]) -> Option<u64> {
    if word.is_empty() {
        return None;
    }
    let mut value: u64 = 0;
    for &byte in word {
        let digit = DIGITS[usize::from(byte)];
        if digit == NOT_A_DIGIT {
            return None;
        }
        value = value.saturating_mul(16).saturating_add(digit.into());
    }
    Some(value)
}

/// Why `name` cannot be that of a label or a macro.
pub fn objection_to_name(name: &[u8]) -> Option<&'static str> {
    match name {
        [] => Some("is empty"),
        _ if raw(name).is_some() => Some("would be read as a number"),
        _ if opcode(name).is_some() => Some("would be read as an opcode"),
        _ => None,
    }
}

/// Whether a character is a space to the eye, though it does not part tokens. Text from a web page brings such along.
///
/// This is narrower than [`is_invisible`](crate::source::is_invisible): a name may be an emoji, which holds joiners.
pub fn is_false_space(character: char) -> bool {
    !character.is_ascii() && (character.is_whitespace() || matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}'))
}
