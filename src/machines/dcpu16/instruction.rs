//! An instruction's words.

use super::assembler::Assembler;
use super::isa::{self, Code, Instruction, Operands};
use super::operand::{Operand, Position, Word, split_operands};
use super::outline::Form;
use crate::object::{ByteOrder, Content, Cycles, Expr, Field, Fixup, FragmentId, Shape};
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{Kind, Token, span_of};

/// The low five bits of operand a. 0xffff wraps to the code of -1.
const SHORT_LITERAL: Field = Field { shift: 10, bits: 5, addend: 1, ..Field::plain(2, ByteOrder::HighFirst) };

impl<'s> Assembler<'_, 's> {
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

        let (span, mut form) = (span_of(statement), Form::Instruction);
        if let (Code::LITERAL, Some((word, _))) = (a.code, a.word) {
            match word {
                Word::Known(value) if self.settings.has_short_literals => {
                    a = Code::short_literal(value).map_or(a, Operand::plain)
                }
                Word::Later(expr) if self.settings.has_short_literals => form = Form::Relaxable(expr),
                _ if b.code == Code::PC && [isa::ADD, isa::SUB].contains(&instruction.opcode) => {
                    let distance = self.expr_of(word);
                    self.outline.relative_jumps.push((distance, span));
                }
                _ => {}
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
