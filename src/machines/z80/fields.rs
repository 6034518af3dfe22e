//! How the value of each class of operand is stored. Most are cut here, and judged by [`range`](super::range).

use std::ops::RangeInclusive;

use super::checks;
use super::isa::Class;
use crate::object::{ByteOrder, Field};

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
