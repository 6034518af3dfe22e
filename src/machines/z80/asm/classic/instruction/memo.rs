//! The bytes of instructions that have been seen before.
//!
//! Most instructions have only registers and numbers, and a program has the same few hundred again and again, in every
//! pass. Finding those here spares the parser and the table search.

use foldhash::HashMap;

use crate::machines::z80::asm::classic::input::is_numbered_label;
use crate::machines::z80::asm::classic::options::Options;
use crate::machines::z80::isa::Cpu;
use crate::object::Cycles;
use crate::syntax::{Kind, Token};

const MOST_ENTRIES: usize = 1 << 16;

/// A statement's mnemonic, and a byte or two for each further token.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64, u128);

impl Key {
    /// Nothing if the statement is long, or has a word that is too long for a register.
    #[inline]
    pub fn of(statement: &[Token]) -> Option<Self> {
        const FILLED: u128 = 1 << (128 - 32);
        let mut packed = 1;
        for token in &statement[1..] {
            packed = match (token.kind, token.value) {
                _ if packed >= FILLED => return None,
                (Kind::Name, word @ 1..0x100_0000) => (packed << 24 | word as u128) << 8,
                // `jp 1b` is not `jp 1`, though the tokens have the same values.
                (Kind::Number, _) if is_numbered_label(token.text, b"") => return None,
                (Kind::Number, number @ 0..0x1_0000) => (packed << 16 | number as u128) << 8 | 1,
                (Kind::Comma | Kind::OpenParen | Kind::CloseParen | Kind::Plus | Kind::Minus, _) => {
                    packed << 8 | u128::from(token.text[0])
                }
                _ => return None,
            };
        }
        Some(Self(statement[0].value as u64, packed)).filter(|_| statement[0].value != 0)
    }
}

#[derive(Clone, Copy)]
pub struct Known {
    bytes: [u8; 4],
    length: u8,
    pub cycles: Option<Cycles>,
}

impl Known {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

#[derive(Default)]
pub struct Memo {
    /// What the entries hold for.
    setting: Option<(Cpu, Options)>,
    entries: HashMap<Key, Known>,
}

impl Memo {
    #[inline]
    pub fn get(&mut self, key: Key, cpu: Cpu, options: Options) -> Option<Known> {
        if self.setting.replace((cpu, options)) != Some((cpu, options)) {
            self.entries = HashMap::default();
        }
        self.entries.get(&key).copied()
    }

    /// For a statement that has drawn no message, and whose bytes depend on nothing but its own tokens.
    pub fn add(&mut self, key: Key, bytes: &[u8], cycles: Option<Cycles>) {
        let mut known = Known { bytes: [0; _], length: bytes.len() as u8, cycles };
        if let Some(start) = known.bytes.get_mut(..bytes.len()).filter(|_| self.entries.len() < MOST_ENTRIES) {
            start.copy_from_slice(bytes);
            self.entries.insert(key, known);
        }
    }
}
