//! Operands, and the word of an instruction.

use std::ops::RangeInclusive;

use super::assembler::Assembler;
use super::assembly::{Assembly, Work};
use super::flow::Step;
use super::isa::{self, Cpu, DEVICES, Mnemonic, Operand, SKIPS};
use super::memory::{Segment, check_storable};
use super::traps::Expansion;
use crate::object::{Content, Location, Quantity};
use crate::source::{Diagnostic, Result, Span, counted, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of, split_at_commas};

pub const REACH: RangeInclusive<i64> = -128..=127;
pub const ZERO_PAGE: RangeInclusive<i64> = 0..=255;
pub const FAR_ADVICE: &str = "go through a pointer word with `@`, or through a literal: `@=ADDRESS`";

/// Some bits of an instruction that hold a number.
pub struct Slot {
    pub what: &'static str,
    shift: u8,
    range: RangeInclusive<u16>,
}

const fn accumulator(shift: u8) -> Slot {
    Slot { what: "an accumulator", shift, range: 0..=3 }
}

static ACCUMULATORS: [Slot; 3] = [accumulator(isa::AC_SHIFT), accumulator(13), accumulator(6)];
pub const MODE: Slot = Slot { what: "a mode", shift: isa::MODE_SHIFT, range: 0..=3 };
const DEVICE: Slot = Slot { what: "a device", shift: 0, range: 0..=63 };
const SKIP: Slot = Slot { what: "a skip", shift: 0, range: 0..=7 };
/// Without a skip such an instruction would do nothing, and later CPUs took its word for `TRAP`.
const SKIP_OF_NO_LOAD: Slot = Slot { what: "the skip of an instruction with `#`", shift: 0, range: 1..=7 };
const TRAP_NUMBER: Slot = Slot { what: "a trap number", shift: isa::TRAP_NUMBER_SHIFT, range: 0..=127 };

impl Slot {
    #[inline]
    pub fn bits(&self, number: i64, span: Span) -> Result<u16> {
        if self.range.contains(&(number as u16)) {
            return Ok((number as u16) << self.shift);
        }
        let (what, low, high) = (self.what, self.range.start(), self.range.end());
        Err(Diagnostic::error(span, format!("{what} must be from {low} to {high}, and this is {number}")))
    }
}

/// How many words a displacement misses its range by, if it does. It counts as signed 16 bits.
#[inline]
pub fn excess(displacement: i64, range: &RangeInclusive<i64>) -> Option<String> {
    let displacement = i64::from(displacement as i16);
    let excess = displacement.abs_diff(displacement.clamp(*range.start(), *range.end()));
    (excess > 0).then(|| counted(excess, "word"))
}

/// The bits of a displacement that is a number.
#[inline]
pub fn numeric_address(number: i64, mode: i64, span: Span) -> Result<u16> {
    let mode = MODE.bits(mode, span)?;
    let (range, what) = if mode == 0 { (ZERO_PAGE, "an address in page zero") } else { (REACH, "a displacement") };
    let Some(excess) = excess(number, &range) else { return Ok(mode | u16::from(number as u8)) };
    let (number, low, high) = (number as i16, range.start(), range.end());
    Err(Diagnostic::error(span, format!("{number} is out of reach by {excess}: {what} is from {low} to {high}"))
        .help(FAR_ADVICE))
}

