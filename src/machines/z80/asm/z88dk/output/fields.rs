//! The fields that hold operands. A value that is known is stored at once, and any other becomes a record.
//!
//! This is the top layer of the output, and holds all the others.

use foldhash::HashSet;

use super::counted_jumps::CountedJumps;
use super::sections::Sections;
use super::symbols::Symbols;
use super::values::Values;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::lexer::Lexer;
use crate::machines::z80::isa::{Class, Growth, Mode, Usage};
use crate::machines::z80::object::{Object, Record, Slot, Target, WrittenOperand};
use crate::object::{Address, Expr, ModuleId};
use crate::source::limits::Limit;
use crate::source::{Result, Span};
use crate::syntax::{Cursor, Kind, Token, span_of};

const RECORDS: Limit = Limit { max: 4_000_000, unit: "operands that wait for later names or the linker" };
const STORED_TEXT: Limit = Limit { max: 64 << 20, unit: "bytes of expressions that wait for the linker" };

pub struct Fields<'s> {
    values: Values<'s>,
    counted_jumps: CountedJumps,
    /// The records of relative jumps under `PHASE`.
    phased_jumps: HashSet<usize>,
}

impl<'s> Fields<'s> {
    pub fn new(values: Values<'s>, mode: Mode) -> Self {
        Self { values, counted_jumps: CountedJumps::new(mode), phased_jumps: HashSet::default() }
    }

