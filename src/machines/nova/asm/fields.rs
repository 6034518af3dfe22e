//! The fields of an instruction's word, and the numbers that each can hold.

use std::ops::RangeInclusive;

use crate::machines::nova::isa;
use crate::source::{Diagnostic, Result, Span, counted};

/// How far an instruction reaches from itself, or from an accumulator.
pub const REACH: RangeInclusive<i64> = -128..=127;
pub const ZERO_PAGE: RangeInclusive<i64> = 0..=255;
pub const FAR_ADVICE: &str = "go through a pointer word with `@`, or through a literal: `@=ADDRESS`";

/// Some bits of an instruction that hold a number.
pub struct Slot {
    pub what: &'static str,
    pub shift: u8,
    range: RangeInclusive<u16>,
}

const fn accumulator(shift: u8) -> Slot {
    Slot { what: "an accumulator", shift, range: 0..=3 }
}

pub static ACCUMULATORS: [Slot; 3] = [accumulator(isa::AC_SHIFT), accumulator(13), accumulator(6)];
pub const MODE: Slot = Slot { what: "a mode", shift: isa::MODE_SHIFT, range: 0..=3 };
pub const DEVICE: Slot = Slot { what: "a device", shift: 0, range: 0..=63 };
pub const SKIP: Slot = Slot { what: "a skip", shift: 0, range: 0..=7 };
/// Without a skip such an instruction would do nothing, and later CPUs took its word for `TRAP`.
pub const SKIP_OF_NO_LOAD: Slot = Slot { what: "the skip of an instruction with `#`", shift: 0, range: 1..=7 };
pub const TRAP_NUMBER: Slot = Slot { what: "a trap number", shift: isa::TRAP_NUMBER_SHIFT, range: 0..=127 };

impl Slot {
    #[inline]
    pub fn bits(&self, number: i64, span: Span) -> Result<u16> {
        if self.range.contains(&(number as u16)) {
            return Ok((number as u16) << self.shift);
        }
        let Self { what, range, .. } = self;
        let message = format!("{what} must be from {} to {}, and this is {number}", range.start(), range.end());
        Err(Diagnostic::error(span, message))
    }
}

/// How many words a displacement misses its range by, if it does. It counts as signed 16 bits.
#[inline]
pub fn excess(displacement: i64, range: &RangeInclusive<i64>) -> Option<String> {
    let displacement = i64::from(displacement as i16);
    let excess = displacement.abs_diff(displacement.clamp(*range.start(), *range.end()));
    (excess > 0).then(|| counted(excess, "word"))
}

/// The bits of a displacement that is a number.
#[inline]
pub fn numeric_address(number: i64, mode: i64, span: Span) -> Result<u16> {
    let mode = MODE.bits(mode, span)?;
    let (range, what) = if mode == 0 { (ZERO_PAGE, "an address in page zero") } else { (REACH, "a displacement") };
    let Some(excess) = excess(number, &range) else { return Ok(mode | u16::from(number as u8)) };
    let number = number as i16;
    let message = format!("{number} is out of reach by {excess}: {what} is from {} to {}", range.start(), range.end());
    Err(Diagnostic::error(span, message).help(FAR_ADVICE))
}
