//! Between the instruction encoder and the object.

use super::context::{Context, Learnable};
use super::counters::{Counter, Counters};
use super::directive::Scope;
use super::lints::BracketedOperands;
use super::output::{Fields, Purpose, Symbols};
use crate::machines::z80::isa::{self, Brackets, Class, Emitter, Growth, Operand, Searches, Usage};
use crate::machines::z80::object::Slot;
use crate::object::Cycles;
use crate::source::{Diagnostic, Result, Span};
use crate::syntax::{Cursor, Kind, Token};

/// A field that holds an operand as it is written.
#[derive(Clone, Copy)]
pub struct WrittenField {
    pub slot: Slot,
    /// From the start of the instruction.
    pub offset: usize,
    /// Which of the instruction's tokens it holds.
    pub first_token: usize,
    pub token_count: usize,
}

pub struct Instructions {
    /// Those of the last instruction, if its line may be learnt.
    written: Vec<WrittenField>,
    searches: Searches,
    bracketed: BracketedOperands,
}

impl Instructions {
    pub fn new(searches: Searches) -> Self {
        Self { written: Vec::new(), searches, bracketed: BracketedOperands::default() }
    }

    /// `statement` is expanded, and has lost its label. Gives its cycles, if those are known.
    #[inline]
    pub fn assemble<'s>(
        &mut self,
        statement: &[Token<'s>],
        has_label: bool,
        fields: &mut Fields<'s>,
        counters: &mut Counters,
        cx: &mut Context<'_, 's>,
    ) -> Result<Option<Cycles>> {
        let mode = cx.mode();
        let span = statement[0].span;
        self.written.clear();
        let mut emitter = ObjectEmitter { instructions: self, fields, counters, cx, statement, span, end_label: b"" };
        isa::encode(mode, statement, has_label, &mut emitter)
    }

    /// That of the last instruction, if it has just one and its line may be learnt.
    pub fn only_field(&self) -> Option<WrittenField> {
        if let [only] = self.written[..] { Some(only) } else { None }
    }

    /// Call when the CPU changes too, since the same forms then have other encodings.
    pub fn take_searches(&mut self) -> Searches {
        std::mem::take(&mut self.searches)
    }

    /// Call at the end of the source.
    pub fn check_brackets(&self, symbols: &Symbols, cx: &mut Context) {
        self.bracketed.check(symbols, cx);
    }
}

/// Takes the pieces of one instruction.
struct ObjectEmitter<'r, 'a, 'c, 's> {
    instructions: &'r mut Instructions,
    fields: &'r mut Fields<'s>,
    counters: &'r mut Counters<'c>,
    cx: &'r mut Context<'a, 's>,
    statement: &'r [Token<'s>],
    /// Of the mnemonic.
    span: Span,
    /// The label after a synthetic instruction that jumps within itself.
    end_label: &'s [u8],
}

impl<'s> Emitter<'s> for ObjectEmitter<'_, '_, '_, 's> {
    const REFUSER_OF_SYNTHETICS: &'static str = "`-no-synth`";

    fn searches(&mut self) -> &mut Searches {
        &mut self.instructions.searches
    }

    #[inline(always)]
    fn bytes(&mut self, bytes: &[u8]) {
        self.fields.sections().emit(bytes);
    }

    #[inline]
    fn field(&mut self, class: Class, operand: Operand<'_, 's>) -> Result<()> {
        let Self { instructions, fields, cx, .. } = self;
        let slot = |usage| Slot { class, usage };
        match operand {
            Operand::Written(tokens, usage)
                if cx.learnable() != Learnable::Not
                    && let Some(first_token) = self.statement.element_offset(&tokens[0]) =>
            {
                let offset = fields.sections().statement_bytes().len();
                instructions.written.push(WrittenField {
                    slot: slot(usage),
                    offset,
                    first_token,
                    token_count: tokens.len(),
                });
            }
            _ => cx.forbid_learning(),
        }
        match operand {
            Operand::Written(tokens, usage) => fields.add(slot(usage), tokens, cx),
            Operand::NextDisplacement(tokens) => fields.add_template(slot(Usage::Value), "1+({)", &[tokens], cx),
            Operand::NextAddress(tokens) => fields.add_template(slot(Usage::Memory), "({)+1", &[tokens], cx),
            Operand::Routine(name) => {
                let name = Token::name(name.as_bytes(), self.span);
                fields.symbols().declare(&name, Scope::Extern, cx)?;
                fields.add_template(slot(Usage::Target), "{", &[&[name]], cx)
            }
            Operand::End { back } => {
                let label = Token::name(self.end_label, self.span);
                let back = Token::new(Kind::Number, b"", self.span, back.into());
                fields.add_template(slot(Usage::Target), "{-{", &[&[label], &[back]], cx)
            }
        }
    }

    #[inline]
    fn constant(&mut self, tokens: &[Token<'s>]) -> Result<i64> {
        if let &[Token { kind: Kind::Number, value: value @ 0..=0xff, .. }] = tokens {
            return Ok(value);
        }
        self.cx.forbid_learning();
        let mut cursor = Cursor::over(tokens);
        let value = self.fields.values().known(&mut cursor, Purpose::Value, self.cx)?;
        cursor.finish()?;
        Ok(value)
    }

    fn label_end(&mut self, size: usize) {
        let name = format!("__autolabel_{:04}", self.counters.step(Counter::AutomaticLabel));
        self.end_label = self.cx.sources.keep(name.into_bytes());
        self.fields.symbols().add_own_label(self.end_label, self.span, size as u32, self.cx);
    }

    fn grow(&mut self, size: u8, growth: Growth) {
        self.cx.forbid_learning();
        self.fields.note_growth(size, growth, self.span);
    }

    fn bracketed(&mut self, tokens: &[Token<'s>], brackets: Brackets) {
        self.cx.forbid_learning();
        self.instructions.bracketed.note(tokens, brackets, self.fields.values(), self.cx);
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.cx.report(diagnostic);
    }

    fn wants_hints(&self) -> bool {
        self.cx.diagnostics().wants_hints()
    }
}
