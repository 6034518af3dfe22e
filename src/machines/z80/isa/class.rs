//! The classes of field that hold an operand, and how each is stored.
//!
//! Most fields take the low bits of any value. `object/range.rs` judges whether the bits that were cut mattered.

use std::ops::RangeInclusive;

use crate::machines::z80::checks;
use crate::object::{ByteOrder, Field};

/// How a value is stored and checked. The numbers are those of an object file's expression records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A jump of one byte, from the end of the field.
    J8 = 1,
    U8 = 2,
    S8 = 3,
    U16 = 4,
    U16Be = 5,
    S32 = 6,
    U8To16 = 7,
    S8To16 = 8,
    U24 = 9,
    /// An offset into the Game Boy's page `$FF00`.
    H8 = 10,
    /// A jump of two bytes, from the end of the field.
    J16 = 12,
    U8To24 = 13,
    S8To24 = 14,
}

/// What the CPU does with a field, which decides the values that make sense in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Usage {
    #[default]
    Value,
    /// It loads the byte into A or B, where 0 may stand for a count of 256.
    Count,
    /// It reads or writes memory there.
    Memory,
    /// It jumps there, or calls.
    Target,
    /// It reads the byte as 0 to 255, as in `(sp+n)`.
    Forward,
    /// It reads the byte as -128 to 127, after the call that stands for `add sp,d`.
    Signed,
    /// It adds the byte to `$FF00`, as the source has spelt out.
    PageOffset,
}

const CLASSES: [Class; 13] = {
    use Class::*;
    [J8, U8, S8, U16, U16Be, S32, U8To16, S8To16, U24, H8, J16, U8To24, S8To24]
};

const fn wide(size: usize) -> Field {
    Field::plain(size, ByteOrder::LowFirst)
}

const fn zero_extended(size: usize) -> Field {
    Field { bits: 8, ..wide(size) }
}

const fn sign_extended(size: usize) -> Field {
    Field { range: -128..=127, set_on_miss: !0xff, on_miss: Some(&checks::VALUE_RANGE), ..wide(size) }
}

const fn jump(size: usize, range: RangeInclusive<i64>) -> Field {
    Field { is_relative: true, addend: -(size as i64), range, ..wide(size) }
}

impl Class {
    /// In bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::J8 | Self::U8 | Self::S8 | Self::H8 => 1,
            Self::U16 | Self::U16Be | Self::U8To16 | Self::S8To16 | Self::J16 => 2,
            Self::U24 | Self::U8To24 | Self::S8To24 => 3,
            Self::S32 => 4,
        }
    }

    pub fn numbered(number: i32) -> Option<Self> {
        CLASSES.into_iter().find(|&class| class as i32 == number)
    }

    #[inline]
    pub fn field(self) -> &'static Field {
        match self {
            Self::U8 | Self::S8 | Self::H8 => &const { wide(1) },
            Self::U8To16 => &const { zero_extended(2) },
            Self::U8To24 => &const { zero_extended(3) },
            Self::S8To16 => &const { sign_extended(2) },
            Self::S8To24 => &const { sign_extended(3) },
            Self::U16 => &const { wide(2) },
            Self::U16Be => &const { Field::plain(2, ByteOrder::HighFirst) },
            Self::U24 => &const { wide(3) },
            Self::S32 => &const { wide(4) },
            Self::J8 => &const { jump(1, -128..=127) },
            Self::J16 => &const { jump(2, -32768..=32767) },
        }
    }
}
