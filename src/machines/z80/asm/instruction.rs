//! Between the instruction encoder and the object.

use super::Assembler;
use super::counters::Counter;
use super::offsets::Purpose;
use super::symbols::Scope;
use crate::machines::z80::isa::{self, Brackets, Class, Emitter, Growth, Operand, Searches, Usage};
use crate::machines::z80::lexer::Lexer;
use crate::machines::z80::range::Slot;
use crate::object::Content;
use crate::source::{Diagnostic, Result, Span};
use crate::syntax::{Cursor, Kind, Token, span_of};

struct Sink<'r, 'a, 's> {
    assembler: &'r mut Assembler<'a, 's>,
    span: Span,
    end_label: &'s [u8],
}

impl<'s> Assembler<'_, 's> {
    #[inline]
    pub fn instruction(&mut self, statement: &[Token<'s>], has_label: bool) -> Result<Content> {
        let (mode, span) = (self.mode, statement[0].span);
        let cycles = isa::encode(mode, statement, has_label, &mut Sink { assembler: self, span, end_label: b"" })
            .map_err(|error| self.explain_instruction(error, statement))?;
        if self.spellings.is_watching() {
            self.note_spelling(statement);
        }
        let section = &self.object.module.sections[self.sections.current];
        self.known_lines.learn(statement, &section.bytes[self.sections.statement_start as usize..]);
        Ok(Content::Code(cycles))
    }

    /// A field whose expression is `template`, with each `{` replaced by the next of `parts`.
    pub fn field_from_template(&mut self, slot: Slot, template: &'static str, parts: &[&[Token<'s>]]) -> Result<()> {
        let (mut outline, mut tokens, mut parts_left) = (Vec::new(), Vec::new(), parts.iter());
        Lexer::tokens_of(template.as_bytes(), span_of(parts[0]), &mut outline);
        for token in outline {
            match token.kind {
                Kind::OpenBrace => tokens.extend(parts_left.next().copied().into_iter().flatten()),
                _ => tokens.push(token),
            }
        }
        self.field_of(slot, &tokens)
    }
}

impl<'s> Emitter<'s> for Sink<'_, '_, 's> {
    #[inline(always)]
    fn searches(&mut self) -> &mut Searches {
        &mut self.assembler.searches
    }

    #[inline(always)]
    fn bytes(&mut self, bytes: &[u8]) {
        self.assembler.emit(bytes);
    }

    #[inline]
    fn field(&mut self, class: Class, operand: Operand<'_, 's>) -> Result<()> {
        let assembler = &mut *self.assembler;
        let slot = |usage| Slot { class, usage };
        match operand {
            Operand::Written(tokens, usage) => assembler.field_of(slot(usage), tokens),
            Operand::NextDisplacement(tokens) => assembler.field_from_template(slot(Usage::Value), "1+({)", &[tokens]),
            Operand::NextAddress(tokens) => assembler.field_from_template(slot(Usage::Memory), "({)+1", &[tokens]),
            Operand::Routine(name) => {
                let name = Token::name(name.as_bytes(), self.span);
                assembler.declare(&name, Scope::Extern)?;
                assembler.field_of(slot(Usage::Target), &[name])
            }
            Operand::End { back } => {
                let label = Token::name(self.end_label, self.span);
                let back = Token::new(Kind::Number, b"", self.span, back.into());
                assembler.field_from_template(slot(Usage::Target), "{-{", &[&[label], &[back]])
            }
        }
    }

    fn constant(&mut self, tokens: &[Token<'s>]) -> Result<i64> {
        if let &[Token { kind: Kind::Number, value: value @ 0..=0xff, .. }] = tokens {
            return Ok(value);
        }
        let mut cursor = Cursor::over(tokens);
        let value = self.assembler.known_value(&mut cursor, Purpose::Value)?;
        cursor.finish().map(|()| value)
    }

    fn label_end(&mut self, size: usize) {
        let name = format!("__autolabel_{:04}", self.assembler.counters.step(Counter::AutomaticLabel));
        self.end_label = self.assembler.add_own_label(name, self.span, size as u32);
    }

    fn grow(&mut self, size: u8, growth: Growth) {
        let assembler = &mut *self.assembler;
        assembler.known_lines.spoil();
        assembler.hops.note_growth(
            assembler.sections.current,
            assembler.sections.statement_start,
            size,
            growth,
            self.span,
        );
    }

    fn bracketed(&mut self, tokens: &[Token<'s>], brackets: Brackets) {
        self.assembler.note_brackets(tokens, brackets);
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.assembler.report(diagnostic);
    }

    fn wants_hints(&self) -> bool {
        self.assembler.diagnostics.wants_hints()
    }
}
