//! What an operand is, as far as lists and fake instructions need to know.

use crate::machines::z80::isa::is_bracketed;
use crate::syntax::{Keyword, KeywordMap, Kind, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pair {
    Bc,
    De,
    Hl,
    Ix,
    Iy,
    Sp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    A,
    /// Another of the seven registers that every instruction takes.
    Byte,
    /// Any other register.
    Special,
    Pair(Pair),
    /// Memory at a pair, with any displacement.
    Through(Pair),
    /// In brackets or not.
    Value,
}

#[rustfmt::skip]
static REGISTERS: KeywordMap<Shape, 64> = {
    use Shape::{A, Byte, Special};
    KeywordMap::new(&[
        ("a", A), ("b", Byte), ("c", Byte), ("d", Byte), ("e", Byte), ("h", Byte), ("l", Byte),
        ("bc", Shape::Pair(Pair::Bc)), ("de", Shape::Pair(Pair::De)), ("hl", Shape::Pair(Pair::Hl)),
        ("ix", Shape::Pair(Pair::Ix)), ("iy", Shape::Pair(Pair::Iy)), ("sp", Shape::Pair(Pair::Sp)),
        ("ixh", Special), ("ixl", Special), ("iyh", Special), ("iyl", Special),
        ("i", Special), ("r", Special), ("af", Special), ("af'", Special),
    ])
};

pub fn is_register(word: Keyword) -> bool {
    REGISTERS.get(word).is_some()
}

impl Shape {
    #[inline]
    pub fn of(operand: &[Token]) -> Self {
        match operand {
            [word] => REGISTERS.get(word.keyword()).unwrap_or(Self::Value),
            [Token { kind: Kind::OpenParen, .. }, word, .., _] if is_bracketed(operand) => {
                match REGISTERS.get(word.keyword()) {
                    Some(Self::Pair(pair)) if operand.len() == 3 || pair.is_index() => Self::Through(pair),
                    _ => Self::Value,
                }
            }
            _ => Self::Value,
        }
    }
}

impl Pair {
    /// Its name, and those of its high and low halves.
    pub fn names(self) -> [&'static str; 3] {
        match self {
            Self::Bc => ["bc", "b", "c"],
            Self::De => ["de", "d", "e"],
            Self::Hl => ["hl", "h", "l"],
            Self::Ix => ["ix", "ixh", "ixl"],
            Self::Iy => ["iy", "iyh", "iyl"],
            Self::Sp => ["sp", "", ""],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    pub fn is_index(self) -> bool {
        matches!(self, Self::Ix | Self::Iy)
    }

    pub fn is_general(self) -> bool {
        matches!(self, Self::Bc | Self::De | Self::Hl)
    }
}
