//! The operators, and what sjasmplus computes with them: signed 32 bits, in which true is -1.

use crate::syntax::precedence::Power;
use crate::syntax::{Keyword, KeywordMap, Kind, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Plus,
    Minus,
    Complement,
    Bang,
    /// The word `NOT`, which pasmo reads as `~`.
    Not,
    Low,
    High,
    Abs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Lesser,
    Greater,
    IsLess,
    IsGreater,
    IsAtMost,
    IsAtLeast,
    IsEqual,
    IsUnequal,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

static PREFIX_WORDS: KeywordMap<Prefix, 8> =
    KeywordMap::new(&[("not", Prefix::Not), ("low", Prefix::Low), ("high", Prefix::High), ("abs", Prefix::Abs)]);

#[rustfmt::skip]
static BINARY_WORDS: KeywordMap<Binary, 32> = {
    use Binary::*;
    KeywordMap::new(&[
        ("mod", Remainder), ("shl", ShiftLeft), ("shr", ShiftRight), ("and", BitAnd), ("xor", BitXor), ("or", BitOr),
        ("lt", IsLess), ("gt", IsGreater), ("le", IsAtMost), ("ge", IsAtLeast), ("eq", IsEqual), ("ne", IsUnequal),
    ])
};

pub fn is_word_operator(word: Keyword) -> bool {
    PREFIX_WORDS.get(word).is_some() || BINARY_WORDS.get(word).is_some()
}

pub fn truth(holds: bool) -> i32 {
    -i32::from(holds)
}

impl Prefix {
    #[inline]
    pub fn of(token: &Token) -> Option<Self> {
        match token.kind {
            Kind::Plus => Some(Self::Plus),
            Kind::Minus => Some(Self::Minus),
            Kind::Tilde => Some(Self::Complement),
            Kind::Bang => Some(Self::Bang),
            Kind::Name => PREFIX_WORDS.get(token.keyword()),
            _ => None,
        }
    }

    pub fn compute(self, value: i32) -> i32 {
        match self {
            Self::Plus => value,
            Self::Minus => value.wrapping_neg(),
            Self::Complement => !value,
            Self::Bang | Self::Not => truth(value == 0),
            Self::Low => value & 0xff,
            Self::High => value >> 8 & 0xff,
            Self::Abs => value.wrapping_abs(),
        }
    }
}

impl Binary {
    #[inline]
    pub fn of(token: &Token) -> Option<Self> {
        use Binary::*;
        Some(match (token.kind, token.text.len()) {
            (Kind::Star, _) => Multiply,
            (Kind::Slash, _) => Divide,
            (Kind::Percent, _) => Remainder,
            (Kind::Plus, _) => Add,
            (Kind::Minus, _) => Subtract,
            (Kind::ShiftLeft, _) => ShiftLeft,
            (Kind::ShiftRight, 2) => ShiftRight,
            (Kind::ShiftRight, _) => ShiftRightUnsigned,
            (Kind::Less, 1) => IsLess,
            (Kind::Less, _) => Lesser,
            (Kind::Greater, 1) => IsGreater,
            (Kind::Greater, _) => Greater,
            (Kind::LessEqual, _) => IsAtMost,
            (Kind::GreaterEqual, _) => IsAtLeast,
            (Kind::Equal | Kind::EqualEqual, _) => IsEqual,
            (Kind::NotEqual, _) => IsUnequal,
            (Kind::Amp, _) => BitAnd,
            (Kind::Caret, _) => BitXor,
            (Kind::Pipe, _) => BitOr,
            (Kind::AmpAmp, _) => And,
            (Kind::PipePipe, _) => Or,
            (Kind::Name, _) => return BINARY_WORDS.get(token.keyword()),
            _ => return None,
        })
    }

    pub fn power(self) -> Power {
        use Binary::*;
        match self {
            Multiply | Divide | Remainder => 11,
            Add | Subtract => 10,
            ShiftLeft | ShiftRight | ShiftRightUnsigned => 9,
            Lesser | Greater => 8,
            IsLess | IsGreater | IsAtMost | IsAtLeast => 7,
            IsEqual | IsUnequal => 6,
            BitAnd => 5,
            BitXor => 4,
            BitOr => 3,
            And => 2,
            Or => 1,
        }
    }

    /// Nothing for a division by zero. A shift goes by the low five bits of its count.
    #[inline]
    pub fn compute(self, left: i32, right: i32) -> Option<i32> {
        use Binary::*;
        Some(match self {
            Divide | Remainder if right == 0 => return None,
            Multiply => left.wrapping_mul(right),
            Divide => left.wrapping_div(right),
            Remainder => left.wrapping_rem(right),
            Add => left.wrapping_add(right),
            Subtract => left.wrapping_sub(right),
            ShiftLeft => left.wrapping_shl(right as u32),
            ShiftRight => left.wrapping_shr(right as u32),
            ShiftRightUnsigned => left.cast_unsigned().wrapping_shr(right as u32).cast_signed(),
            Lesser => left.min(right),
            Greater => left.max(right),
            IsLess => truth(left < right),
            IsGreater => truth(left > right),
            IsAtMost => truth(left <= right),
            IsAtLeast => truth(left >= right),
            IsEqual => truth(left == right),
            IsUnequal => truth(left != right),
            BitAnd => left & right,
            BitXor => left ^ right,
            BitOr => left | right,
            And => truth(left != 0 && right != 0),
            Or => truth(left != 0 || right != 0),
        })
    }
}
