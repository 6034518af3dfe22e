//! The bytes that go in front of an instruction: for a Rabbit's words and primes, the eZ80's suffixes, the KC160's
//! pages, and the VM1's second bank and second HL.

use super::cpu::{Cpu, Model};
use super::form::Page;
use super::text::Text;
use crate::syntax::{Keyword, KeywordMap};

/// The marks of a row, which say what it takes. Each counts only on the CPUs that have its prefix.
///
/// | mark | the row takes |
/// | --- | --- |
/// | `altd`, `alts`, `altsd` | that word; with `'`, also the primes that stand for it |
/// | `source'` | the prime for `alts`, but not the word |
/// | `altd=` | `altd` in place of its own first prime |
/// | `io`, `mb` | `ioi` and `ioe`; `mb` |
/// | `hl'` | the VM1's second HL |
/// | `page`, `page!`, `paged` | a page on its memory operand; the same, and needs one; a page on its first register |
/// | `.s` to `.ret` | a line of [`SUFFIXES`] |
/// | `memory` | `io mb page .s` |
///
/// `distinct`, `speed` and `step` are conditions for using the row at all. A `narrow` row takes a pair for 16 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Takes(u32);

static MARKS: KeywordMap<Takes, 64> = KeywordMap::new(&[
    ("altd", Takes::ALTD),
    ("altd'", Takes::ALTD.and(Takes::PRIMED_DESTINATION)),
    ("altd=", Takes::ALTD_FOR_PRIME),
    ("alts", Takes::ALTS),
    ("alts'", Takes::ALTS.and(Takes::PRIMED_SOURCE)),
    ("source'", Takes::PRIMED_SOURCE),
    ("altsd", Takes::ALTSD),
    ("altsd'", Takes::ALTSD.and(Takes::PRIMED_BOTH)),
    ("io", Takes::IO),
    ("mb", Takes::BANK),
    ("hl'", Takes::SECOND_HL),
    ("page", Takes::PAGED_MEMORY),
    ("page!", Takes::PAGED_MEMORY.and(Takes::NEEDS_PAGE)),
    ("paged", Takes::PAGED_REGISTER),
    ("memory", Takes::IO.and(Takes::BANK).and(Takes::PAGED_MEMORY).and(Takes::suffixes(0))),
    (".s", Takes::suffixes(0)),
    (".value", Takes::suffixes(1)),
    (".load", Takes::suffixes(2)),
    (".store", Takes::suffixes(3)),
    (".jp", Takes::suffixes(4)),
    (".call", Takes::suffixes(5)),
    (".ret", Takes::suffixes(6)),
    ("narrow", Takes::NARROW),
    ("distinct", Takes::NEEDS_DISTINCT),
    ("speed", Takes::NEEDS_SPEED),
    ("step", Takes::NEEDS_STEP),
]);

impl Takes {
    pub const NOTHING: Self = Self(0);
    const ALTD: Self = Self(1);
    const ALTS: Self = Self(1 << 1);
    const ALTSD: Self = Self(1 << 2);
    const IO: Self = Self(1 << 3);
    const BANK: Self = Self(1 << 4);
    /// A `'` on the first register, for `altd`.
    pub const PRIMED_DESTINATION: Self = Self(1 << 5);
    /// A `'` on the second operand, for `alts`.
    pub const PRIMED_SOURCE: Self = Self(1 << 6);
    /// A `'` on both operands, for `altsd`.
    pub const PRIMED_BOTH: Self = Self(1 << 7);
    /// `altd` may be written in place of the row's own `'` on the first operand, and adds no byte.
    pub const ALTD_FOR_PRIME: Self = Self(1 << 8);
    /// A `'` on every mention of HL and its halves.
    pub const SECOND_HL: Self = Self(1 << 9);
    pub const PAGED_MEMORY: Self = Self(1 << 10);
    /// A page on the first operand, as in `inc xhl`.
    pub const PAGED_REGISTER: Self = Self(1 << 11);
    pub const NEEDS_PAGE: Self = Self(1 << 12);
    /// The two operands must differ.
    pub const NEEDS_DISTINCT: Self = Self(1 << 13);
    /// Only under `-opt-speed`.
    pub const NEEDS_SPEED: Self = Self(1 << 14);
    /// Only as a step of a synthetic instruction.
    pub const NEEDS_STEP: Self = Self(1 << 15);
    pub const ANY_NEED: Self = Self(0xf << 12);
    pub const NARROW: Self = Self(1 << 16);
    /// Above the marks: an index into [`SUFFIXES`], plus one.
    const SUFFIXES_SHIFT: u32 = 17;

    const fn suffixes(index: u32) -> Self {
        Self((index + 1) << Self::SUFFIXES_SHIFT)
    }

    const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn parse(mut marks: Text) -> Self {
        let mut takes = Self::NOTHING;
        while let Some(mark) = marks.next(b' ') {
            let Some(more) = MARKS.get(mark.keyword()) else { mark.reject() };
            takes.0 |= more.0;
        }
        takes
    }

    /// Whether any of `marks` is here.
    #[inline]
    pub fn has(self, marks: Self) -> bool {
        self.0 & marks.0 != 0
    }

