//! Where an encoded instruction goes. The encoder reads no expressions: it hands over their tokens.

use super::searches::Searches;
use crate::machines::z80::isa::class::{Class, Usage};
use crate::machines::z80::isa::search::Growth;
use crate::source::{Diagnostic, Result};
use crate::syntax::Token;

/// How the instruction takes an operand in brackets that cannot read memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brackets {
    /// Nobody takes `ld (ix+1),(2)` for a move from memory to memory.
    Customary,
    Misleading,
    /// The same statement does read memory on the Z80.
    ReadOnZ80,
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
    /// What a message blames if a statement is refused for being synthetic.
    const REFUSER_OF_SYNTHETICS: &'static str;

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
