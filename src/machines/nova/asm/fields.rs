//! The fields of an instruction's word, and the numbers that each can hold.

use std::ops::RangeInclusive;

use crate::machines::nova::isa::{self, Operand};
use crate::source::{Diagnostic, Result, Span};

/// How far an instruction reaches from itself, or from an accumulator.
pub const REACH: RangeInclusive<i64> = -128..=127;
pub const ZERO_PAGE: RangeInclusive<i64> = 0..=255;

/// What the low byte of a memory instruction can hold.
pub struct Displacement {
    pub what: &'static str,
    pub range: RangeInclusive<i64>,
}

impl Displacement {
    #[inline]
    pub fn in_mode(mode: u16) -> Self {
        match mode {
            0 => Self { what: "an address in page zero", range: ZERO_PAGE },
            _ => Self { what: "a displacement", range: REACH },
        }
    }
}

/// Some bits of an instruction that hold a number.
pub struct Slot {
    pub what: &'static str,
    pub shift: u8,
    pub range: RangeInclusive<u16>,
}

const fn accumulator(shift: u8) -> Slot {
    Slot { what: "an accumulator", shift, range: 0..=3 }
}

static ACCUMULATORS: [Slot; 3] =
    [accumulator(isa::AC_SHIFT), accumulator(isa::SOURCE_SHIFT), accumulator(isa::OTHER_AC_SHIFT)];
pub const MODE: Slot = Slot { what: "a mode", shift: isa::MODE_SHIFT, range: 0..=3 };
const DEVICE: Slot = Slot { what: "a device", shift: 0, range: 0..=63 };
const SKIP: Slot = Slot { what: "a skip", shift: 0, range: 0..=7 };
/// Without a skip such an instruction would do nothing, and later CPUs took its word for `TRAP`.
const SKIP_OF_NO_LOAD: Slot = Slot { what: "the skip of an instruction with `#`", shift: 0, range: 1..=7 };
const TRAP_NUMBER: Slot = Slot { what: "a trap number", shift: isa::TRAP_NUMBER_SHIFT, range: 0..=127 };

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

/// The slot of an operand of `word`. Nothing for an address, which is more than one number.
#[inline]
pub fn slot_of(operand: Operand, word: u16) -> Option<&'static Slot> {
    Some(match operand {
        Operand::Address => return None,
        Operand::Accumulator(shift) => {
            ACCUMULATORS.iter().find(|slot| slot.shift == shift).expect("every shift is listed")
        }
        Operand::OptionalAccumulator => &ACCUMULATORS[0],
        Operand::TrapNumber => &TRAP_NUMBER,
        Operand::Device => &DEVICE,
        Operand::Skip if word & isa::NO_LOAD == 0 => &SKIP,
        Operand::Skip => &SKIP_OF_NO_LOAD,
    })
}

/// As a message calls an operand.
pub fn operand_name(operand: Operand) -> &'static str {
    slot_of(operand, 0).map_or("an address", |slot| slot.what)
}
