//! An instruction's word.

use super::emitter::Emitter;
use super::expression::Expressions;
use super::faults::flow::{Emitted, Flow};
use super::faults::traps::{Expansion, Expansions};
use super::operand::OperandReader;
use super::pool::Pools;
use crate::machines::nova::isa::{self, InstructionSet, Mnemonic};
use crate::source::{Diagnostics, Result, Span};
use crate::syntax::{Token, span_of};

/// What it takes to read one instruction.
pub struct InstructionReader<'r, 'a, 's> {
    pub emitter: &'r mut Emitter<'a, 's>,
    pub expressions: &'r mut Expressions<'a, 's>,
    pub pools: &'r mut Pools,
    pub flow: &'r mut Flow,
    pub expansions: &'r mut Expansions,
    pub instruction_set: InstructionSet,
    pub diagnostics: &'r mut Diagnostics<'s>,
}

impl<'s> InstructionReader<'_, '_, 's> {
    /// An instruction with a fault keeps its size, so that the labels after it are right.
    #[inline]
    pub fn read(self, mnemonic: Mnemonic, statement: &[Token<'s>]) -> Result<()> {
        let Self { emitter, expressions, pools, flow, expansions, instruction_set, diagnostics } = self;
        let instruction = mnemonic.instruction();
        let span = span_of(statement);
        emitter.check_storable(span)?;
        let mut word = mnemonic.word;
        let mut operands = instruction.operands;
        if let Some(code) = instruction.trap_code.filter(|_| !instruction.is_native_to(instruction_set.cpu)) {
            word = isa::TRAP | u16::from(code) << isa::TRAP_NUMBER_SHIFT;
            operands = &isa::TRAP_ACCUMULATORS[..operands.len()];
            if !instruction_set.cpu.has_traps() {
                call_trap_handler(span, emitter, flow, expansions);
            }
        }

        let traps_missing = instruction_set.traps_missing;
        let mut reader =
            OperandReader { emitter, expressions, pools, diagnostics, traps_missing, has_late_skip: false };
        let outcome = reader.read(operands, word, statement);
        let has_late_skip = reader.has_late_skip;
        let bits = *outcome.as_ref().unwrap_or(&0);

        emitter.emit(word | bits);
        let start = emitter.statement_start().offset;
        let end = emitter.here().offset;
        emitter.note_instruction(span);
        let emitted = Emitted { start, end, mnemonic: mnemonic.with_operands(bits), has_late_skip, span };
        flow.add(emitter.section(), emitted, diagnostics);
        outcome.map(|_| ())
    }
}

/// Adds the words that go before a trap's own, on a CPU that has no traps.
#[cold]
fn call_trap_handler(span: Span, emitter: &mut Emitter, flow: &Flow, expansions: &mut Expansions) {
    let start = emitter.statement_start();
    let guard = if flow.follows_skip(start) { &isa::SKIP_OVER_TRAP[..] } else { &[] };
    for &word in guard.iter().chain(&isa::TRAP_BY_HAND) {
        emitter.emit(word);
    }
    expansions.add(emitter.section(), Expansion { start: start.offset, end: emitter.here().offset + 1, span });
}
