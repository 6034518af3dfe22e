//! The ZX Spectrum Next's `.nex` files, of version 1.2: a header, and then banks of 16 KiB.

pub const BANKS: usize = 112;
/// A file with a bank from this one on needs the Next's memory expansion.
const FIRST_EXPANDED_BANK: usize = 48;
const HEADER_SIZE: usize = 512;
const SIGNATURE: &[u8] = b"NextV1.2";

/// The offsets of the header's fields.
pub mod field {
    pub const NEEDS_EXPANSION: usize = 8;
    pub const BANK_COUNT: usize = 9;
    pub const BORDER: usize = 11;
    pub const SP: usize = 12;
    pub const PC: usize = 14;
    /// A byte for each bank.
    pub const HAS_BANK: usize = 18;
    pub const HAS_BAR: usize = 130;
    pub const BAR_COLOUR: usize = 131;
    pub const DELAY_AFTER_BANK: usize = 132;
    pub const DELAY_BEFORE_START: usize = 133;
    pub const KEEPS_REGISTERS: usize = 134;
    /// Three bytes.
    pub const CORE_VERSION: usize = 135;
    pub const ENTRY_BANK: usize = 139;
    pub const FILE_HANDLE: usize = 140;
}

/// The banks in the order in which a file holds them.
pub fn file_order() -> impl Iterator<Item = usize> {
    [5, 2, 0, 1, 3, 4].into_iter().chain(6..BANKS)
}

pub struct Nex {
    header: [u8; HEADER_SIZE],
    banks: Vec<u8>,
    /// How many places of the file's order lie behind.
    passed: usize,
}

impl Nex {
    pub fn new() -> Self {
        let mut nex = Self { header: [0; _], banks: Vec::new(), passed: 0 };
        nex.set(0, SIGNATURE);
        nex.set(field::CORE_VERSION, &[2, 0, 28]);
        nex
    }

    pub fn set(&mut self, field: usize, bytes: &[u8]) {
        self.header[field..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn entry(&self) -> u16 {
        u16::from_le_bytes([self.header[field::PC], self.header[field::PC + 1]])
    }

    /// The banks that may still be added.
    pub fn banks_left(&self) -> impl Iterator<Item = usize> + use<> {
        file_order().skip(self.passed)
    }

    /// Nothing if a later bank has been added already.
    pub fn add_bank(&mut self, bank: usize, bytes: &[u8]) -> Option<()> {
        self.passed += self.banks_left().position(|left| left == bank)? + 1;
        self.header[field::HAS_BANK + bank] = 1;
        self.header[field::BANK_COUNT] += 1;
        self.header[field::NEEDS_EXPANSION] |= u8::from(bank >= FIRST_EXPANDED_BANK);
        self.banks.extend(bytes);
        Some(())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        [&self.header[..], &self.banks].concat()
    }
}
