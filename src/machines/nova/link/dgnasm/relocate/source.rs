//! The words of a source that have waited for a value.

use std::ops::RangeInclusive;

use super::auto_index::AutoIndex;
use super::relocations::{Relocation, Relocations};
use crate::machines::nova::asm::dgnasm::assembly::memory::Memory;
use crate::machines::nova::asm::dgnasm::assembly::task::{SourceWork, Task};
use crate::machines::nova::asm::dgnasm::faults::traps::Expansions;
use crate::machines::nova::asm::dgnasm::reach::{FAR_ADVICE, excess, numeric_address};
use crate::machines::nova::asm::dgnasm::value::{Prefix, Type, TypedDomain, TypedValue};
use crate::machines::nova::asm::fields::{MODE, REACH, ZERO_PAGE};
use crate::machines::nova::isa::memory_map::{Section, ZERO_PAGE_WORDS};
use crate::machines::nova::isa::{self, INDIRECT, INDIRECT_WORD, RELATIVE};
use crate::object::{Anchor, EarlyEvaluator, Location, Node, Quantity, Value};
use crate::source::{Diagnostic, Diagnostics, Result};

/// What it takes to do one task of a source.
pub struct SourceWord<'a, 's, 'd> {
    pub task: &'a Task,
    pub memory: &'a mut Memory<'s>,
    pub evaluator: &'a mut EarlyEvaluator<TypedValue>,
    pub relocations: &'a mut Relocations,
    pub expansions: &'a Expansions,
    pub auto_index: &'a AutoIndex<'a>,
    pub diagnostics: &'a mut Diagnostics<'d>,
}

