//! The instruction set, as data. An instruction is one word: the value of its row, ORed with its flags and operands.

pub mod decoder;
pub mod memory_map;
pub mod spelling;
mod summary;

use self::Operand::{Accumulator, Address, Device, OptionalAccumulator, Skip, TrapNumber};
pub use self::summary::summarize;
use crate::syntax::{Keyword, KeywordMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    Base,
    MultiplyDivide,
    Nova3,
    Nova4,
    F9445,
}

impl Cpu {
    pub const ALL: [Self; 5] = [Self::Base, Self::MultiplyDivide, Self::Nova3, Self::Nova4, Self::F9445];

    pub const fn name(self) -> &'static str {
        ["nova", "nova-mdv", "nova3", "nova4", "f9445"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|cpu| cpu.name() == name)
    }

    pub fn has_traps(self) -> bool {
        !matches!(self, Self::Base | Self::MultiplyDivide)
    }
}

/// The instructions that a program may use.
#[derive(Clone, Copy)]
pub struct InstructionSet {
    pub cpu: Cpu,
    /// The user has chosen the CPU. If not, the names of its extended instructions are free for labels.
    pub is_chosen: bool,
    /// An instruction that the CPU lacks becomes a trap.
    pub traps_missing: bool,
}

impl InstructionSet {
    pub fn new(cpu: Option<Cpu>, traps_missing: bool) -> Self {
        let chosen = cpu.or(traps_missing.then_some(Cpu::Base));
        Self { cpu: chosen.unwrap_or(Cpu::Nova4), is_chosen: chosen.is_some(), traps_missing }
    }

    /// Whether the instruction is native or emulated. Otherwise its name is a name like any other.
    #[inline]
    pub fn has(self, instruction: &Instruction) -> bool {
        instruction.is_native_to(self.cpu) || (self.traps_missing && instruction.trap_code.is_some())
    }
}

/// Sets of CPUs, with a bit for each.
const EVERY: u8 = 0b11111;
const FROM_MDV: u8 = 0b11110;
const FROM_3: u8 = 0b11100;
const FROM_4: u8 = 0b11000;
const ONLY_4: u8 = 0b01000;
const F9445: u8 = 0b10000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The number is the position of its lowest bit.
    Accumulator(u8),
    /// The accumulator of an I/O instruction, which is 0 if only the device is given.
    OptionalAccumulator,
    /// `@`, a mode and a displacement, in the low eleven bits.
    Address,
    Device,
    /// The condition on which an arithmetic instruction skips. It may be left out.
    Skip,
    TrapNumber,
}

pub const AC_SHIFT: u8 = 11;
/// That of an arithmetic instruction's first accumulator.
pub const SOURCE_SHIFT: u8 = 13;
/// That of an extended instruction's other accumulator, such as the byte pointer of `LDB`.
pub const OTHER_AC_SHIFT: u8 = 6;
pub const MODE_SHIFT: u8 = 8;
pub const TRAP_NUMBER_SHIFT: u8 = 4;
pub const INDIRECT: u16 = 0o2000;
/// What `@` adds to a word that is no instruction.
pub const INDIRECT_WORD: u16 = 0x8000;
pub const RELATIVE: u16 = 1 << MODE_SHIFT;
pub const NO_LOAD: u16 = 0o10;
const SKIP_BITS: u16 = 7;
const ALWAYS_SKIP: u16 = 1;
pub const CPU_DEVICE: u16 = 0o77;
pub const LDA: u16 = 0o20000;
pub const TRAP: u16 = 0o100010;
/// The operands of a trap that stands for a missing instruction.
pub const TRAP_ACCUMULATORS: [Operand; 2] = [SOURCE, AC];
/// `STA 3, 046` and `JSR @047`, with which a CPU that has no traps reaches their handler.
pub const TRAP_BY_HAND: [u16; 2] = [0o54046, 0o6047];
/// `JMP .+2` and `JMP .+4`, which go before [`TRAP_BY_HAND`] if that follows a skip. A skip that is taken passes over
/// the first, and the second then jumps over the rest.
pub const SKIP_OVER_TRAP: [u16; 2] = [RELATIVE | 2, RELATIVE | 4];

/// The flags of which a mnemonic takes one, with their bits. The first is none.
pub type FlagGroup = &'static [(&'static str, u16)];

const CARRY: FlagGroup = &[("", 0), ("z", 0o20), ("o", 0o40), ("c", 0o60)];
const SHIFT: FlagGroup = &[("", 0), ("l", 0o100), ("r", 0o200), ("s", 0o300)];
const LOAD: FlagGroup = &[("", 0), ("#", NO_LOAD)];
const PULSE: FlagGroup = &[("", 0), ("s", 0o100), ("c", 0o200), ("p", 0o300)];
const PULSE_OR_CLEAR: FlagGroup = &[("", 0o200), ("s", 0o100), ("c", 0o200), ("p", 0o300)];

