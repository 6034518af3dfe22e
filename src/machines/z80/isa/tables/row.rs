//! One line of a table, as the encoder reads it.

use super::group::Group;
use crate::machines::z80::isa::cpu::CpuSet;
use crate::machines::z80::isa::form::Form;
use crate::machines::z80::isa::prefix::Takes;
use crate::machines::z80::isa::text::Run;
use crate::syntax::Keyword;

/// The most operands, as in `ld b,res 1,(ix+2)`, where `res` counts as one.
pub const OPERANDS: usize = 4;

/// The place of an operand, or [`MNEMONIC`].
pub type Slot = u8;

pub const MNEMONIC: Slot = OPERANDS as Slot;

#[derive(Clone, Copy)]
pub struct Row {
    pub cpus: CpuSet,
    pub operands: [Group; OPERANDS],
    /// A bit for each operand that the row itself writes with a `'`.
    pub primes: u8,
    pub takes: Takes,
    pub body: Body,
    pub timing: Timing,
}

impl Row {
    #[inline]
    pub fn fits(&self, [a, b, c, d]: [Form; OPERANDS]) -> bool {
        let [first, second, third, fourth] = self.operands;
        first.has(a) && second.has(b) && third.has(c) && fourth.has(d)
    }
}

#[derive(Clone, Copy)]
pub enum Body {
    Bytes(Run),
    /// Another spelling of one step.
    Alias(Run),
    Synthetic(Run),
}

/// Clock cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Unknown,
    Fixed(u8),
    Branches { taken: u8, not_taken: u8 },
}

/// A part of an encoding.
#[derive(Clone, Copy)]
pub enum Piece {
    /// Starts a byte.
    Byte(u8),
    /// Adds a multiple of an operand's code, or the mnemonic's, to the last byte.
    Code {
        slot: Slot,
        scale: u8,
    },
    /// The same for a constant, whose value is not known yet.
    Constant {
        slot: Slot,
        scale: u8,
    },
    Field {
        slot: Slot,
        field: Field,
    },
}

/// How a row stores a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Byte,
    Displacement,
    /// A displacement that cannot be negative.
    Forward,
    /// A signed byte that objects record as a plain one.
    Signed,
    /// An offset into page `$FF00`.
    High,
    /// Two bytes, or three where the eZ80's mode or suffix says so.
    Word,
    WordHighFirst,
    Far,
    Long,
    Jump,
    LongJump,
}

/// One instruction of an alias or a synthetic.
#[derive(Clone, Copy)]
pub struct Step {
    pub mnemonic: StepMnemonic,
    pub operands: [StepOperand; 2],
    pub primes: u8,
}

#[derive(Clone, Copy)]
pub enum StepMnemonic {
    Word(Keyword),
    /// The member of `group` with the code that `slot` has.
    Twin {
        slot: Slot,
        group: Group,
    },
}

#[derive(Clone, Copy)]
pub enum StepOperand {
    Form(Form),
    Number(u8),
    /// The start of a step, counted back from the end of the statement.
    StepFromEnd(u8),
    /// An index into the list of routines, to which the code of a slot may be added.
    Routine {
        first: u8,
        plus: Option<Slot>,
    },
    /// The operand in `slot` or, with a `twin`, the member of that class with its code. The value goes along.
    Given {
        slot: Slot,
        twin: Option<Group>,
        change: Change,
    },
}

/// What a step does to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    None,
    PlusOne,
    ZeroExtended,
    SignExtended,
}