impl SourceWord<'_, '_, '_> {
    #[inline]
    pub fn finish(mut self, work: SourceWork) -> Result<()> {
        let bits = match work {
            SourceWork::Words { prefix, value, count } => return self.words(prefix, value, count),
            SourceWork::Address { value, mode } => self.address(value, mode)?,
            SourceWork::Operand { slot, value } => slot.bits(self.number(slot.what, value)?, self.task.span)?,
        };
        self.memory.change(self.task.at, |word| word | bits);
        Ok(())
    }

    fn words(&mut self, prefix: Prefix, value: Quantity, count: u32) -> Result<()> {
        let task = self.task;
        let value = self.evaluate(value)?.after(prefix, &self.memory.module, task.span)?;
        let word = self.value_of(&value) as u16;
        let kind = self.relocations.kind_of(value.place, value.label());
        if prefix == Prefix::Indirect {
            self.auto_index.check(task, &value, word & !INDIRECT_WORD, self.memory, self.diagnostics);
        }
        for index in 0..count {
            let at = Location { offset: task.at.offset + index, ..task.at };
            self.memory.change(at, |_| word);
            if value.of_type != Type::Absolute {
                let is_byte_pointer = value.of_type == Type::BytePointer;
                self.relocations.add(Relocation { at, ..Relocation::of(task, kind, value.label(), is_byte_pointer) });
            }
        }
        Ok(())
    }

    /// The mode and the displacement of an instruction's address.
    #[inline]
    fn address(&mut self, value: Quantity, mode: Option<Quantity>) -> Result<u16> {
        let target = self.evaluate(value)?;
        let own_section = Section::of(self.task.at);
        match (target.of_type, mode, target.place.map(Section::of)) {
            (Type::Absolute, ..) => self.numeric_address(&target, mode),
            (Type::BytePointer, ..) => Err(self.refuse(&target, "cannot be an instruction's address")),
            (_, Some(_), _) => Err(self.refuse(&target, "takes no mode").help("only a number is a displacement")),
            (.., None | Some(Section::Zero)) => self.zero_page_address(&target),
            (.., Some(section)) if section == own_section => self.relative_address(&target),
            (.., Some(section)) => {
                let why = format!("is in {}, out of reach of an instruction in {}", section.name(), own_section.name());
                Err(self.refuse(&target, &why).help(FAR_ADVICE))
            }
        }
    }

    fn numeric_address(&mut self, displacement: &TypedValue, mode: Option<Quantity>) -> Result<u16> {
        let mode = match mode {
            Some(mode) => self.number(MODE.what, mode)?,
            None => 0,
        };
        let bits = numeric_address(displacement.number, mode, self.task.span)?;
        if bits & !0xff == RELATIVE {
            self.check_jump(displacement);
        }
        Ok(bits)
    }

    /// An undefined name is taken to be in page zero, since nothing else of another object can be reached.
    #[inline]
    fn zero_page_address(&mut self, target: &TypedValue) -> Result<u16> {
        if target.place.is_none()
            && let Some(name) = target.label()
        {
            self.relocations.expect_in_zero_page(name);
        }
        let kind = self.relocations.kind_of(target.place, target.label());
        self.relocations.add(Relocation::of(self.task, kind, target.label(), false));
        let address = self.value_of(target);
        if let Some(excess) = excess(address, &ZERO_PAGE) {
            if self.memory.length(Section::Zero) > ZERO_PAGE_WORDS {
                return Err(Diagnostic::already_reported());
            }
            return Err(self.out_of_reach(target, &excess, "address", address, ZERO_PAGE));
        }
        self.check_jump_from_here(target);
        if self.memory.word_at(self.task.at) & INDIRECT != 0 {
            self.auto_index.check(self.task, target, address as u16, self.memory, self.diagnostics);
        }
        Ok(u16::from(address as u8))
    }

    #[inline]
    fn relative_address(&mut self, target: &TypedValue) -> Result<u16> {
        let distance = self.value_of(target).wrapping_sub(self.memory.address_of(self.task.at).into());
        if let Some(excess) = excess(distance, &REACH) {
            return Err(self.out_of_reach(target, &excess, "distance", distance, REACH));
        }
        self.check_jump_from_here(target);
        Ok(RELATIVE | u16::from(distance as u8))
    }

    /// `.+N` counts words, as `N, 1` does.
    #[inline]
    fn check_jump_from_here(&mut self, target: &TypedValue) {
        if target.anchor == Some(Anchor::Here) && target.place == Some(self.task.at) {
            self.check_jump(target);
        }
    }

    /// The instruction's address counts from the instruction itself, by the number of `distance`.
    #[inline]
    fn check_jump(&mut self, distance: &TypedValue) {
        let Task { at, span, .. } = *self.task;
        if !distance.is_measured && isa::is_jump(self.memory.word_at(at)) {
            self.expansions.check_jump(at, distance.number as i16, span, self.diagnostics);
        }
    }

    #[inline]
    fn evaluate(&mut self, value: Quantity) -> Result<TypedValue> {
        let module = &self.memory.module;
        let nodes = match value {
            Quantity::Known(number) => return Ok(TypedValue::absolute(number)),
            Quantity::Later(expr) => module.exprs.nodes(expr),
        };
        // Most expressions are one label, which needs no walk.
        if let [Node::Symbol(label)] = *nodes
            && let Value::At(place) = module.symbols[label].value
        {
            return Ok(TypedValue::address(Anchor::Label(label), Some(place)));
        }
        let domain = &mut TypedDomain { module, undefined: |global, _| Ok(global) };
        self.evaluator.evaluate(module, nodes, self.task.span, domain)
    }

    /// The value of an operand that must be a number. `what` names it in the error.
    fn number(&mut self, what: &str, value: Quantity) -> Result<i64> {
        self.evaluate(value)?.as_absolute(what, &self.memory.module, self.task.span)
    }

    /// An undefined name counts as 0.
    #[inline]
    fn value_of(&self, value: &TypedValue) -> i64 {
        let address = value.place.map_or(0, |place| self.memory.address_of(place));
        value.number.wrapping_add(i64::from(address) * value.of_type as i64)
    }

    #[cold]
    fn refuse(&self, target: &TypedValue, why: &str) -> Diagnostic {
        Diagnostic::error(self.task.span, format!("{} {why}", target.describe(&self.memory.module)))
    }

    #[cold]
    fn out_of_reach(
        &self,
        target: &TypedValue,
        excess: &str,
        what: &str,
        value: i64,
        range: RangeInclusive<i64>,
    ) -> Diagnostic {
        let value = value as i16;
        let (low, high) = range.into_inner();
        let why = format!("is out of reach by {excess}: the {what} is {value}, and must be from {low} to {high}");
        self.refuse(target, &why).help(FAR_ADVICE)
    }
}
