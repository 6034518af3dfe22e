//! Where and how a value is stored, as data.

use std::ops::RangeInclusive;

use super::Address;
use crate::source::{Check, Diagnostic, Sources, Span, decimal, quoted, range_hint};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    HighFirst,
    LowFirst,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    /// The bytes that hold the field: one to four.
    pub size: usize,
    pub order: ByteOrder,
    /// The field's lowest bit and its width. The other bits of its bytes are kept.
    pub shift: u32,
    pub bits: u32,
    /// The field's own address is taken from the value.
    pub is_relative: bool,
    pub addend: i64,
    /// What may be stored, after the two adjustments above.
    pub range: RangeInclusive<i64>,
    /// Bits that are stored as ones if the value is out of range.
    pub set_on_miss: i64,
    /// A value out of range is cut, with this warning. Without one it is an error.
    pub on_miss: Option<&'static Check>,
}

/// A value that is outside its field's range.
#[derive(Debug)]
pub struct Miss {
    field: &'static Field,
    value: i64,
}

impl Field {
    /// Whole bytes that take the low bits of any value.
    pub const fn plain(size: usize, order: ByteOrder) -> Self {
        let bits = 8 * size as u32;
        let range = i64::MIN..=i64::MAX;
        Self { size, order, shift: 0, bits, is_relative: false, addend: 0, range, set_on_miss: 0, on_miss: None }
    }

    /// Stores `value` at the start of `bytes`, whose address is `at`, even if it misses the range.
    #[inline(always)]
    pub fn store(&'static self, value: i64, at: Address, bytes: &mut [u8]) -> Result<(), Miss> {
        let value = value.wrapping_sub(if self.is_relative { at.0 } else { 0 }).wrapping_add(self.addend);
        let fits = self.range.contains(&value);
        let stored = if fits { value } else { value | self.set_on_miss };
        let bits = (stored << self.shift) as u32;
        let mask = (((1u64 << self.bits) - 1) << self.shift) as u32;
        match self.size {
            1 => self.merge::<1>(bits, mask, bytes),
            2 => self.merge::<2>(bits, mask, bytes),
            3 => self.merge::<3>(bits, mask, bytes),
            _ => self.merge::<4>(bits, mask, bytes),
        }
        if fits { Ok(()) } else { Err(Miss { field: self, value }) }
    }

    /// With its size known, the loop becomes a load and a store.
    #[inline(always)]
    fn merge<const SIZE: usize>(&self, bits: u32, mask: u32, bytes: &mut [u8]) {
        let in_order = |word: u32| match self.order {
            ByteOrder::HighFirst => (word << (32 - 8 * SIZE)).to_be_bytes(),
            ByteOrder::LowFirst => word.to_le_bytes(),
        };
        for ((byte, bits), mask) in bytes[..SIZE].iter_mut().zip(in_order(bits)).zip(in_order(mask)) {
            *byte = (*byte & !mask) | (bits & mask);
        }
    }
}

impl Miss {
    /// For the operand that is written at `span`. An object file does not keep that text.
    #[cold]
    pub fn diagnose_at(&self, span: Span, sources: &Sources) -> Diagnostic {
        let spelling = sources.spelling(span);
        self.diagnose(&if spelling.is_empty() { "an operand".to_owned() } else { quoted(spelling) }, span)
    }

    /// `subject` is the operand as a message shows it.
    pub fn diagnose(&self, subject: &str, span: Span) -> Diagnostic {
        let value = self.value;
        let range = &self.field.range;
        let (message, help) = if self.field.is_relative {
            let excess = value.abs_diff(value.clamp(*range.start(), *range.end()));
            (
                format!("{subject} is out of reach, at a distance of {value}"),
                format!("that is {excess} too far; the reach is {} to {}", range.start(), range.end()),
            )
        } else {
            let is_value_shown = subject == quoted(value.to_string());
            let detail = if is_value_shown { String::new() } else { format!(", with the value {value}") };
            (format!("{subject} is out of range{detail}"), range_hint(value, range, decimal))
        };
        match self.field.on_miss {
            Some(warning) => Diagnostic::named(warning, span, message).help(help),
            None => Diagnostic::error(span, message).help(help),
        }
    }
}
