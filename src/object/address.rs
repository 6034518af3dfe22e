//! Addresses, and the units of memory that they count.

use std::fmt;
use std::ops::Add;

/// What one address names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Byte = 1,
    /// 16 bits, kept high byte first.
    Word = 2,
}

impl Unit {
    pub fn bytes(self) -> usize {
        self as usize
    }

    pub fn count(self, bytes: usize) -> usize {
        match self {
            Self::Byte => bytes,
            Self::Word => bytes / 2,
        }
    }

    /// As a message calls it.
    pub fn name(self) -> &'static str {
        if self == Self::Byte { "byte" } else { "word" }
    }

    pub fn largest(self) -> u16 {
        if self == Self::Byte { u8::MAX.into() } else { u16::MAX }
    }

    /// One unit as it is kept.
    pub fn bytes_of(self, value: u16) -> Vec<u8> {
        value.to_be_bytes()[2 - self.bytes()..].to_vec()
    }

    /// The units that are kept as these bytes.
    pub fn values(self, bytes: &[u8]) -> impl Iterator<Item = u16> {
        bytes.chunks(self.bytes()).map(|bytes| bytes.iter().fold(0, |high, &low| high << 8 | u16::from(low)))
    }

    /// With a blank between units.
    pub fn hex(self, bytes: &[u8]) -> String {
        let mut text = String::with_capacity(3 * bytes.len());
        for (index, &byte) in bytes.iter().enumerate() {
            text.extend((index > 0 && index % self.bytes() == 0).then_some(' '));
            text.extend([byte >> 4, byte & 15].into_iter().filter_map(|digit| char::from_digit(digit.into(), 16)));
        }
        text
    }
}

/// Wider than any machine's, so that a program that is too large can be measured before it is refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub i64);

impl Address {
    /// By how many units it lies above `lower`.
    pub fn above(self, lower: Self) -> u64 {
        self.0.abs_diff(lower.0)
    }
}

impl Add<u64> for Address {
    type Output = Self;

    fn add(self, units: u64) -> Self {
        Self(self.0.saturating_add_unsigned(units))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#06x}", self.0)
    }
}
