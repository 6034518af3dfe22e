//! What lies where in memory: page zero, then the stack, then text, data and bss.

use std::ops::RangeInclusive;

use crate::object::{FragmentId, Location};

pub const MEMORY_WORDS: u32 = 0x8000;
pub const ZERO_PAGE_WORDS: u32 = 0x100;
pub const MOST_STACK_PAGES: u8 = 31;
const STACK_PAGE_WORDS: u32 = 1024;

/// The CPU steps each of these words whenever an indirect address goes through it.
pub const AUTO_INCREMENTED: RangeInclusive<u32> = 0o20..=0o27;
const AUTO_DECREMENTED: RangeInclusive<u32> = 0o30..=0o37;

#[inline]
pub fn is_auto_indexed(address: u32) -> bool {
    AUTO_INCREMENTED.contains(&address) || AUTO_DECREMENTED.contains(&address)
}

/// In the order of their addresses. Each is one fragment of the module. Messages use a.out's word, segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Zero,
    Text,
    Data,
    Bss,
}

impl Section {
    pub const ALL: [Self; 4] = [Self::Zero, Self::Text, Self::Data, Self::Bss];
    /// The sections that have words in an a.out.
    pub const STORED: [Self; 3] = [Self::Zero, Self::Text, Self::Data];

    pub fn name(self) -> &'static str {
        ["zero", "text", "data", "bss"][self as usize]
    }

    #[inline]
    pub fn of(location: Location) -> Self {
        Self::ALL[location.fragment.index()]
    }

    #[inline]
    pub fn at(self, offset: u32) -> Location {
        Location { fragment: FragmentId::new(self as usize), offset }
    }

    /// Its first address, given that of text and the length of each section.
    #[inline]
    pub fn start(self, text_start: u32, length: impl Fn(Self) -> u32) -> u32 {
        match self {
            Self::Zero => 0,
            Self::Text => text_start,
            Self::Data => text_start + length(Self::Text),
            Self::Bss => text_start + length(Self::Text) + length(Self::Data),
        }
    }
}

/// The lowest address at which text can start.
pub fn after_stack(stack_pages: u8) -> u32 {
    (STACK_PAGE_WORDS * u32::from(stack_pages)).max(ZERO_PAGE_WORDS)
}
