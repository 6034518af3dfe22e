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
use crate::object::{ByteOrder, Content, Cycles, Expr, Field, Fixup, FragmentId, Quantity, Shape};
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
        let [b, mut a] = self.read_operands(instruction, statement, operands)?;
        if let Some(entries) = self.entries {
            let recorder = Recorder { entries, symbols: &mut self.expressions.symbols, emitter: self.emitter };
            recorder.add_instruction(&statement[0], operands, [b, a]);
        }
        let span = span_of(statement);
        self.check(Decoded { opcode: instruction.opcode, b: Some(b.code), a: a.code }, operands, span);

        let form = self.shorten(instruction.opcode, b.code, &mut a);
        let fragment = self.emitter.start_statement(form, Shape::Fixed, span);
        self.emit(fragment, instruction, b, a, span);
        if let (Form::Relaxable(literal), Some((_, literal_span))) = (form, a.word) {
            self.emit_short_form(instruction, b, (literal, literal_span), span);
        }
        Ok(())
    }

    /// Gives b and a. One that the source leaves out is the register A, whose code is 0.
    #[inline(always)]
    fn read_operands(
        &mut self,
        instruction: Instruction,
        statement: &[Token<'s>],
        operands: &[Token<'s>],
    ) -> Result<[Operand; 2]> {
        let mut reader = OperandReader {
            emitter: self.emitter,
            expressions: self.expressions,
            is_relaxed: self.options.is_relaxed,
            diagnostics: self.diagnostics,
        };
        let mut list = split_operands(operands);
        Ok(match (instruction.operands, list.next(), list.next(), list.next()) {
            (Operands::Both, Some(b @ [_, ..]), Some(a @ [_, ..]), None) => {
                [reader.read(b, Position::B)?, reader.read(a, Position::A)?]
            }
            (Operands::Target, Some(a @ [_, ..]), None, _) => [Operand::plain(Code::PC), reader.read(a, Position::A)?],
            (Operands::OnlyA | Operands::OptionalA, Some(a @ [_, ..]), None, _) => {
                [Operand::plain(Code::A), reader.read(a, Position::Only)?]
            }
            (Operands::OptionalA, None, ..) => [Operand::plain(Code::A); 2],
            _ => return Err(wrong_operands(instruction, statement, operands)),
        })
    }

    /// Reports an instruction that assembles, but does not do what it says.
    #[inline]
    fn check(&mut self, instruction: Decoded, operands: &[Token<'s>], span: Span) {
        self.expressions.symbols.warn_of_masked_names(operands, self.diagnostics);
        // This quick test spares most instructions the full one.
        let may_write_literal =
            instruction.b == Some(Code::LITERAL) || matches!(instruction.opcode, Opcode::Special(_));
        if may_write_literal && instruction.discards_result() {
            self.diagnostics.push(discarded_write(operands));
        }
        self.skipping.note_instruction(span, instruction.opcode.is_test(), self.diagnostics);
    }

    /// Makes `a` a short literal, if it is known to be one. If that depends on a later value, the form is relaxable.
    #[inline]
    fn shorten(&mut self, opcode: Opcode, b: Code, a: &mut Operand) -> Form {
        let (Code::LITERAL, Some((literal, _))) = (a.code, a.word) else { return Form::Instruction };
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

    #[inline]
    fn emit_short_form(
        &mut self,
        instruction: Instruction,
        b: Operand,
        (expr, literal_span): (Expr, Span),
        span: Span,
    ) {
        let short = self.emitter.start_short_form(span);
        self.emitter.module.fixups.push(Fixup { at: short.into(), expr, field: &SHORT_LITERAL, span: literal_span });
        self.emit(short, instruction, b, Operand::plain(Code::FIRST_SHORT_LITERAL), span);
    }

    #[inline(always)]
    fn emit(&mut self, fragment: FragmentId, instruction: Instruction, b: Operand, a: Operand, span: Span) {
        self.emitter.module.emit(fragment, &instruction.opcode.first_word(b.code, a.code).to_be_bytes());
        if let Some(word) = a.word {
            self.emitter.store(fragment, word, self.diagnostics);
        }
        if let Some(word) = b.word {
            self.emitter.store(fragment, word, self.diagnostics);
        }
        let taken = u16::from(instruction.cycles) + u16::from(a.word.is_some()) + u16::from(b.word.is_some());
        let cycles = Cycles { taken, not_taken: taken + u16::from(instruction.opcode.is_test()) };
        self.emitter.module.note_statement(span, fragment.into(), Content::Code(Some(cycles)));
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
