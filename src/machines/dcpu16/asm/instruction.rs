//! An instruction's words.

use super::emitter::Emitter;
use super::entries::Recorder;
use super::expression::Expressions;
use super::faults::instructions::discarded_write;
use super::faults::skips::Skipping;
use super::grammar::split_operands;
use super::operand::{Operand, OperandReader, Position};
use super::options::Options;
use super::outline::Form;
use super::outline::entry::Entry;
use crate::machines::dcpu16::isa::{self, Code, Decoded, HALTING_STEP, Instruction, Opcode, Operands};
use crate::object::{ByteOrder, Content, Cycles, Field, Fixup, FragmentId, Module, Quantity, Shape};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{Kind, Token, span_of};

/// The low five bits of operand a. 0xffff wraps to the code of -1.
const SHORT_LITERAL: Field = Field { shift: 10, bits: 5, addend: 1, ..Field::plain(2, ByteOrder::HighFirst) };

/// What it takes to read one instruction.
pub struct InstructionReader<'a, 's> {
    pub emitter: &'a mut Emitter<'s>,
    pub expressions: &'a mut Expressions<'s>,
    pub skipping: &'a mut Skipping,
    /// Reading sets this if a literal is added to PC or taken from it, other than in `sub pc, 1`.
    pub has_relative_jump: &'a mut bool,
    /// Present only for a report.
    pub entries: &'a mut Option<Vec<Entry>>,
    pub options: &'a Options<'s>,
    pub diagnostics: &'a mut Diagnostics<'s>,
}

