//! An instruction with a gap for one number or name, such as `ld a,(...)`.

use super::Bytes;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::instruction::WrittenField;
use crate::machines::z80::asm::z88dk::output::Fields;
use crate::machines::z80::object::Slot;
use crate::source::{Result, Span};
use crate::syntax::{Kind, Token};

pub struct Pattern<'s> {
    opcode: Bytes,
    slot: Slot,
    /// The opcode of `rlc (ix+1)` ends after its field.
    ending: Bytes,
    /// The field's expression, as the last line with this pattern wrote it.
    operand: Box<[Token<'s>]>,
    /// The index of the term in that.
    gap: usize,
}

impl<'s> Pattern<'s> {
    /// That of an instruction with these `bytes` and only one `field`, if `term` can be replaced in its expression.
    pub fn of(instruction: &[Token<'s>], term: Span, field: WrittenField, bytes: &[u8]) -> Option<Self> {
        let is_in_field = |token: &&Token| field.span.range().contains(&token.span.range().start);
        let operand: Box<[Token]> = instruction.iter().filter(is_in_field).copied().collect();
        let gap = operand.iter().position(|token| token.span == term)?;
        // With only these, no term gives an error that would want the whole statement for its hint.
        let is_harmless = |token: &Token| {
            use Kind::*;
            token.span == term || matches!(token.kind, Number | Plus | Minus | OpenParen | CloseParen)
        };
        if !operand.iter().all(is_harmless) {
            return None;
        }
        let (opcode, rest) = bytes.split_at(field.offset);
        let ending = &rest[field.slot.class.size()..];
        Some(Self { opcode: Bytes::of(opcode)?, slot: field.slot, ending: Bytes::of(ending)?, operand, gap })
    }

    pub fn size(&self) -> u32 {
        u32::from(self.opcode.count + self.ending.count) + self.slot.class.size() as u32
    }

    /// Emits the instruction with `term` in the gap.
    #[inline(always)]
    pub fn emit(&mut self, term: Token<'s>, fields: &mut Fields<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
        self.fill(term);
        self.opcode.emit(fields.sections());
        fields.add(self.slot, &self.operand, cx)?;
        if self.ending.count > 0 {
            self.ending.emit(fields.sections());
        }
        Ok(())
    }

    /// The other tokens keep their distances from the term.
    #[inline(always)]
    fn fill(&mut self, term: Token<'s>) {
        let new = term.span;
        let old = std::mem::replace(&mut self.operand[self.gap], term).span;
        for (index, Token { span, .. }) in self.operand.iter_mut().enumerate() {
            let start = match index.cmp(&self.gap) {
                std::cmp::Ordering::Less => new.start - (old.start - span.start),
                std::cmp::Ordering::Equal => continue,
                std::cmp::Ordering::Greater => new.end + (span.start - old.end),
            };
            *span = Span { start, end: start + (span.end - span.start), ..new };
        }
    }
}
