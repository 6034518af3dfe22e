//! Where an encoded instruction goes. The encoder reads no expressions: it hands over their tokens.

use super::encode::Searches;
use crate::source::{Diagnostic, Result};
use crate::syntax::Token;

/// How a value is stored and checked. The numbers are those of an object file's expression records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A jump of one byte, from the end of the field.
    J8 = 1,
    U8 = 2,
    S8 = 3,
    U16 = 4,
    U16Be = 5,
    S32 = 6,
    U8To16 = 7,
    S8To16 = 8,
    U24 = 9,
    /// An offset into the Game Boy's page `$FF00`.
    H8 = 10,
    /// A jump of two bytes, from the end of the field.
    J16 = 12,
    U8To24 = 13,
    S8To24 = 14,
}

impl Class {
    /// In bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::J8 | Self::U8 | Self::S8 | Self::H8 => 1,
            Self::U16 | Self::U16Be | Self::U8To16 | Self::S8To16 | Self::J16 => 2,
            Self::U24 | Self::U8To24 | Self::S8To24 => 3,
            Self::S32 => 4,
        }
    }
}

/// What the CPU does with a field, which decides the values that make sense in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Usage {
    #[default]
    Value,
    /// It reads or writes memory there.
    Memory,
    /// It jumps there, or calls.
    Target,
    /// It reads the byte as 0 to 255, as in `(sp+n)`.
    Forward,
    /// It reads the byte as -128 to 127, after the call that stands for `add sp,d`.
    Signed,
    /// It adds the byte to `$FF00`, as the source has spelt out.
    PageOffset,
}

/// How the instruction takes an operand in brackets that cannot read memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brackets {
    /// Nobody takes `ld (ix+1),(2)` for a move from memory to memory.
    Customary,
    Misleading,
    /// The same statement does read memory on the Z80.
    ReadOnZ80,
}

/// The bytes that a jump has beyond those of the Z80's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Growth {
    /// The CPU lacks `jr` or `djnz`.
    pub by_cpu: u8,
    /// `-opt-speed` has made a `jp`.
    pub by_option: u8,
}

/// The value of a field. `TEXT` below is the tokens as an object file stores them.
///
/// Tokens are never empty. A memory operand keeps its brackets; a displacement starts at its sign.
#[derive(Clone, Copy, Debug)]
pub enum Operand<'t, 's> {
    /// `TEXT`.
    Written(&'t [Token<'s>], Usage),
    /// `1+(TEXT)`: the displacement of a pair's high byte.
    NextDisplacement(&'t [Token<'s>]),
    /// `(TEXT)+1`: the address of a pair's high byte.
    NextAddress(&'t [Token<'s>]),
    /// A support routine, by its whole name, which this use declares `EXTERN`.
    Routine(&'static str),
    /// `__autolabel_NNNN-BACK`, with `-0` written out: so many bytes before the end of the statement.
    End { back: u8 },
}

/// Takes the pieces of one statement, in order. Nothing is emitted for a statement that is refused.
pub trait Emitter<'s> {
    /// Those of the statements before, in the same mode.
    fn searches(&mut self) -> &mut Searches;

    fn bytes(&mut self, bytes: &[u8]);

    /// Adds `class.size()` bytes, which hold the operand.
    fn field(&mut self, class: Class, operand: Operand<'_, 's>) -> Result<()>;

    /// The value of an expression that goes into an opcode, and so must be known now. Comes before any bytes.
    fn constant(&mut self, tokens: &[Token<'s>]) -> Result<i64>;

    /// Announces, before any bytes, that the statement has `size` bytes and jumps to [`Operand::End`]. That takes one
    /// number from the counter, however many jumps there are, for a local label at the statement's end.
    fn label_end(&mut self, size: usize);

    /// Announces, before any bytes, that the statement has `size` bytes, and is longer than it looks.
    fn grow(&mut self, size: u8, growth: Growth);

    /// Announces an operand whose outer brackets only group.
    fn bracketed(&mut self, tokens: &[Token<'s>], brackets: Brackets);

    fn report(&mut self, diagnostic: Diagnostic);

    /// A near name or a list of forms takes long to find, which a run with many errors should be spared.
    fn wants_hints(&self) -> bool;
}
