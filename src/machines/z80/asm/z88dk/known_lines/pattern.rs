//! A line with a gap for one number or name, such as `ld a,(...)`.

use std::cmp::Ordering;

use super::Learnt;
use super::encoding::{Encoding, operand_around};
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::output::Fields;
use crate::source::Span;
use crate::syntax::Token;

pub struct Pattern<'s> {
    encoding: Encoding,
    /// The field's expression, as the last line with this pattern wrote it.
    operand: Box<[Token<'s>]>,
    /// The index of the term in that.
    gap: usize,
}

impl<'s> Pattern<'s> {
    /// With a gap for the token at `term`.
    pub fn of(Learnt { instruction, field, bytes, .. }: Learnt<'_, 's>, term: Span) -> Option<Self> {
        let gap = instruction.iter().position(|token| token.span == term)?;
        let operand = operand_around(gap, instruction, field?)?;
        let encoding = Encoding::of(bytes, field?)?;
        Some(Self { encoding, gap: gap - operand.start, operand: instruction[operand].into() })
    }

    /// Assembles the line with `term` in the gap, and says whether there was room.
    #[inline(always)]
    pub fn assemble(&mut self, term: Token<'s>, output: &mut Fields<'s>, cx: &mut Context<'_, 's>) -> bool {
        self.fill(term);
        self.encoding.assemble(&self.operand, output, cx)
    }

    /// The other tokens keep their distances from the term.
    #[inline(always)]
    fn fill(&mut self, term: Token<'s>) {
        let new = term.span;
        let old = std::mem::replace(&mut self.operand[self.gap], term).span;
        for (index, Token { span, .. }) in self.operand.iter_mut().enumerate() {
            let start = match index.cmp(&self.gap) {
                Ordering::Less => new.start - (old.start - span.start),
                Ordering::Equal => continue,
                Ordering::Greater => new.end + (span.start - old.end),
            };
            *span = Span { start, end: start + (span.end - span.start), ..new };
        }
    }
}
