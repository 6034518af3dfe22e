//! The spellings of numbers.

use crate::syntax::{Flaw, Kind, Token, digits_value};

/// What may stand between digits, and means nothing.
pub const SEPARATORS: &[u8] = b"_'$";

/// A number has at most 32 bits.
pub fn in_radix(digits: &[u8], radix: u32) -> Result<i64, Flaw> {
    let value = digits_value(digits, radix).or_else(|_| {
        let is_separator = |byte: &u8| SEPARATORS.contains(byte);
        if digits.first().is_some_and(is_separator) || digits.last().is_some_and(is_separator) {
            return Err(Flaw::BadNumber);
        }
        digits_value(&Vec::from_iter(digits.iter().copied().filter(|byte| !is_separator(byte))), radix)
    })?;
    if value > u32::MAX.into() { Err(Flaw::NumberTooLarge) } else { Ok(value) }
}

/// A number that starts with a digit. `0bh` is hex and `0x1d` is not decimal, so the order of the arms matters.
pub fn unprefixed(text: &[u8]) -> Result<i64, Flaw> {
    match text {
        [b'0', b'x' | b'X', digits @ ..] | [digits @ .., b'h' | b'H'] => in_radix(digits, 16),
        [digits @ .., b'b' | b'B'] | [b'0', b'b' | b'B', digits @ ..] => in_radix(digits, 2),
        [digits @ .., b'q' | b'Q' | b'o' | b'O'] | [b'0', b'q' | b'Q', digits @ ..] => in_radix(digits, 8),
        [digits @ .., b'd' | b'D'] | digits => in_radix(digits, 10),
    }
}

/// The value of `%101` or `&ff`. Those are two tokens, since `%` and `&` start a number only where an operand is due.
pub fn prefixed_number(sign: &Token, digits: &Token) -> Option<i64> {
    match (sign.kind, digits.text) {
        _ if digits.is_spaced => None,
        (Kind::Percent, digits) | (Kind::Amp, [b'x' | b'X', digits @ ..]) => in_radix(digits, 2).ok(),
        (Kind::Amp, [b'o' | b'O', digits @ ..]) => in_radix(digits, 8).ok(),
        (Kind::Amp, [b'h' | b'H', digits @ ..] | digits) => in_radix(digits, 16).ok(),
        _ => None,
    }
}

/// Whether `text` is a number, then `joint`, and then the `B` or `F` that means back or forward.
pub fn is_numbered_label(text: &[u8], joint: &[u8]) -> bool {
    let [start @ .., b'b' | b'B' | b'f' | b'F'] = text else { return false };
    start.strip_suffix(joint).is_some_and(|digits| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}
