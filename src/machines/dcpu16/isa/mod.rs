//! The instruction set of the DCPU-16, version 1.7.

pub mod decoder;

use crate::object::{ByteOrder, Field};
use crate::syntax::{Keyword, KeywordMap};

pub const MEMORY_WORDS: u64 = 0x1_0000;
/// A word takes signed and unsigned numbers.
pub const WORD: Field = Field { range: -0x8000..=0xffff, ..Field::plain(2, ByteOrder::HighFirst) };
/// The name of the address after the program, which the linker defines.
pub const END_SYMBOL: &[u8] = b"_end";
pub const LARGEST_SHORT_LITERAL: i64 = 30;

/// The high byte comes first. An odd one at the end is dropped.
#[inline]
pub fn words_in(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    /// `OP b, a` is `a<<10 | b<<5 | opcode`.
    Basic(u8),
    /// `OP a` is `a<<10 | opcode<<5`.
    Special(u8),
}

pub const SET: Opcode = Opcode::Basic(0x01);
pub const ADD: Opcode = Opcode::Basic(0x02);
pub const SUB: Opcode = Opcode::Basic(0x03);
pub const MUL: Opcode = Opcode::Basic(0x04);
pub const MLI: Opcode = Opcode::Basic(0x05);
pub const DIV: Opcode = Opcode::Basic(0x06);
pub const DVI: Opcode = Opcode::Basic(0x07);
pub const MOD: Opcode = Opcode::Basic(0x08);
pub const MDI: Opcode = Opcode::Basic(0x09);
pub const AND: Opcode = Opcode::Basic(0x0a);
pub const BOR: Opcode = Opcode::Basic(0x0b);
pub const XOR: Opcode = Opcode::Basic(0x0c);
pub const SHR: Opcode = Opcode::Basic(0x0d);
pub const ASR: Opcode = Opcode::Basic(0x0e);
pub const SHL: Opcode = Opcode::Basic(0x0f);
pub const IFB: Opcode = Opcode::Basic(0x10);
pub const IFC: Opcode = Opcode::Basic(0x11);
pub const IFE: Opcode = Opcode::Basic(0x12);
pub const IFN: Opcode = Opcode::Basic(0x13);
pub const IFG: Opcode = Opcode::Basic(0x14);
pub const IFA: Opcode = Opcode::Basic(0x15);
pub const IFL: Opcode = Opcode::Basic(0x16);
pub const IFU: Opcode = Opcode::Basic(0x17);
pub const ADX: Opcode = Opcode::Basic(0x1a);
pub const SBX: Opcode = Opcode::Basic(0x1b);
pub const STI: Opcode = Opcode::Basic(0x1e);
pub const STD: Opcode = Opcode::Basic(0x1f);
pub const JSR: Opcode = Opcode::Special(0x01);
pub const HCF: Opcode = Opcode::Special(0x07);
pub const INT: Opcode = Opcode::Special(0x08);
pub const IAG: Opcode = Opcode::Special(0x09);
pub const IAS: Opcode = Opcode::Special(0x0a);
pub const RFI: Opcode = Opcode::Special(0x0b);
pub const IAQ: Opcode = Opcode::Special(0x0c);
pub const HWN: Opcode = Opcode::Special(0x10);
pub const HWQ: Opcode = Opcode::Special(0x11);
pub const HWI: Opcode = Opcode::Special(0x12);
pub const LOG: Opcode = Opcode::Special(0x13);
pub const BRK: Opcode = Opcode::Special(0x14);
pub const HLT: Opcode = Opcode::Special(0x15);

/// `sub pc, 1` halts by jumping to itself, which it does only as one word. So it always has the short form.
pub const HALTING_STEP: i64 = 1;

impl Opcode {
    /// One of the `if` instructions, which skip the next one unless their test passes.
    pub fn is_test(self) -> bool {
        matches!(self, Self::Basic(0x10..=0x17))
    }

    pub fn first_word(self, b: Code, a: Code) -> u16 {
        u16::from(a.0) << 10
            | match self {
                Self::Basic(opcode) => u16::from(b.0) << 5 | u16::from(opcode),
                Self::Special(opcode) => u16::from(opcode) << 5,
            }
    }
}

/// The fields of an instruction's first word.
#[derive(Clone, Copy, Debug)]
pub struct Decoded {
    pub opcode: Opcode,
    pub b: Option<Code>,
    pub a: Code,
}

impl Decoded {
    /// In words.
    pub fn size(self) -> u16 {
        1 + u16::from(self.a.has_word()) + u16::from(self.b.is_some_and(Code::has_word))
    }

    /// The operand that takes the result.
    pub fn destination(self) -> Option<Code> {
        match self.opcode {
            IAG | HWN => Some(self.a),
            opcode => self.b.filter(|_| !opcode.is_test()),
        }
    }

    /// The result goes to a literal, and the instruction has no other use: it neither pops nor steps I and J.
    pub fn discards_result(self) -> bool {
        self.destination().is_some_and(Code::is_literal) && self.a != Code::STACK && !matches!(self.opcode, STI | STD)
    }
}

impl From<u16> for Decoded {
    fn from(word: u16) -> Self {
        let low = word as u8 & 0x1f;
        let middle = (word >> 5) as u8 & 0x1f;
        let a = Code((word >> 10) as u8);
        match low {
            0 => Self { opcode: Opcode::Special(middle), b: None, a },
            _ => Self { opcode: Opcode::Basic(low), b: Some(Code(middle)), a },
        }
    }
}

