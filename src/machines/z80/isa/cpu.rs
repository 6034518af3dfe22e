//! The CPUs: their names, their numbers in object files, and sets of them.

use std::fmt;

use super::text::Text;
use crate::syntax::KeywordMap;
use Model::*;

/// An instruction set. Each has two names, one plain and one strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Model {
    Z80,
    Z80n,
    Z180,
    /// In ADL mode.
    Ez80,
    Ez80Z80,
    R800,
    Gbz80,
    I8080,
    I8085,
    Vm1,
    R2ka,
    R3k,
    R4k,
    R5k,
    R6k,
    Kc160,
    Kc160Z80,
}

/// Each model, in the order of [`Cpu::NAMES`], with the object file's numbers for its plain and strict names.
const MODELS: [(Model, [u8; 2]); 17] = [
    (Z80, [1, 2]),
    (Z80n, [6, 21]),
    (Z180, [3, 20]),
    (Ez80, [5, 23]),
    (Ez80Z80, [4, 22]),
    (R800, [12, 24]),
    (Gbz80, [9, 19]),
    (I8080, [10, 17]),
    (I8085, [11, 18]),
    (Vm1, [37, 38]),
    (R2ka, [7, 27]),
    (R3k, [8, 28]),
    (R4k, [13, 29]),
    (R5k, [14, 30]),
    (R6k, [31, 32]),
    (Kc160, [15, 25]),
    (Kc160Z80, [16, 26]),
];

/// A calculator whose name stands for a Z80.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ti {
    Ti83,
    Ti83Plus,
}

/// What `-m` chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cpu {
    pub model: Model,
    /// Takes only the maker's own spellings, and no synthetic instructions.
    pub is_strict: bool,
    /// A calculator, and whether its name ends in `_strict`, which does not decide `is_strict`.
    ti: Option<(Ti, bool)>,
}

/// Declares each name and its strict twin, with the symbols that they predefine.
macro_rules! names {
    ($($name:literal $symbol:literal),* $(,)?) => {
        /// Every name that `-m` takes, the default first.
        pub const NAMES: &[&str] = &[$($name, concat!($name, "_strict")),*];
        const SYMBOLS: &[&str] = &[$(concat!("__CPU_", $symbol, "__"), concat!("__CPU_", $symbol, "_STRICT__")),*];
    };
}

impl Cpu {
    names! {
        "z80" "Z80", "z80n" "Z80N", "z180" "Z180", "ez80" "EZ80", "ez80_z80" "EZ80_Z80", "r800" "R800",
        "gbz80" "GBZ80", "8080" "8080", "8085" "8085", "vm1" "VM1",
        "r2ka" "R2KA", "r3k" "R3K", "r4k" "R4K", "r5k" "R5K", "r6k" "R6K",
        "kc160" "KC160", "kc160_z80" "KC160_Z80", "ti83" "TI83", "ti83plus" "TI83PLUS",
    }

    pub const Z80: Self = Self::plain(Z80);
    pub const Z80N: Self = Self::plain(Z80n);

    /// The CPUs that `-m*` goes through, in order. Here the calculators are plain Z80s.
    pub const ROUNDS: [Self; 19] = [
        Self::plain(Z80n),
        Self::plain(R6k),
        Self { ti: Some((Ti::Ti83, false)), ..Self::Z80 },
        Self { ti: Some((Ti::Ti83Plus, false)), ..Self::Z80 },
        Self::Z80,
        Self::plain(Z180),
        Self::plain(R3k),
        Self::plain(I8085),
        Self::plain(R800),
        Self::plain(R5k),
        Self::plain(Kc160Z80),
        Self::plain(Ez80Z80),
        Self::plain(Ez80),
        Self::plain(R2ka),
        Self::plain(Gbz80),
        Self::plain(I8080),
        Self::plain(R4k),
        Self::plain(Kc160),
        Self::plain(Vm1),
    ];

    pub(super) const fn plain(model: Model) -> Self {
        Self { model, is_strict: false, ti: None }
    }

    /// Each instruction set once, under its plain name.
    pub fn models() -> impl Iterator<Item = Self> {
        MODELS.iter().map(|&(model, _)| Self::plain(model))
    }

