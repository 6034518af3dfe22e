//! What an instruction has been encoded to, ready to be emitted again.

use std::ops::Range;

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::directive::DIRECTIVES;
use crate::machines::z80::asm::z88dk::input::TextMacros;
use crate::machines::z80::asm::z88dk::instruction::WrittenField;
use crate::machines::z80::asm::z88dk::output::{Fields, is_reserved};
use crate::machines::z80::isa;
use crate::machines::z80::object::Slot;
use crate::syntax::{Keyword, Kind, Token};

/// A few bytes, which can be emitted with no branch on how many they are.
#[derive(Clone, Copy)]
pub struct Bytes {
    padded: [u8; 4],
    count: u8,
}

impl Bytes {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let mut padded = [0; _];
        padded.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(Self { padded, count: bytes.len() as u8 })
    }

    /// Makes a whole statement of them, and says whether there was room.
    #[inline(always)]
    pub fn assemble(self, output: &mut Fields) -> bool {
        let has_room = start_statement(self.count.into(), output);
        if has_room {
            self.emit(output);
        }
        has_room
    }

    #[inline(always)]
    fn emit(self, output: &mut Fields) {
        output.sections().emit_first(self.padded, self.count.into());
    }
}

/// An instruction with one field, whatever that holds.
#[derive(Clone, Copy)]
pub struct Encoding {
    opcode: Bytes,
    slot: Slot,
    /// The opcode of `rlc (ix+1)` ends after its field.
    ending: Bytes,
    size: u8,
}

impl Encoding {
    /// That of an instruction that has given these `bytes`.
    pub fn of(bytes: &[u8], WrittenField { slot, offset, .. }: WrittenField) -> Option<Self> {
        let opcode = Bytes::of(&bytes[..offset])?;
        let ending = Bytes::of(&bytes[offset + slot.class.size()..])?;
        Some(Self { opcode, slot, ending, size: bytes.len() as u8 })
    }

    /// Makes a whole statement with `operand` in the field, and says whether there was room.
    #[inline(always)]
    pub fn assemble<'s>(self, operand: &[Token<'s>], output: &mut Fields<'s>, cx: &mut Context<'_, 's>) -> bool {
        if !start_statement(self.size.into(), output) {
            return false;
        }
        self.opcode.emit(output);
        if let Err(error) = output.add(self.slot, operand, cx) {
            cx.report(error);
        } else if self.ending.count > 0 {
            self.ending.emit(output);
        }
        true
    }
}

#[inline(always)]
fn start_statement(size: u32, output: &mut Fields) -> bool {
    output.symbols().locals.end_statement();
    output.sections().start_plain_statement(size)
}

/// Which of an instruction's tokens are the operand in `field`, if the term at the index `gap` is among them and may
/// be replaced.
pub fn operand_around(gap: usize, instruction: &[Token], field: WrittenField) -> Option<Range<usize>> {
    let operand = field.first_token..field.first_token + field.token_count;
    // With only these, no term gives an error that would want the whole statement for its hint.
    let is_harmless = |index: usize| {
        use Kind::*;
        index == gap || matches!(instruction[index].kind, Number | Plus | Minus | OpenParen | CloseParen)
    };
    let is_term = operand.contains(&gap) && !isa::is_instruction_word(instruction[gap].keyword());
    (is_term && operand.clone().all(is_harmless)).then_some(operand)
}

/// Whether a token is a term that leaves the rest of its statement to be read as with any other such term.
#[inline(always)]
pub fn is_inert_term(term: &Token, text_macros: &TextMacros, cx: &Context) -> bool {
    let is_inert = match term.kind {
        Kind::Number => term.value != isa::LDH_PAGE,
        Kind::Name => !text_macros.is_due(term) && (term.keyword() == Keyword::NONE || is_free_word(term, cx)),
        _ => false,
    };
    // Any term may draw a message, and the loop over statements says when those end the source.
    is_inert && cx.check_messages(term.span).is_ok()
}

fn is_free_word(name: &Token, cx: &Context) -> bool {
    let word = name.keyword();
    !is_reserved(name, cx) && !isa::is_operand_word(word, cx.cpu()) && DIRECTIVES.get(word).is_none()
}