impl<'s> Assembler<'_, 's> {
    /// An instruction with a fault keeps its size, so that the labels after it are right.
    #[inline]
    pub fn instruction(&mut self, mnemonic: Mnemonic, statement: &[Token<'s>]) -> Result<()> {
        let (instruction, span) = (mnemonic.instruction(), span_of(statement));
        check_storable(self.segment, span)?;
        let (mut word, mut operands) = (mnemonic.word, instruction.operands);
        let cpu = self.settings.chosen_cpu().unwrap_or(Cpu::Nova4);
        if let Some(code) = instruction.trap_code.filter(|_| !instruction.is_native_to(cpu)) {
            word = isa::TRAP | u16::from(code) << isa::TRAP_NUMBER_SHIFT;
            operands = &isa::TRAP_ACCUMULATORS[..operands.len()];
            if !cpu.has_traps() {
                self.call_trap_handler(span);
            }
        }
        let mut has_late_skip = false;
        let outcome = self.operands(operands, word, statement, &mut has_late_skip);
        let bits = *outcome.as_ref().unwrap_or(&0);
        let Assembly { memory, flow, located, diagnostics, .. } = self.assembly;
        memory.emit(self.segment, word | bits);
        let end = memory.length(self.segment);
        memory.claim(self.start, span, Some(Content::Code(None)));
        let step = Step { start: self.start.offset, end, mnemonic: mnemonic.with_operands(bits), has_late_skip, span };
        flow.add(self.segment, step, diagnostics);
        if self.segment == Segment::Zero {
            located.add_instruction(self.start.offset);
        }
        outcome.map(|_| ())
    }

    /// The words before that of a trap, on a CPU that has none.
    #[cold]
    fn call_trap_handler(&mut self, span: Span) {
        let Assembly { memory, flow, expansions, .. } = self.assembly;
        let guard = if flow.follows_skip(self.start) { &isa::SKIP_OVER_TRAP[..] } else { &[] };
        guard.iter().chain(&isa::TRAP_BY_HAND).for_each(|&word| memory.emit(self.segment, word));
        let end = memory.length(self.segment) + 1;
        expansions.add(self.segment, Expansion { start: self.start.offset, end, span });
    }

    /// The bits that are known now.
    #[inline]
    fn operands(
        &mut self,
        mut operands: &[Operand],
        word: u16,
        statement: &[Token<'s>],
        has_late_skip: &mut bool,
    ) -> Result<u16> {
        let (at, cursor) =
            (self.assembly.memory.end_of(self.segment), &mut Cursor::after(&statement[0], &statement[1..]));
        if operands.first() == Some(&Operand::OptionalAccumulator) && split_at_commas(cursor.rest()).count() < 2 {
            operands = &operands[1..];
        }
        let mut bits = 0;
        for (index, &operand) in operands.iter().enumerate() {
            if operand == Operand::Skip && cursor.is_at_end() && word & isa::NO_LOAD == 0 {
                break;
            } else if (index > 0 && cursor.eat(Kind::Comma).is_none()) || cursor.is_at_end() {
                return Err(missing(operand, &statement[0], cursor));
            }
            let (slot, keyword) = match (operand, cursor.rest()) {
                (Operand::Address, _) => {
                    bits |= self.address(at, word, cursor)?;
                    continue;
                }
                (Operand::Accumulator(shift), _) => {
                    (ACCUMULATORS.iter().find(|slot| slot.shift == shift).expect("every shift is listed"), None)
                }
                (Operand::OptionalAccumulator, _) => (&ACCUMULATORS[0], None),
                (Operand::TrapNumber, _) => (&TRAP_NUMBER, None),
                (Operand::Device, rest) => (&DEVICE, DEVICES.get(rest[0].keyword())),
                (Operand::Skip, rest) => {
                    (if word & isa::NO_LOAD == 0 { &SKIP } else { &SKIP_OF_NO_LOAD }, SKIPS.get(rest[0].keyword()))
                }
            };
            bits |= match (keyword, cursor.rest()) {
                (Some(number), [name]) if !self.is_constant_instead(name) => return Ok(bits | u16::from(number)),
                _ => self.operand(at, slot, cursor)?.unwrap_or_else(|| {
                    *has_late_skip = operand == Operand::Skip;
                    0
                }),
            };
        }
        cursor.finish().map(|()| bits)
    }

    /// Nothing if its bits have to wait.
    #[inline]
    fn operand(&mut self, at: Location, slot: &'static Slot, cursor: &mut Cursor<'_, 's>) -> Result<Option<u16>> {
        match self.value(cursor)? {
            (Quantity::Known(number), span) => slot.bits(number, span).map(Some),
            (value, span) => {
                self.defer(at, span, Work::Operand { slot, value });
                Ok(None)
            }
        }
    }

    #[inline]
    fn address(&mut self, at: Location, word: u16, cursor: &mut Cursor<'_, 's>) -> Result<u16> {
        let indirect = if cursor.eat(Kind::At).is_some() { isa::INDIRECT } else { 0 };
        if let Some(sign) = cursor.eat(Kind::Equal) {
            if indirect == 0 && word != isa::LDA {
                return Err(Diagnostic::error(sign.span, "this would overwrite or execute the literal itself")
                    .help("only LDA takes `=` alone; `@=` uses the literal as a pointer"));
            }
            return self.literal(at, cursor).map(|()| indirect);
        }
        let (value, span) = self.value(cursor)?;
        let mode = if cursor.eat(Kind::Comma).is_some() { Some(self.value(cursor)?) } else { None };
        let span = mode.map_or(span, |(_, last)| span.to(last));
        match (value, mode.map(|(mode, _)| mode)) {
            (Quantity::Known(number), None) => Ok(indirect | numeric_address(number, 0, span)?),
            (Quantity::Known(number), Some(Quantity::Known(mode))) if !self.settings.flags.trap_missing => {
                Ok(indirect | numeric_address(number, mode, span)?)
            }
            // A jump that counts words waits too, to be checked against the traps that it crosses.
            (value, mode) => {
                self.defer(at, span, Work::Address { value, mode });
                Ok(indirect)
            }
        }
    }
}

#[cold]
fn missing(operand: Operand, mnemonic: &Token, cursor: &Cursor) -> Diagnostic {
    let what = match operand {
        Operand::Accumulator(_) | Operand::OptionalAccumulator => "an accumulator",
        Operand::Address => "an address",
        Operand::Device => DEVICE.what,
        Operand::Skip => SKIP.what,
        Operand::TrapNumber => TRAP_NUMBER.what,
    };
    match cursor.peek() {
        Some(_) => cursor.expected(&format!("`,` and {what}")),
        None => Diagnostic::error(cursor.previous().span, format!("{} needs {what} here", quoted(mnemonic.text))),
    }
}