/// Which operands the source gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operands {
    Both,
    OnlyA,
    /// Left out, it is the register A.
    OptionalA,
    /// The source gives a, and b is PC.
    Target,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub operands: Operands,
    /// Each extra word takes one more, and so does a test that fails.
    pub cycles: u8,
}

const fn row(opcode: Opcode, cycles: u8) -> Instruction {
    let operands = match opcode {
        Opcode::Basic(_) => Operands::Both,
        Opcode::Special(_) => Operands::OnlyA,
    };
    Instruction { opcode, operands, cycles }
}

impl Instruction {
    const fn taking(self, operands: Operands) -> Self {
        Self { operands, ..self }
    }

    #[inline]
    pub fn named(mnemonic: Keyword) -> Option<Self> {
        static BY_MNEMONIC: KeywordMap<Instruction, 128> = KeywordMap::new(INSTRUCTIONS);
        BY_MNEMONIC.get(mnemonic)
    }
}

#[rustfmt::skip]
pub const INSTRUCTIONS: &[(&str, Instruction)] = &[
    ("set", row(SET, 1)), ("add", row(ADD, 2)), ("sub", row(SUB, 2)),
    ("mul", row(MUL, 2)), ("mli", row(MLI, 2)), ("div", row(DIV, 3)), ("dvi", row(DVI, 3)),
    ("mod", row(MOD, 3)), ("mdi", row(MDI, 3)),
    ("and", row(AND, 1)), ("bor", row(BOR, 1)), ("xor", row(XOR, 1)),
    ("shr", row(SHR, 1)), ("asr", row(ASR, 1)), ("shl", row(SHL, 1)),
    ("ifb", row(IFB, 2)), ("ifc", row(IFC, 2)), ("ife", row(IFE, 2)), ("ifn", row(IFN, 2)),
    ("ifg", row(IFG, 2)), ("ifa", row(IFA, 2)), ("ifl", row(IFL, 2)), ("ifu", row(IFU, 2)),
    ("adx", row(ADX, 3)), ("sbx", row(SBX, 3)), ("sti", row(STI, 2)), ("std", row(STD, 2)),

    ("jsr", row(JSR, 3)),
    ("int", row(INT, 4)), ("iag", row(IAG, 1)), ("ias", row(IAS, 1)), ("iaq", row(IAQ, 2)),
    ("rfi", row(RFI, 3).taking(Operands::OptionalA)),
    ("hwn", row(HWN, 2)), ("hwq", row(HWQ, 4)), ("hwi", row(HWI, 4)),

    // Techcompliant's additions.
    ("log", row(LOG, 1)),
    ("brk", row(BRK, 1).taking(Operands::OptionalA)),
    ("hlt", row(HLT, 1).taking(Operands::OptionalA)),

    ("jmp", row(SET, 1).taking(Operands::Target)),
];

/// "Halt and catch fire", from the drafts before version 1.7. Only the dialect `community` can spell it.
pub const HCF_ROW: (&str, Instruction) = ("hcf", row(HCF, 9).taking(Operands::OptionalA));

/// An operand's field in the first word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub u8);

impl Code {
    pub const A: Self = Self(0x00);
    /// This and the next are added to a general register's code.
    pub const AT_REGISTER: Self = Self(0x08);
    pub const AT_REGISTER_PLUS_WORD: Self = Self(0x10);
    /// `push` as b, and `pop` as a.
    pub const STACK: Self = Self(0x18);
    pub const PEEK: Self = Self(0x19);
    pub const PICK: Self = Self(0x1a);
    pub const SP: Self = Self(0x1b);
    pub const PC: Self = Self(0x1c);
    pub const EX: Self = Self(0x1d);
    pub const AT_WORD: Self = Self(0x1e);
    pub const LITERAL: Self = Self(0x1f);
    /// The code of -1. Those of 0 to 30 follow it. Only operand a has room for these.
    pub const FIRST_SHORT_LITERAL: Self = Self(0x20);

    pub fn short_literal(value: i64) -> Option<Self> {
        matches!(value, -1..=LARGEST_SHORT_LITERAL | 0xffff)
            .then(|| Self(Self::FIRST_SHORT_LITERAL.0 + (value + 1) as u8))
    }

    pub fn short_value(self) -> Option<i64> {
        self.0.checked_sub(Self::FIRST_SHORT_LITERAL.0).map(|offset| i64::from(offset) - 1)
    }

    pub fn is_literal(self) -> bool {
        self.0 >= Self::LITERAL.0
    }

    /// The operand takes an extra word.
    pub fn has_word(self) -> bool {
        matches!(self, Self::PICK | Self::AT_WORD | Self::LITERAL) || self.0 & !7 == Self::AT_REGISTER_PLUS_WORD.0
    }
}

/// A word that is an operand by itself, or starts one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    General(u8),
    Sp,
    Pc,
    Ex,
    Push,
    Pop,
    Peek,
    Pick,
}

#[rustfmt::skip]
pub const REGISTERS: &[(&str, Register)] = &[
    ("a", Register::General(0)), ("b", Register::General(1)), ("c", Register::General(2)),
    ("x", Register::General(3)), ("y", Register::General(4)), ("z", Register::General(5)),
    ("i", Register::General(6)), ("j", Register::General(7)),
    ("sp", Register::Sp), ("pc", Register::Pc), ("ex", Register::Ex),
    ("push", Register::Push), ("pop", Register::Pop), ("peek", Register::Peek), ("pick", Register::Pick),
];

impl Register {
    #[inline]
    pub fn named(word: Keyword) -> Option<Self> {
        static BY_NAME: KeywordMap<Register, 64> = KeywordMap::new(REGISTERS);
        BY_NAME.get(word)
    }
}
