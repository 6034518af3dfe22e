//! An instruction's words.

use super::assembler::Assembler;
use super::faults::instructions::{discarded_write, register_as_name};
use super::isa::{self, Code, Decoded, HALTING_STEP, Instruction, Opcode, Operands};
use super::operand::{Operand, Position, Word, split_operands};
use super::outline::Form;
use crate::object::{ByteOrder, Content, Cycles, Expr, Field, Fixup, FragmentId, Shape};
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{Kind, Token, span_of};

/// The low five bits of operand a. 0xffff wraps to the code of -1.
const SHORT_LITERAL: Field = Field { shift: 10, bits: 5, addend: 1, ..Field::plain(2, ByteOrder::HighFirst) };

impl<'s> Assembler<'s> {
    #[inline]
    pub fn instruction(
        &mut self,
        instruction: Instruction,
        statement: &[Token<'s>],
        operands: &[Token<'s>],
    ) -> Result<()> {
        let mut list = split_operands(operands);
        let (b, mut a) = match (instruction.operands, list.next(), list.next(), list.next()) {
            (Operands::Both, Some(b @ [_, ..]), Some(a @ [_, ..]), None) => {
                (self.operand(b, Position::B)?, self.operand(a, Position::A)?)
            }
            (Operands::Target, Some(a @ [_, ..]), None, _) => (Operand::plain(Code::PC), self.operand(a, Position::A)?),
            (Operands::OnlyA | Operands::OptionalA, Some(a @ [_, ..]), None, _) => {
                (Operand::plain(Code::A), self.operand(a, Position::Only)?)
            }
            (Operands::OptionalA, None, ..) => (Operand::plain(Code::A), Operand::plain(Code::A)),
            _ => return Err(wrong_operands(instruction, statement, operands)),
        };
        if self.settings.report.is_some() {
            self.report_instruction(&statement[0], operands, [b, a]);
        }

        let span = span_of(statement);
        let opcode = instruction.opcode;
        if !self.namesakes.masked.is_empty() {
            self.warn_of_masked_names(operands);
        }
        if b.code == Code::LITERAL || matches!(opcode, Opcode::Special(_)) {
            self.warn_of_discarded_result(Decoded { opcode, b: Some(b.code), a: a.code }, operands);
        }
        self.skipping.instruction(span, opcode.is_test(), &mut self.diagnostics);

        let mut form = Form::Instruction;
        if let (Code::LITERAL, Some((word, _))) = (a.code, a.word) {
            let is_relative_jump = b.code == Code::PC && matches!(opcode, isa::ADD | isa::SUB);
            if self.settings.has_short_literals || (is_relative_jump && may_halt(opcode, word)) {
                match word {
                    Word::Known(value) => a = Code::short_literal(value).map_or(a, Operand::plain),
                    Word::Later(expr) => form = Form::Relaxable(expr),
                }
            }
            if is_relative_jump && !matches!((opcode, word), (isa::SUB, Word::Known(HALTING_STEP))) {
                self.outline.has_relative_jump = true;
            }
        }
        let fragment = self.start_statement(form, Shape::Fixed, span);
        self.emit_instruction(fragment, instruction, b, a, span);
        if let Form::Relaxable(expr) = form {
            self.emit_short_form(instruction, b, (expr, a.word.map_or(span, |(_, span)| span)), span);
        }
        Ok(())
    }

    #[inline(never)]
    fn warn_of_discarded_result(&mut self, instruction: Decoded, operands: &[Token<'s>]) {
        if instruction.discards_result() {
            self.diagnostics.push(discarded_write(operands));
        }
    }

    #[cold]
    fn warn_of_masked_names(&mut self, operands: &[Token<'s>]) {
        for name in operands.iter().filter(|token| token.kind == Kind::Name) {
            if let Some(definition) = self.namesakes.masked.remove(&self.outline.names.key(name)) {
                self.diagnostics.push(register_as_name(name, definition));
            }
        }
    }

    #[inline(never)]
    fn report_instruction(&mut self, mnemonic: &Token<'s>, operands: &[Token<'s>], both: [Operand; 2]) {
        let given = &both[2 - split_operands(operands).count()..];
        let shown = split_operands(operands).zip(given).map(|(tokens, it)| self.show_operand(tokens, it)).collect();
        self.add_entry(mnemonic, shown);
    }

    #[inline(never)]
    fn emit_short_form(&mut self, instruction: Instruction, b: Operand, literal: (Expr, Span), span: Span) {
        let short = self.start_fragment(Shape::Fixed, span);
        self.module.fixups.push(Fixup { at: short.into(), expr: literal.0, field: &SHORT_LITERAL, span: literal.1 });
        self.emit_instruction(short, instruction, b, Operand::plain(Code::FIRST_SHORT_LITERAL), span);
    }

    #[inline(always)]
    fn emit_instruction(&mut self, fragment: FragmentId, instruction: Instruction, b: Operand, a: Operand, span: Span) {
        self.module.emit(fragment, &instruction.opcode.first_word(b.code, a.code).to_be_bytes());
        if let Some(word) = a.word {
            self.emit(fragment, word);
        }
        if let Some(word) = b.word {
            self.emit(fragment, word);
        }
        let taken = u16::from(instruction.cycles) + u16::from(a.word.is_some()) + u16::from(b.word.is_some());
        let cycles = Cycles { taken, not_taken: taken + u16::from(instruction.opcode.is_test()) };
        self.module.note_statement(span, fragment.into(), Content::Code(Some(cycles)));
    }
}

/// Whether a relative jump is `sub pc, 1`, or may turn out to be.
fn may_halt(opcode: Opcode, step: Word) -> bool {
    opcode == isa::SUB && matches!(step, Word::Known(HALTING_STEP) | Word::Later(_))
}

#[cold]
fn wrong_operands(instruction: Instruction, statement: &[Token], operands: &[Token]) -> Diagnostic {
    let span = span_of(statement);
    if operands.iter().map(|token| token.kind.nesting()).sum::<isize>() != 0 {
        return Diagnostic::error(span, "the brackets of this statement do not pair up");
    } else if let Some(invalid) = operands.iter().find(|token| matches!(token.kind, Kind::Invalid(_))) {
        return invalid.unexpected("an operand");
    } else if split_operands(operands).any(<[Token]>::is_empty) {
        return Diagnostic::error(span, "an operand is missing beside a comma");
    }
    let wanted = match instruction.operands {
        Operands::Both => "two operands",
        Operands::OnlyA | Operands::Target => "one operand",
        Operands::OptionalA => "at most one operand",
    };
    Diagnostic::error(
        span,
        format!("{} takes {wanted}, not {}", quoted(statement[0].text), split_operands(operands).count()),
    )
}
