//! The shapes of operands. Each gives bits for the instruction's word, or leaves a task that will.

use super::assembly::task::SourceWork;
use super::emitter::Emitter;
use super::expression::Expressions;
use super::pool::{Literal, Pools};
use super::reach::numeric_address;
use crate::machines::nova::asm::fields::{operand_name, slot_of};
use crate::machines::nova::isa::{self, DEVICES, Operand, SKIPS};
use crate::object::{Location, Quantity};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, Token, split_at_commas};

/// What it takes to read the operands of one instruction.
pub struct OperandReader<'r, 'a, 's> {
    pub emitter: &'r mut Emitter<'a, 's>,
    pub expressions: &'r mut Expressions<'a, 's>,
    pub pools: &'r mut Pools,
    pub diagnostics: &'r mut Diagnostics<'s>,
    pub traps_missing: bool,
    /// Reading sets this if the skip is a constant that is defined further on.
    pub has_late_skip: bool,
}

impl<'s> OperandReader<'_, '_, 's> {
    /// Gives the bits that are known now. `word` is the instruction without them, and is the next to be emitted.
    #[inline]
    pub fn read(&mut self, mut operands: &[Operand], word: u16, statement: &[Token<'s>]) -> Result<u16> {
        let at = self.emitter.here();
        let cursor = &mut Cursor::after(&statement[0], &statement[1..]);
        if operands.first() == Some(&Operand::OptionalAccumulator) && split_at_commas(cursor.rest()).count() < 2 {
            operands = &operands[1..];
        }
        let mut bits = 0;
        for (index, &operand) in operands.iter().enumerate() {
            if operand == Operand::Skip && cursor.is_at_end() && word & isa::NO_LOAD == 0 {
                break;
            }
            let lacks_comma = index > 0 && cursor.eat(Kind::Comma).is_none();
            if lacks_comma || cursor.is_at_end() {
                return Err(missing(operand, &statement[0], cursor));
            }
            let Some(slot) = slot_of(operand, word) else {
                bits |= self.address(at, word, cursor)?;
                continue;
            };
            if let Some(number) = self.keyword(operand, cursor.rest()) {
                return Ok(bits | u16::from(number));
            }
            match self.value(cursor)? {
                (Quantity::Known(number), span) => bits |= slot.bits(number, span)?,
                (value, span) => {
                    self.emitter.defer(at, span, SourceWork::Operand { slot, value });
                    self.has_late_skip = operand == Operand::Skip;
                }
            }
        }
        cursor.finish()?;
        Ok(bits)
    }

    /// The number of a device or a skip, if the rest of the statement is its name.
    #[inline]
    fn keyword(&self, operand: Operand, rest: &[Token<'s>]) -> Option<u8> {
        let (name, number) = match (operand, rest) {
            (Operand::Device, [name]) => (name, DEVICES.get(name.keyword())?),
            (Operand::Skip, [name]) => (name, SKIPS.get(name.keyword())?),
            _ => return None,
        };
        (!self.expressions.symbols.is_constant_instead(name, &self.emitter.memory.module)).then_some(number)
    }

    #[inline]
    fn address(&mut self, at: Location, word: u16, cursor: &mut Cursor<'_, 's>) -> Result<u16> {
        let indirect = if cursor.eat(Kind::At).is_some() { isa::INDIRECT } else { 0 };
        if let Some(sign) = cursor.eat(Kind::Equal) {
            if indirect == 0 && word != isa::LDA {
                return Err(Diagnostic::error(sign.span, "this would overwrite or execute the literal itself")
                    .help("only LDA takes `=` alone; `@=` uses the literal as a pointer"));
            }
            let literal = Literal::read(cursor, self.expressions, self.emitter, self.diagnostics)?;
            self.pools.add(literal, at, self.emitter);
            return Ok(indirect);
        }
        let (value, span) = self.value(cursor)?;
        let mode = if cursor.eat(Kind::Comma).is_some() { Some(self.value(cursor)?) } else { None };
        let span = mode.map_or(span, |(_, last)| span.to(last));
        match (value, mode.map(|(mode, _)| mode)) {
            (Quantity::Known(number), None) => Ok(indirect | numeric_address(number, 0, span)?),
            (Quantity::Known(number), Some(Quantity::Known(mode))) if !self.traps_missing => {
                Ok(indirect | numeric_address(number, mode, span)?)
            }
            // A jump that counts words waits too, to be checked against the traps that it crosses.
            (value, mode) => {
                self.emitter.defer(at, span, SourceWork::Address { value, mode });
                Ok(indirect)
            }
        }
    }

    #[inline(always)]
    fn value(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(Quantity, Span)> {
        self.expressions.value(cursor, self.emitter, self.diagnostics)
    }
}

#[cold]
fn missing(operand: Operand, mnemonic: &Token, cursor: &Cursor) -> Diagnostic {
    let what = operand_name(operand);
    match cursor.peek() {
        Some(_) => cursor.expected(&format!("`,` and {what}")),
        None => Diagnostic::error(cursor.previous().span, format!("{} needs {what} here", quoted(mnemonic.text))),
    }
}
