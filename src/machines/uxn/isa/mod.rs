//! The instruction set. An opcode is one byte: five bits choose the operation, and three are modes.

pub mod decoder;
pub mod effect;
pub mod ports;
pub mod spelling;

use crate::syntax::{Keyword, KeywordMap};

/// Where the zero page ends, and where a ROM is loaded.
pub const RESET: u32 = 0x100;
/// The size of the memory that the CPU addresses, and of each page of expanded memory after it.
pub const PAGE: u32 = 0x1_0000;

/// The bits of an opcode that choose its operation.
pub const OPERATION: u8 = 0x1f;

/// By operation. `LIT` shares operation 0 with `BRK` and the three immediate jumps.
#[rustfmt::skip]
pub const MNEMONICS: [&str; 32] = [
    "LIT", "INC", "POP", "NIP", "SWP", "ROT", "DUP", "OVR",
    "EQU", "NEQ", "GTH", "LTH", "JMP", "JCN", "JSR", "STH",
    "LDZ", "STZ", "LDR", "STR", "LDA", "STA", "DEI", "DEO",
    "ADD", "SUB", "MUL", "DIV", "AND", "ORA", "EOR", "SFT",
];

/// The operations by name, as [`MNEMONICS`] numbers them.
pub mod operation {
    pub const IMMEDIATE: u8 = 0x00;
    pub const INC: u8 = 0x01;
    pub const POP: u8 = 0x02;
    pub const NIP: u8 = 0x03;
    pub const SWP: u8 = 0x04;
    pub const ROT: u8 = 0x05;
    pub const DUP: u8 = 0x06;
    pub const OVR: u8 = 0x07;
    pub const EQU: u8 = 0x08;
    pub const NEQ: u8 = 0x09;
    pub const GTH: u8 = 0x0a;
    pub const LTH: u8 = 0x0b;
    pub const JMP: u8 = 0x0c;
    pub const JCN: u8 = 0x0d;
    pub const JSR: u8 = 0x0e;
    pub const STH: u8 = 0x0f;
    pub const LDZ: u8 = 0x10;
    pub const STZ: u8 = 0x11;
    pub const LDR: u8 = 0x12;
    pub const STR: u8 = 0x13;
    pub const LDA: u8 = 0x14;
    pub const STA: u8 = 0x15;
    pub const DEI: u8 = 0x16;
    pub const DEO: u8 = 0x17;
    pub const ADD: u8 = 0x18;
    pub const SUB: u8 = 0x19;
    pub const MUL: u8 = 0x1a;
    pub const DIV: u8 = 0x1b;
    pub const AND: u8 = 0x1c;
    pub const ORA: u8 = 0x1d;
    pub const EOR: u8 = 0x1e;
    pub const SFT: u8 = 0x1f;
}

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

/// The mnemonic of an opcode, without the letters of its modes.
pub fn mnemonic(opcode: u8) -> &'static str {
    MNEMONICS[usize::from(opcode & OPERATION)]
}

/// How many bytes after an opcode belong to its instruction.
pub const fn operand_size(opcode: u8) -> usize {
    match opcode {
        JCI | JMI | JSI => 2,
        _ if opcode & !RETURN == LIT => 1,
        _ if opcode & !RETURN == LIT2 => 2,
        _ => 0,
    }
}

/// The key of a mnemonic. The usual keywords ignore case, and Uxntal does not.
const fn key(&[first, second, third]: &[u8; 3]) -> Keyword {
    Keyword::from_packed(u32::from_le_bytes([first, second, third, 0]) as u64)
}

static BY_MNEMONIC: KeywordMap<u8, 256> = {
    let mut map = KeywordMap::new(&[]);
    let mut index = 0;
    while index < MNEMONICS.len() {
        let mnemonic = MNEMONICS[index].as_bytes().first_chunk().unwrap();
        map.insert(key(mnemonic), if index == 0 { LIT } else { index as u8 });
        index += 1;
    }
    map
};

/// The opcode that a word such as `ADD2k` spells.
#[inline]
pub fn opcode(word: &[u8]) -> Option<u8> {
    if word == b"BRK" { Some(BRK) } else { opcode_with_modes(word) }
}

/// Like [`opcode`], but it does not know `BRK`, which is the one mnemonic that takes no modes.
#[inline]
pub fn opcode_with_modes(word: &[u8]) -> Option<u8> {
    let (mnemonic, letters) = word.split_first_chunk()?;
    let base = BY_MNEMONIC.get(key(mnemonic))?;
    letters.iter().try_fold(base, |opcode, &letter| Some(opcode | MODES.iter().find(|mode| mode.0 == letter)?.1))
}
