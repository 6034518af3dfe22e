//! The instruction set, and the other words that stand for bytes.

use crate::syntax::{Keyword, KeywordMap};

/// By the low five bits of the opcode. Those of the first are shared by `BRK` and the three immediate jumps.
#[rustfmt::skip]
pub const MNEMONICS: [&str; 32] = [
    "LIT", "INC", "POP", "NIP", "SWP", "ROT", "DUP", "OVR",
    "EQU", "NEQ", "GTH", "LTH", "JMP", "JCN", "JSR", "STH",
    "LDZ", "STZ", "LDR", "STR", "LDA", "STA", "DEI", "DEO",
    "ADD", "SUB", "MUL", "DIV", "AND", "ORA", "EOR", "SFT",
];

pub const SHORT: u8 = 0x20;
pub const RETURN: u8 = 0x40;
pub const KEEP: u8 = 0x80;

/// The letters that may follow a mnemonic, and the bit that each sets.
pub const MODES: [(u8, u8); 3] = [(b'2', SHORT), (b'k', KEEP), (b'r', RETURN)];

pub const BRK: u8 = 0x00;
pub const JCI: u8 = 0x20;
pub const JMI: u8 = 0x40;
pub const JSI: u8 = 0x60;
pub const LIT: u8 = 0x80;
pub const LIT2: u8 = 0xa0;

/// Unlike a keyword's, a mnemonic's case counts.
const fn exactly(&[first, second, third]: &[u8; 3]) -> Keyword {
    Keyword::from_packed(u32::from_le_bytes([first, second, third, 0]) as u64)
}

static BY_MNEMONIC: KeywordMap<u8, 256> = {
    let (mut map, mut index) = (KeywordMap::new(&[]), 0);
    while index < MNEMONICS.len() {
        let mnemonic = MNEMONICS[index].as_bytes().first_chunk().unwrap();
        map.insert(exactly(mnemonic), if index == 0 { LIT } else { index as u8 });
        index += 1;
    }
    map
};

#[inline]
pub fn opcode(word: &[u8]) -> Option<u8> {
    if word == b"BRK" { Some(BRK) } else { opcode_with_modes(word) }
}

/// Any but `BRK`.
#[inline(always)]
pub fn opcode_with_modes(word: &[u8]) -> Option<u8> {
    let (mnemonic, letters) = word.split_first_chunk()?;
    let base = BY_MNEMONIC.get(exactly(mnemonic))?;
    letters.iter().try_fold(base, |opcode, &letter| Some(opcode | MODES.iter().find(|mode| mode.0 == letter)?.1))
}

const NOT_A_DIGIT: u8 = 0xff;

/// A table, because a branch between digits and letters is a coin toss in a page of sprites.
static DIGITS: [u8; 256] = {
    let (mut table, mut value) = ([NOT_A_DIGIT; 256], 0);
    while value < 16 {
        table[b"0123456789abcdef"[value] as usize] = value as u8;
        value += 1;
    }
    table
};

#[inline]
fn hex_byte(high: u8, low: u8) -> Option<u8> {
    let (high, low) = (DIGITS[usize::from(high)], DIGITS[usize::from(low)]);
    (high | low != NOT_A_DIGIT).then_some(high << 4 | low)
}

/// Exactly two or four hex digits.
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

/// One or more hex digits. A number too large to hold is `u64::MAX`.
pub fn number(word: &[u8]) -> Option<u64> {
    word.first()?;
    word.iter().try_fold(0, |value: u64, &byte| {
        let digit = DIGITS[usize::from(byte)];
        (digit != NOT_A_DIGIT).then(|| value.saturating_mul(16).saturating_add(digit.into()))
    })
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