impl<'s> InstructionReader<'_, 's> {
    #[inline]
    pub fn read(mut self, instruction: Instruction, statement: &[Token<'s>], operands: &[Token<'s>]) -> Result<()> {
        let mut pair = [Operand::plain(Code::A); 2];
        self.read_operands(instruction, statement, operands, &mut pair)?;
        if let Some(entries) = self.entries {
            let recorder = Recorder { entries, symbols: &mut self.expressions.symbols, emitter: self.emitter };
            recorder.add_instruction(&statement[0], operands, &pair);
        }
        let span = span_of(statement);
        let [b, a] = &mut pair;
        self.check(instruction.opcode, [b.code, a.code], operands, span);

        let form = self.shorten(instruction.opcode, b.code, a);
        let fragment = self.emitter.start_statement(form, Shape::Fixed, span);
        emit(instruction, &pair, fragment, span, self.emitter, self.diagnostics);
        if let Form::Relaxable(_) = form {
            emit_short_form(instruction, &pair, span, self.emitter, self.diagnostics);
        }
        Ok(())
    }

    /// Fills in b and a. One that the source leaves out stays the register A, whose code is 0.
    #[inline]
    fn read_operands(
        &mut self,
        instruction: Instruction,
        statement: &[Token<'s>],
        operands: &[Token<'s>],
        [b, a]: &mut [Operand; 2],
    ) -> Result<()> {
        let mut reader = OperandReader {
            emitter: self.emitter,
            expressions: self.expressions,
            options: self.options,
            diagnostics: self.diagnostics,
        };
        let mut list = split_operands(operands);
        match (instruction.operands, list.next(), list.next(), list.next()) {
            (Operands::Both, Some(first @ [_, ..]), Some(second @ [_, ..]), None) => {
                reader.read(first, Position::B, b)?;
                reader.read(second, Position::A, a)
            }
            (Operands::Target, Some(only @ [_, ..]), None, _) => {
                b.code = Code::PC;
                reader.read(only, Position::A, a)
            }
            (Operands::OnlyA | Operands::OptionalA, Some(only @ [_, ..]), None, _) => {
                reader.read(only, Position::Only, a)
            }
            (Operands::OptionalA, None, ..) => Ok(()),
            _ => Err(wrong_operands(instruction, statement, operands)),
        }
    }

    /// Reports an instruction that assembles, but does not do what it says.
    #[inline]
    fn check(&mut self, opcode: Opcode, [b, a]: [Code; 2], operands: &[Token<'s>], span: Span) {
        self.expressions.symbols.warn_of_masked_names(operands, self.diagnostics);
        // This quick test spares most instructions the full one.
        if b == Code::LITERAL || matches!(opcode, Opcode::Special(_)) {
            warn_of_discarded_result(Decoded { opcode, b: Some(b), a }, operands, self.diagnostics);
        }
        self.skipping.note_instruction(span, opcode.is_test(), self.diagnostics);
    }

    /// Makes `a` a short literal, if it is known to be one. If that depends on a later value, the form is relaxable.
    #[inline]
    fn shorten(&mut self, opcode: Opcode, b: Code, a: &mut Operand) -> Form {
        let Operand { code: Code::LITERAL, word: Some((literal, _)) } = *a else { return Form::Instruction };
        let is_relative_jump = b == Code::PC && matches!(opcode, isa::ADD | isa::SUB);
        if is_relative_jump && !matches!((opcode, literal), (isa::SUB, Quantity::Known(HALTING_STEP))) {
            *self.has_relative_jump = true;
        }
        if self.options.has_short_literals || (is_relative_jump && may_halt(opcode, literal)) {
            match literal {
                Quantity::Known(number) => *a = Code::short_literal(number).map_or(*a, Operand::plain),
                Quantity::Later(expr) => return Form::Relaxable(expr),
            }
        }
        Form::Instruction
    }
}

#[inline(always)]
fn emit(
    instruction: Instruction,
    [b, a]: &[Operand; 2],
    fragment: FragmentId,
    span: Span,
    emitter: &mut Emitter,
    diagnostics: &mut Diagnostics,
) {
    emitter.module.emit(fragment, &instruction.opcode.first_word(b.code, a.code).to_be_bytes());
    if let Some(word) = a.word {
        emitter.store(fragment, word, diagnostics);
    }
    if let Some(word) = b.word {
        emitter.store(fragment, word, diagnostics);
    }
    if emitter.module.notes.is_some() {
        note_cycles(instruction, fragment, span, &mut emitter.module);
    }
}

/// Adds the second fragment of a relaxable instruction, with the literal in its first word.
#[inline(never)]
fn emit_short_form(
    instruction: Instruction,
    [b, a]: &[Operand; 2],
    span: Span,
    emitter: &mut Emitter,
    diagnostics: &mut Diagnostics,
) {
    let Some((Quantity::Later(expr), literal_span)) = a.word else {
        unreachable!("a relaxable literal is one that waits")
    };
    let short = emitter.start_short_form(span);
    emitter.module.fixups.push(Fixup { at: short.into(), expr, field: &SHORT_LITERAL, span: literal_span });
    emit(instruction, &[*b, Operand::plain(Code::FIRST_SHORT_LITERAL)], short, span, emitter, diagnostics);
}

/// For debug information, with which each instruction has a fragment of its own.
#[inline(never)]
fn note_cycles(instruction: Instruction, fragment: FragmentId, span: Span, module: &mut Module) {
    let extra_words = module.end_of(fragment).offset as u16 - 1;
    let taken = u16::from(instruction.cycles) + extra_words;
    let cycles = Cycles { taken, not_taken: taken + u16::from(instruction.opcode.is_test()) };
    module.note_statement(span, fragment.into(), Content::Code(Some(cycles)));
}

#[inline(never)]
fn warn_of_discarded_result(instruction: Decoded, operands: &[Token], diagnostics: &mut Diagnostics) {
    if instruction.discards_result() {
        diagnostics.push(discarded_write(operands));
    }
}

/// Whether a relative jump is `sub pc, 1`, or may turn out to be.
fn may_halt(opcode: Opcode, step: Quantity) -> bool {
    opcode == isa::SUB && matches!(step, Quantity::Known(HALTING_STEP) | Quantity::Later(_))
}

#[cold]
fn wrong_operands(instruction: Instruction, statement: &[Token], operands: &[Token]) -> Diagnostic {
    let span = span_of(statement);
    if operands.iter().map(|token| token.kind.nesting()).sum::<isize>() != 0 {
        return Diagnostic::error(span, "the brackets of this statement do not pair up");
    }
    if let Some(invalid) = operands.iter().find(|token| matches!(token.kind, Kind::Invalid(_))) {
        return invalid.unexpected("an operand");
    }
    if split_operands(operands).any(<[Token]>::is_empty) {
        return Diagnostic::error(span, "an operand is missing beside a comma");
    }
    let wanted = match instruction.operands {
        Operands::Both => "two operands",
        Operands::OnlyA | Operands::Target => "one operand",
        Operands::OptionalA => "at most one operand",
    };
    let given = split_operands(operands).count();
    Diagnostic::error(span, format!("{} takes {wanted}, not {given}", quoted(statement[0].text)))
}