    pub fn values(&mut self) -> &mut Values<'s> {
        &mut self.values
    }

    pub fn symbols(&mut self) -> &mut Symbols<'s> {
        self.values.symbols_mut()
    }

    pub fn sections(&mut self) -> &mut Sections<'s> {
        self.values.sections_mut()
    }

    pub fn into_object(self) -> Object<'s> {
        self.values.into_object()
    }

    /// Adds a field that holds the expression at the cursor.
    #[inline(always)]
    pub fn read(&mut self, class: Class, cursor: &mut Cursor<'_, 's>, cx: &mut Context<'_, 's>) -> Result<()> {
        self.read_slot(Slot { class, usage: Usage::Value }, cursor, cx)
    }

    /// Adds a field whose expression is all of `tokens`, at least one.
    #[inline(always)]
    pub fn add(&mut self, slot: Slot, tokens: &[Token<'s>], cx: &mut Context<'_, 's>) -> Result<()> {
        let mut cursor = Cursor::over(tokens);
        self.read_slot(slot, &mut cursor, cx)?;
        match cursor.peek() {
            Some(extra) => Err(extra.unexpected("an operator or the end of the operand")),
            None => Ok(()),
        }
    }

    /// Adds a field whose expression is `template`, with each `{` replaced by the next of `parts`.
    pub fn add_template(
        &mut self,
        slot: Slot,
        template: &'static str,
        parts: &[&[Token<'s>]],
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        let mut outline = Vec::new();
        Lexer::tokens_of(template.as_bytes(), span_of(parts[0]), &mut outline);
        let mut tokens = Vec::new();
        let mut parts = parts.iter();
        for token in outline {
            match token.kind {
                Kind::OpenBrace => tokens.extend_from_slice(parts.next().expect("each `{` has its part")),
                _ => tokens.push(token),
            }
        }
        self.add(slot, &tokens, cx)
    }

    #[inline(always)]
    fn read_slot(&mut self, slot: Slot, cursor: &mut Cursor<'_, 's>, cx: &mut Context<'_, 's>) -> Result<()> {
        let class = slot.class;
        let mut after = *cursor;
        let is_negative = after.eat(Kind::Plus).is_none() && after.eat(Kind::Minus).is_some();
        // A number that fits needs no parser.
        if let Some(&Token { kind: Kind::Number, value, .. }) = after.eat_lone_term()
            && let (Class::U8, 0..=0xff, false) | (Class::U16, 0..=0xffff, false) | (Class::S8, 0..=0x7f, _) =
                (class, value, is_negative)
            && slot.usage != Usage::Signed
        {
            let bytes = (if is_negative { -value } else { value } as u32).to_le_bytes();
            self.sections().emit_first(bytes, class.size());
            *cursor = after;
            return Ok(());
        }
        self.read_expression(slot, cursor, cx)
    }

    fn read_expression(&mut self, slot: Slot, cursor: &mut Cursor<'_, 's>, cx: &mut Context<'_, 's>) -> Result<()> {
        let tokens = self.values.parse(cursor, cx)?;
        let evaluation = self.values.evaluate();
        let field = slot.class.field();
        let mut bytes = [0; 4];
        let is_counted_jump = slot.usage == Usage::Target
            && self.counted_jumps.may_move()
            && self.counted_jumps.note_target(tokens, self.values.sections());
        let is_constant = evaluation.unknown.is_none() && evaluation.is_in_section && !evaluation.has_address;
        if is_constant && !field.is_relative && !is_counted_jump {
            let value = evaluation.value_at(tokens)?;
            if let Err(miss) = field.store(value, Address(0), &mut bytes) {
                cx.report(miss.diagnose_at(span_of(tokens), cx.sources));
            }
            if !slot.takes(value) {
                self.judge_last_value(slot, value, tokens, cx);
            }
        } else {
            let expr = self.values.store_nodes();
            self.add_record(Target::Field(slot.class), expr, tokens, cx)?.usage = slot.usage;
        }
        self.sections().emit_first(bytes, field.size);
        Ok(())
    }

    /// For the last expression, which is `tokens`, when `slot` does not take its value.
    #[cold]
    pub fn judge_last_value(&self, slot: Slot, value: i64, tokens: &[Token], cx: &mut Context) {
        let nodes = self.values.nodes();
        let symbols = self.values.symbols();
        let operand = WrittenOperand {
            modules: symbols.object().module.alone(),
            module: ModuleId::new(0),
            nodes,
            has_complement: tokens.iter().any(|token| token.kind == Kind::Tilde),
            has_phased_label: symbols.has_phased_label(nodes),
            is_compiled: cx.is_in_c_source(),
            span: span_of(tokens),
        };
        cx.report_all(slot.judge(value, &operand, cx.sources));
    }

    /// Leaves the last expression, which is `tokens`, for later. A field's bytes come next.
    #[inline(always)]
    pub fn add_record(
        &mut self,
        target: Target,
        expr: Expr,
        tokens: &[Token<'s>],
        cx: &Context,
    ) -> Result<&mut Record> {
        let span = span_of(tokens);
        let text = self.values.store_text(tokens);
        STORED_TEXT.check(self.values.size_of_texts() as u64, span)?;
        let sections = self.values.sections_mut();
        let section = sections.current();
        let patch = sections.offset();
        let start = sections.statement_start();
        let phased = sections.phased_address(start);
        let details = &mut sections.object_mut().details;
        RECORDS.check(details.records.len() as u64, span)?;
        let record = Record {
            target,
            section,
            statement: phased.map_or(start, |address| address as u32),
            patch,
            size: if let Target::Field(class) = target { patch - start + class.size() as u32 } else { 0 },
            expr,
            text,
            line: cx.line(),
            span,
            usage: Usage::Value,
            follows_c_line: cx.is_in_c_source(),
        };
        if phased.is_some() && matches!(target, Target::Field(class) if class.field().is_relative) {
            self.phased_jumps.insert(details.records.len());
        }
        Ok(details.records.push_mut(record))
    }

    /// Whether the record with this index is a relative jump under `PHASE`.
    pub fn is_phased_jump(&self, index: usize) -> bool {
        self.phased_jumps.contains(&index)
    }

    /// The current statement will have `size` bytes, and is longer than it looks.
    pub fn note_growth(&mut self, size: u8, growth: Growth, span: Span) {
        let sections = self.values.sections();
        self.counted_jumps.note_growth(sections.current(), sections.statement_start(), size, growth, span);
    }

    /// The next `size` bytes are padding, whose length depends on its own offset.
    pub fn note_padding(&mut self, size: u32, span: Span) {
        let sections = self.values.sections();
        self.counted_jumps.note_padding(sections.current(), sections.offset(), size, span);
    }

    /// Call at the end of the source.
    pub fn move_counted_jumps(&mut self, records: &mut [Record], cx: &mut Context) {
        self.counted_jumps.move_all(records, &mut self.values, cx);
    }
}
