//! The two readings of Uxntal.

use crate::syntax::simd::Block;

/// Modern is today's Uxntal with the extensions of uxn38. Classic is as the uxnasm of uxn38 reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Modern,
    Classic,
}

impl Dialect {
    #[inline]
    pub fn is_space(self, byte: u8) -> bool {
        byte <= b' ' && (self == Self::Modern || matches!(byte, 0 | b'\t'..=b'\r' | b' '))
    }

    /// A bit for each byte of a block that is white space.
    #[inline]
    pub fn spaces_in(self, block: Block) -> u32 {
        match self {
            Self::Modern => block.find_within(0, b' '),
            Self::Classic => block.find_within(b'\t', b'\r') | block.find(b"\0 "),
        }
    }

    /// The scope that a label opens. After `@a/b`, that is `a` in the modern dialect and `a/b` in the classic one.
    pub fn scope_of(self, label: &[u8]) -> &[u8] {
        match self {
            Self::Modern => parent_of(label).unwrap_or(label),
            Self::Classic => label,
        }
    }
}

/// The text of a label's name before its first `/`.
pub fn parent_of(name: &[u8]) -> Option<&[u8]> {
    name.iter().position(|&byte| byte == b'/').map(|slash| &name[..slash])
}