    pub fn named(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|&known| known == name)?;
        let says_strict = index % 2 == 1;
        let calculator = |ti, is_strict| Self { model: Z80, is_strict, ti: Some((ti, says_strict)) };
        Some(match MODELS.get(index / 2) {
            Some(&(model, _)) => Self { model, is_strict: says_strict, ti: None },
            // As in z88dk, `ti83_strict` is the one calculator that is not strict.
            None if index / 2 == MODELS.len() => calculator(Ti::Ti83, !says_strict),
            None => calculator(Ti::Ti83Plus, true),
        })
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self.index()]
    }

    fn index(self) -> usize {
        match self.ti {
            Some((ti, says_strict)) => 2 * (MODELS.len() + ti as usize) + usize::from(says_strict),
            None => 2 * self.model as usize + usize::from(self.is_strict),
        }
    }

    /// The number in an object file.
    pub fn number(self) -> i32 {
        MODELS[self.model as usize].1[usize::from(self.is_strict)].into()
    }

    pub fn numbered(number: i32) -> Option<Self> {
        Self::models().flat_map(|cpu| [cpu, cpu.strict()]).find(|cpu| cpu.number() == number)
    }

    /// Whether code that was assembled for `other` may be linked into a program for this CPU.
    pub fn accepts(self, other: Self) -> bool {
        self.model == other.model
            || matches!(
                (self.model, other.model),
                (Z80 | Z80n | Z180 | R800 | Kc160Z80 | I8085, I8080)
                    | (Z80n, Z80)
                    | (R3k, R2ka)
                    | (R5k | R6k, R4k)
                    | (R6k, R5k)
            )
    }

    /// The predefined `__CPU_` symbols.
    pub fn symbols(self) -> impl Iterator<Item = &'static str> {
        let processor = self.ti.map(|(_, says_strict)| Self::SYMBOLS[usize::from(says_strict || self.is_strict)]);
        let maker = match self.model {
            Z80 | Z80n | Z180 | Ez80 | Ez80Z80 => Some("__CPU_ZILOG__"),
            R2ka | R3k | R4k | R5k | R6k => Some("__CPU_RABBIT__"),
            I8080 | I8085 | Vm1 => Some("__CPU_INTEL__"),
            R800 | Gbz80 | Kc160 | Kc160Z80 => None,
        };
        [Some(Self::SYMBOLS[self.index()]), processor, maker].into_iter().flatten()
    }

    /// The CPU after `.ASSUME ADL=`, if this is an eZ80.
    pub fn with_adl(self, is_adl: bool) -> Option<Self> {
        self.is_ez80().then_some(Self { model: if is_adl { Ez80 } else { Ez80Z80 }, ..self })
    }

    /// The same instruction set with every spelling and the synthetic instructions.
    pub fn lenient(self) -> Self {
        Self::plain(self.model)
    }

    pub(super) fn strict(self) -> Self {
        Self { is_strict: true, ..self.lenient() }
    }

    #[inline]
    pub(super) fn as_set(self) -> CpuSet {
        CpuSet(1 << (2 * self.model as u32 + u32::from(self.is_strict)))
    }

    /// Whatever their strictness.
    pub fn is_same_model(self, other: Self) -> bool {
        self.model == other.model
    }

    #[inline]
    pub fn is_ez80(self) -> bool {
        matches!(self.model, Ez80 | Ez80Z80)
    }

    /// Whether addresses have 24 bits.
    pub fn is_adl(self) -> bool {
        self.model == Ez80
    }

    /// How many bytes the CPU reaches, which is also the most in one section.
    pub fn address_space(self) -> u32 {
        if self.is_adl() { 1 << 24 } else { 1 << 16 }
    }

    /// Where its interrupts and restarts go.
    pub fn vectors(self) -> impl Iterator<Item = i64> {
        let own: &[i64] = match self.model {
            Gbz80 => &[0x40, 0x48, 0x50, 0x58, 0x60, 0x100],
            I8085 => &[0x24, 0x2c, 0x34, 0x3c],
            _ if self.is_intel() || self.is_rabbit() => &[],
            _ => &[0x66],
        };
        (0x08..=0x38).step_by(8).chain(own.iter().copied())
    }

    pub fn is_intel(self) -> bool {
        matches!(self.model, I8080 | I8085 | Vm1)
    }

    pub fn is_rabbit(self) -> bool {
        matches!(self.model, R2ka | R3k | R4k | R5k | R6k)
    }

    pub fn is_z80n(self) -> bool {
        self.model == Z80n
    }

    pub fn ti(self) -> Option<Ti> {
        self.ti.map(|(ti, _)| ti)
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Two bits for each model: for its plain name, and above that for its strict one.
#[derive(Clone, Copy)]
pub(super) struct CpuSet(u64);

/// The names that the tables use.
static SETS: KeywordMap<CpuSet, 64> = KeywordMap::new(&[
    ("all", CpuSet(u64::MAX)),
    ("z80s", CpuSet::of(&[Z80, Z80n, Z180, Ez80, Ez80Z80, R800, Kc160, Kc160Z80])),
    ("intel", CpuSet::of(&[I8080, I8085, Vm1])),
    ("rabbit", CpuSet::of(&[R2ka, R3k, R4k, R5k, R6k])),
    ("r4k+", CpuSet::of(&[R4k, R5k, R6k])),
    ("ez80", CpuSet::of(&[Ez80, Ez80Z80])),
    ("z80", CpuSet::of(&[Z80])),
    ("z80n", CpuSet::of(&[Z80n])),
    ("z180", CpuSet::of(&[Z180])),
    ("r800", CpuSet::of(&[R800])),
    ("gbz80", CpuSet::of(&[Gbz80])),
    ("8085", CpuSet::of(&[I8085])),
    ("vm1", CpuSet::of(&[Vm1])),
    ("r2ka", CpuSet::of(&[R2ka])),
    ("r3k", CpuSet::of(&[R3k])),
    ("r6k", CpuSet::of(&[R6k])),
    ("kc160", CpuSet::of(&[Kc160])),
    ("kc160s", CpuSet::of(&[Kc160, Kc160Z80])),
]);

impl CpuSet {
    pub const EMPTY: Self = Self(0);
    const PLAIN: u64 = 0x5555_5555_5555_5555;

    const fn of(models: &[Model]) -> Self {
        match models {
            [first, rest @ ..] => Self(0b11 << (2 * *first as u32) | Self::of(rest).0),
            [] => Self::EMPTY,
        }
    }

    /// Reads the heading of some rows, such as `all ~intel -gbz80`.
    pub const fn parse(mut heading: Text) -> Self {
        let mut set = 0;
        while let Some(mut name) = heading.next(b' ') {
            let kept = if name.strip_prefix(b"~") {
                Self::PLAIN
            } else if name.strip_prefix(b"!") {
                !Self::PLAIN
            } else if name.strip_prefix(b"-") {
                0
            } else {
                u64::MAX
            };
            let Some(Self(named)) = SETS.get(name.keyword()) else { name.reject() };
            set = set & !named | named & kept;
        }
        Self(set)
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// All that decides how a statement is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    pub cpu: Cpu,
    /// `-IXIY` or `-IXIY-soft`.
    pub swaps_ix_iy: bool,
    /// False under `-no-synth`.
    pub has_synthetics: bool,
    /// `-opt-speed`.
    pub prefers_speed: bool,
}

impl Mode {
    pub const fn new(cpu: Cpu) -> Self {
        Self { cpu, swaps_ix_iy: false, has_synthetics: true, prefers_speed: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_numbers_lead_back_to_their_cpus() {
        for &name in Cpu::NAMES {
            let cpu = Cpu::named(name).unwrap();
            assert_eq!(cpu.name(), name);
            assert_eq!(Cpu::numbered(cpu.number()).map(Cpu::lenient), Some(cpu.lenient()));
        }
    }

    #[test]
    fn calculators_are_z80s() {
        let numbers =
            ["ti83", "ti83_strict", "ti83plus", "ti83plus_strict"].map(|name| Cpu::named(name).unwrap().number());
        assert_eq!(numbers, [2, 1, 2, 2]);
        assert!(Cpu::named("ti83").unwrap().symbols().eq(["__CPU_TI83__", "__CPU_Z80_STRICT__", "__CPU_ZILOG__"]));
        assert!(Cpu::ROUNDS[2].symbols().eq(["__CPU_TI83__", "__CPU_Z80__", "__CPU_ZILOG__"]));
    }
}
