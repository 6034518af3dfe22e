//! Names and numbers as both dialects and the disassembler spell them.

use super::{DEVICES, MNEMONICS, SKIPS};
use crate::syntax::Keyword;

/// With a leading 0 if it could be taken for decimal.
pub fn octal(number: impl Into<i64>) -> String {
    let number = number.into();
    let sign = if number < 0 { "-" } else { "" };
    let zero = if number.abs() > 7 { "0" } else { "" };
    format!("{sign}{zero}{:o}", number.abs())
}

/// As a source customarily writes it.
pub fn in_capitals(name: Keyword) -> String {
    name.to_string().to_uppercase()
}

/// In capitals, and in no useful order.
pub fn mnemonic_names() -> impl Iterator<Item = String> {
    MNEMONICS.keys().map(in_capitals)
}

/// The number that a device or a skip stands for.
pub fn device_or_skip(name: Keyword) -> Option<u8> {
    DEVICES.get(name).or(SKIPS.get(name))
}