#[derive(Debug)]
pub struct Instruction {
    pub name: &'static str,
    pub word: u16,
    /// In the order in which they follow the name.
    pub flags: &'static [FlagGroup],
    pub operands: &'static [Operand],
    cpus: u8,
    /// The number of the trap that stands for it on other CPUs.
    pub trap_code: Option<u8>,
}

const AC: Operand = Accumulator(AC_SHIFT);
const SOURCE: Operand = Accumulator(SOURCE_SHIFT);
const OTHER_AC: Operand = Accumulator(OTHER_AC_SHIFT);

const fn base(name: &'static str, word: u16, operands: &'static [Operand]) -> Instruction {
    Instruction { name, word, flags: &[], operands, cpus: EVERY, trap_code: None }
}

const fn arithmetic(name: &'static str, word: u16) -> Instruction {
    Instruction { flags: &[CARRY, SHIFT, LOAD], ..base(name, word, &[SOURCE, AC, Skip]) }
}

const fn io(name: &'static str, word: u16, operands: &'static [Operand]) -> Instruction {
    Instruction { flags: &[PULSE], ..base(name, word, operands) }
}

const fn extra(cpus: u8, name: &'static str, word: u16, operands: &'static [Operand], trap: Option<u8>) -> Instruction {
    Instruction { cpus, trap_code: trap, ..base(name, word, operands) }
}

pub static INSTRUCTIONS: &[Instruction] = &[
    base("jmp", 0o000000, &[Address]),
    base("jsr", 0o004000, &[Address]),
    base("isz", 0o010000, &[Address]),
    base("dsz", 0o014000, &[Address]),
    base("lda", LDA, &[AC, Address]),
    base("sta", 0o040000, &[AC, Address]),
    arithmetic("com", 0o100000),
    arithmetic("neg", 0o100400),
    arithmetic("mov", 0o101000),
    arithmetic("inc", 0o101400),
    arithmetic("adc", 0o102000),
    arithmetic("sub", 0o102400),
    arithmetic("add", 0o103000),
    arithmetic("and", 0o103400),
    io("nio", 0o060000, &[Device]),
    io("dia", 0o060400, &[OptionalAccumulator, Device]),
    io("doa", 0o061000, &[OptionalAccumulator, Device]),
    io("dib", 0o061400, &[OptionalAccumulator, Device]),
    io("dob", 0o062000, &[OptionalAccumulator, Device]),
    io("dic", 0o062400, &[OptionalAccumulator, Device]),
    io("doc", 0o063000, &[OptionalAccumulator, Device]),
    base("skpbn", 0o063400, &[Device]),
    base("skpbz", 0o063500, &[Device]),
    base("skpdn", 0o063600, &[Device]),
    base("skpdz", 0o063700, &[Device]),
    base("inten", 0o060177, &[]),
    base("intds", 0o060277, &[]),
    io("reads", 0o060477, &[AC]),
    io("inta", 0o061477, &[AC]),
    io("msko", 0o062077, &[AC]),
    io("halt", 0o063077, &[]),
    Instruction { flags: &[PULSE_OR_CLEAR], ..base("iorst", 0o062477, &[]) },
    extra(FROM_MDV, "mul", 0o073301, &[], Some(1)),
    extra(FROM_MDV, "div", 0o073101, &[], Some(2)),
    extra(FROM_3, "psha", 0o061401, &[AC], Some(3)),
    extra(FROM_3, "popa", 0o061601, &[AC], Some(4)),
    extra(FROM_3, "sav", 0o062401, &[], Some(5)),
    extra(FROM_3, "ret", 0o062601, &[], Some(6)),
    extra(FROM_3, "mtsp", 0o061001, &[AC], Some(7)),
    extra(FROM_3, "mtfp", 0o060001, &[AC], Some(8)),
    extra(FROM_3, "mfsp", 0o061201, &[AC], Some(9)),
    extra(FROM_3, "mffp", 0o060201, &[AC], Some(10)),
    extra(FROM_3, "trap", TRAP, &[SOURCE, AC, TrapNumber], None),
    extra(FROM_4, "ldb", 0o060401, &[OTHER_AC, AC], Some(11)),
    extra(FROM_4, "stb", 0o062001, &[OTHER_AC, AC], Some(12)),
    extra(FROM_4, "muls", 0o077201, &[], Some(13)),
    extra(FROM_4, "divs", 0o077001, &[], Some(14)),
    extra(ONLY_4, "pshn", 0o061501, &[AC], None),
    extra(ONLY_4, "savn", 0o062501, &[], None),
    extra(F9445, "or", 0o063401, &[AC, OTHER_AC], Some(15)),
    extra(F9445, "slld", 0o063001, &[], Some(16)),
    extra(F9445, "sald", 0o073001, &[], Some(17)),
    extra(F9445, "slrd", 0o063201, &[], Some(18)),
    extra(F9445, "sard", 0o063101, &[], Some(19)),
    extra(F9445, "popj", 0o072601, &[], Some(20)),
    extra(F9445, "pshr", 0o072701, &[], Some(21)),
    extra(F9445, "topr", 0o061701, &[AC], Some(22)),
    extra(F9445, "topw", 0o061501, &[AC], Some(23)),
    extra(F9445, "dsp", 0o073201, &[], Some(24)),
    extra(F9445, "norm", 0o063301, &[], None),
    extra(F9445, "sknv", 0o067301, &[], None),
    extra(F9445, "pshf", 0o072501, &[], None),
    extra(F9445, "popf", 0o072401, &[], None),
    extra(F9445, "wait", 0o067001, &[], None),
    extra(F9445, "etrp", 0o077101, &[], None),
    extra(F9445, "dtrp", 0o077301, &[], None),
    extra(F9445, "e64k", 0o067101, &[], None),
    extra(F9445, "d64k", 0o067201, &[], None),
];

