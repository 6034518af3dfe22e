//! Addresses that an instruction cannot reach.

use std::ops::RangeInclusive;

use crate::machines::nova::asm::fields::{Displacement, MODE};
use crate::source::{Diagnostic, Result, Span, counted};

pub const FAR_ADVICE: &str = "go through a pointer word with `@`, or through a literal: `@=ADDRESS`";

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
    let Displacement { range, what } = Displacement::in_mode(mode);
    let Some(excess) = excess(number, &range) else { return Ok(mode | u16::from(number as u8)) };
    let number = number as i16;
    let message = format!("{number} is out of reach by {excess}: {what} is from {} to {}", range.start(), range.end());
    Err(Diagnostic::error(span, message).help(FAR_ADVICE))
}