    #[inline]
    pub fn has_suffixes(self) -> bool {
        self.0 >> Self::SUFFIXES_SHIFT != 0
    }

    /// The suffixes that the row may have on `cpu`, with those of Zilog's manual first.
    pub fn suffixes_on(self, cpu: Cpu) -> impl Iterator<Item = (Suffix, Width)> {
        let listed = match (self.0 >> Self::SUFFIXES_SHIFT).checked_sub(1) {
            Some(index) if cpu.is_ez80() => SUFFIXES[index as usize][usize::from(!cpu.is_adl())],
            _ => &[],
        };
        // The CPU obeys the byte before any instruction, and a program in ADL mode calls its system by `rst.lis`.
        let takes_all = !listed.is_empty() && !cpu.is_strict;
        let others = [SIS, LIS, SIL, LIL].into_iter().filter(move |full| takes_all && !listed.contains(full));
        listed.iter().copied().chain(others)
    }
}

/// An eZ80 suffix as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suffix {
    S,
    L,
    Is,
    Il,
    Sis,
    Lis,
    Sil,
    Lil,
}

impl Suffix {
    pub const NAMES: [(&str, Self); 8] = [
        ("s", Self::S),
        ("l", Self::L),
        ("is", Self::Is),
        ("il", Self::Il),
        ("sis", Self::Sis),
        ("lis", Self::Lis),
        ("sil", Self::Sil),
        ("lil", Self::Lil),
    ];

    pub fn named(word: Keyword) -> Option<Self> {
        static BY_NAME: KeywordMap<Suffix, 16> = KeywordMap::new(&Suffix::NAMES);
        BY_NAME.get(word)
    }
}

/// What a suffix comes to, as its prefix byte: short or long data, then a short or long operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Sis = 0x40,
    Lis = 0x49,
    Sil = 0x52,
    Lil = 0x5b,
}

impl Width {
    pub fn has_long_operand(self) -> bool {
        matches!(self, Self::Sil | Self::Lil)
    }
}

const SIS: (Suffix, Width) = (Suffix::Sis, Width::Sis);
const LIS: (Suffix, Width) = (Suffix::Lis, Width::Lis);
const SIL: (Suffix, Width) = (Suffix::Sil, Width::Sil);
const LIL: (Suffix, Width) = (Suffix::Lil, Width::Lil);

/// For each mark from `.s` to `.ret`, the suffixes of ADL mode and those of Z80 mode.
const SUFFIXES: [[&[(Suffix, Width)]; 2]; 7] = {
    use Suffix::{Il, Is, L, S};
    [
        [&[(S, Width::Sil), SIL], &[(L, Width::Lis), LIS]],
        [&[SIS, LIS], &[LIL, LIS]],
        [&[SIS], &[LIL]],
        [&[SIS, (Is, Width::Sis)], &[LIL, (Il, Width::Lil)]],
        [&[SIS, LIL], &[SIS, LIL]],
        [&[(Is, Width::Lis), (Il, Width::Lil), LIS, LIL], &[(Is, Width::Sis), (Il, Width::Sil), SIS, SIL]],
        [&[(L, Width::Lil), LIL], &[(L, Width::Lis), LIS]],
    ]
};

/// A word before the mnemonic, as its byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Altd = 0x76,
    Alts = 0x40,
    Altsd = 0x64,
    Ioi = 0xd3,
    Ioe = 0xdb,
    Mb = 0x28,
}

impl Word {
    pub const NAMES: [(&str, Self); 6] = [
        ("altd", Self::Altd),
        ("alts", Self::Alts),
        ("altsd", Self::Altsd),
        ("ioi", Self::Ioi),
        ("ioe", Self::Ioe),
        ("mb", Self::Mb),
    ];

    #[inline]
    pub fn named(word: Keyword) -> Option<Self> {
        static BY_NAME: KeywordMap<Word, 64> = KeywordMap::new(&Word::NAMES);
        BY_NAME.get(word)
    }

    pub fn is_on(self, cpu: Cpu) -> bool {
        match self {
            Self::Altd | Self::Ioi | Self::Ioe => cpu.is_rabbit(),
            Self::Alts | Self::Altsd => cpu.model == Model::R6k,
            Self::Mb => cpu.model == Model::Vm1,
        }
    }

    /// Two words go together only if just one is of this kind.
    pub fn is_io(self) -> bool {
        matches!(self, Self::Ioi | Self::Ioe)
    }

    pub fn mark(self) -> Takes {
        match self {
            Self::Altd => Takes::ALTD,
            Self::Alts => Takes::ALTS,
            Self::Altsd => Takes::ALTSD,
            Self::Ioi | Self::Ioe => Takes::IO,
            Self::Mb => Takes::BANK,
        }
    }
}

/// All that a statement writes round its mnemonic and operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prefixes {
    pub words: [Option<Word>; 2],
    /// A bit for each operand with a `'`.
    pub primes: u8,
    /// With [`Takes::PAGED_MEMORY`] or [`Takes::PAGED_REGISTER`], for where it is written.
    pub page: Option<(Page, Takes)>,
    pub suffix: Option<Suffix>,
}