#[rustfmt::skip]
pub static DEVICES: KeywordMap<u8, 64> = KeywordMap::new(&[
    ("mdv", 0o01), ("map", 0o02), ("map1", 0o03), ("tti", 0o10), ("tto", 0o11), ("ptr", 0o12), ("ptp", 0o13),
    ("rtc", 0o14), ("plt", 0o15), ("cdr", 0o16), ("lpt", 0o17), ("dsk", 0o20), ("mta", 0o22), ("dcm", 0o24),
    ("qty", 0o30), ("dkp", 0o33), ("cas", 0o34), ("tti1", 0o50), ("tto1", 0o51), ("cpu", 0o77),
]);

/// `sbz` is the original manual's slip for `sbn`.
pub static SKIPS: KeywordMap<u8, 16> =
    KeywordMap::new(&[("skp", 1), ("szc", 2), ("snc", 3), ("szr", 4), ("snr", 5), ("sez", 6), ("sbn", 7), ("sbz", 7)]);

/// Whether a memory instruction's word is that of `JMP` or `JSR`.
pub fn is_jump(word: u16) -> bool {
    word < 0o10000
}

/// Whether a word has the form of a memory instruction in mode 0. An a.out does not say which words are instructions.
pub fn addresses_page_zero(word: u16) -> bool {
    word < 0o60000 && word >> MODE_SHIFT & 3 == 0
}

impl Instruction {
    #[inline]
    pub fn is_native_to(&self, cpu: Cpu) -> bool {
        self.cpus & 1 << cpu as u8 != 0
    }

    /// Whether some CPU lacks it.
    #[inline]
    pub fn is_extended(&self) -> bool {
        self.cpus != EVERY
    }
}

/// An instruction's name with its flags.
#[derive(Clone, Copy)]
pub struct Mnemonic {
    row: u8,
    pub word: u16,
}

/// Every instruction with every choice of its flags.
pub static MNEMONICS: KeywordMap<Mnemonic, 1024> = {
    let mut map = KeywordMap::new(&[]);
    let mut row = 0;
    while row < INSTRUCTIONS.len() {
        let Instruction { name, word, flags, .. } = INSTRUCTIONS[row];
        add_spellings(&mut map, Keyword::of(name.as_bytes()), Mnemonic { row: row as u8, word }, flags);
        row += 1;
    }
    map
};

const fn add_spellings(map: &mut KeywordMap<Mnemonic, 1024>, name: Keyword, mnemonic: Mnemonic, flags: &[FlagGroup]) {
    let &[mut group, ref later @ ..] = flags else {
        assert!(map.insert(name, mnemonic).is_none(), "two mnemonics have one spelling");
        return;
    };
    while let [(flag, bits), others @ ..] = group {
        add_spellings(map, name.followed_by(flag), Mnemonic { word: mnemonic.word | *bits, ..mnemonic }, later);
        group = others;
    }
}

impl Mnemonic {
    #[inline]
    pub fn instruction(self) -> &'static Instruction {
        &INSTRUCTIONS[usize::from(self.row)]
    }

    /// Adds the bits of its operands, on which it depends whether it skips or stops.
    #[inline]
    pub fn with_operands(self, bits: u16) -> Self {
        Self { word: self.word | bits, ..self }
    }

    pub fn may_skip(self) -> bool {
        let name = self.instruction().name;
        matches!(name, "isz" | "dsz" | "sknv") || name.starts_with("skp") || self.skip_operand() != 0
    }

    pub fn always_skips(self) -> bool {
        self.skip_operand() == ALWAYS_SKIP
    }

    /// Whether the CPU does not go on to the next word. `HALT` is short for `DOC 0, CPU`.
    pub fn stops(self) -> bool {
        match self.instruction().name {
            "jmp" | "ret" | "popj" | "halt" => true,
            "doc" => self.word & CPU_DEVICE == CPU_DEVICE,
            _ => false,
        }
    }

    fn skip_operand(self) -> u16 {
        if self.instruction().operands.contains(&Skip) { self.word & SKIP_BITS } else { 0 }
    }
}
