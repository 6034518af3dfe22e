//! The instruction sets of the Z80 family.

mod cpu;
mod emitter;

pub use cpu::{Cpu, Mode, Ti};
pub use emitter::{BRACKETED_VALUE, Class, Emitter, Operand};

use crate::object::Cycles;
use crate::source::Result;
use crate::syntax::{Keyword, Token};

/// Whether `word` names a register, on this CPU or another, and so cannot stand in an expression.
pub fn is_reserved(word: Keyword, _cpu: Cpu) -> bool {
    ["a", "b", "c", "d", "e", "h", "l", "af", "bc", "de", "hl", "sp"]
        .iter()
        .any(|it| Keyword::of(it.as_bytes()) == word)
}

/// Whether a `'` straight after `word` is a part of it, on any CPU.
pub fn takes_prime(word: Keyword) -> bool {
    word == Keyword::of(b"af")
}

/// Whether an instruction can start with `word`, on any CPU.
pub fn is_mnemonic(word: Keyword) -> bool {
    mnemonics(Cpu::Z80).any(|known| known == word)
}

/// The words that an instruction can start with on this CPU, in no useful order.
pub fn mnemonics(_cpu: Cpu) -> impl Iterator<Item = Keyword> {
    [Keyword::of(b"nop")].into_iter()
}

/// Encodes a statement of at least one token, which is macro-expanded and has lost its label.
pub fn encode<'s>(
    _mode: Mode,
    statement: &[Token<'s>],
    _has_label: bool,
    out: &mut impl Emitter<'s>,
) -> Result<Option<Cycles>> {
    match statement {
        [word] if word.is_word("nop") => out.bytes(&[0]),
        _ => return Err(statement[0].unexpected("an instruction")),
    }
    Ok(Some(Cycles::fixed(4)))
}

/// The source of the support routine whose one public name is `name`, such as `__z80asm__ldir`. It needs no other
/// routine, and is assembled for `cpu.lenient()` in the default [`Mode`], but for `swaps_ix_iy`.
pub fn support_routine(_name: &[u8], _cpu: Cpu) -> Option<&'static str> {
    None
}
