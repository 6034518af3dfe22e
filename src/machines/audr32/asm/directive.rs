//! The directives that are Audr32's own. The macro layer has the rest.

use std::ops::RangeInclusive;

use super::emitter::{Emitter, Section};
use super::expression::Expressions;
use super::faults::ranges::Room;
use super::keywords::{self, Directive};
use super::lexer::{escape, string_bytes};
use super::symbols::EarlyValue;
use crate::machines::audr32::checks;
use crate::machines::audr32::isa::DWORD;
use crate::object::{Content, Field, Quantity};
use crate::source::{Diagnostic, Diagnostics, Includes, Result, Span, quoted};
use crate::syntax::lexing::double_quoted;
use crate::syntax::{Cursor, Kind, Token, read_assertion, span_of};

const LARGEST_GAP: i64 = 1 << 30;

/// What it takes to read one directive.
pub struct DirectiveReader<'a, 's> {
    pub emitter: &'a mut Emitter<'s>,
    pub expressions: &'a mut Expressions<'s>,
    pub includes: &'a mut Includes<'s>,
    /// The base that an `mf` header states, if there is one.
    pub header_base: Option<u32>,
    pub diagnostics: &'a mut Diagnostics<'s>,
}

impl<'s> DirectiveReader<'_, 's> {
    pub fn read(mut self, directive: Directive, statement: &[Token<'s>]) -> Result<()> {
        let span = span_of(statement);
        let cursor = &mut Cursor::after(&statement[0], &statement[1..]);
        match directive {
            Directive::Section(section) => self.emitter.enter(section, span),
            Directive::Data(field) => self.data(field, span, cursor)?,
            Directive::Ascii { ends_with_zero } => self.ascii(ends_with_zero, span, cursor)?,
            // All inputs make one module, so every name is global already.
            Directive::Global => keywords::check_name(cursor.expect(Kind::Name, "a name")?)?,
            Directive::Space => self.space(span, cursor)?,
            Directive::Align => self.align(span, cursor)?,
            Directive::Define => self.define(cursor)?,
            Directive::Origin => self.origin(span, cursor)?,
            Directive::Assert => return self.assertion(*cursor),
            Directive::IncludeBinary => return self.include_binary(span, *cursor),
            Directive::Shared(_) => unreachable!("the macro layer takes its own directives"),
        }
        match cursor.peek() {
            Some(extra) => Err(extra.unexpected(&format!("the end of this {}", quoted(statement[0].text)))),
            None => Ok(()),
        }
    }

    /// `.byte`, `.word` and `.dword`. In a string, each byte fills a whole field.
    fn data(&mut self, field: &'static Field, span: Span, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let start = self.emitter.here();
        let sources = self.diagnostics.sources();
        loop {
            if let Some(string) = cursor.eat(Kind::String) {
                self.emitter.check_room(string.text.len() * field.size, string.span)?;
                for byte in string_bytes(string) {
                    self.emitter.emit(&u32::from(byte).to_be_bytes()[DWORD.size - field.size..]);
                }
            } else {
                let value = self.value(cursor)?;
                self.diagnostics.report(self.emitter.store(field, value, sources));
            }
            if cursor.eat(Kind::Comma).is_none() {
                break;
            }
        }
        self.emitter.module.note_statement(span, start, Content::Data);
        Ok(())
    }

    fn ascii(&mut self, ends_with_zero: bool, span: Span, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let start = self.emitter.here();
        let string = cursor.expect(Kind::String, "a string")?;
        self.emitter.check_room(string.text.len(), span)?;
        for byte in string_bytes(string) {
            self.emitter.emit(&[byte]);
        }
        if ends_with_zero {
            self.emitter.emit(&[0]);
        }
        self.emitter.module.note_statement(span, start, Content::Data);
        Ok(())
    }

    fn space(&mut self, span: Span, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let count = self.number_in("the count", 0..=LARGEST_GAP, cursor)?;
        self.gap(count, span, cursor)
    }

    fn align(&mut self, span: Span, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let multiple = self.number_in("the alignment", 1..=LARGEST_GAP, cursor)?;
        let address = self.emitter.address_of(self.emitter.here());
        self.gap((-address).rem_euclid(multiple), span, cursor)
    }

    /// Adds `count` copies of the byte after a comma, or of zero.
    fn gap(&mut self, count: i64, span: Span, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let byte = if cursor.eat(Kind::Comma).is_some() { self.value(cursor)? } else { (Quantity::Known(0), span) };
        self.emitter.fill(count as u32, byte, span, self.diagnostics.sources())
    }

    fn define(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let name = cursor.expect(Kind::Name, "a name")?;
        keywords::check_name(name)?;
        // The name is defined even if its value has an error, so that its uses draw no more messages.
        let value = self.value_now(cursor).map(|(value, _)| value);
        let defined = self.expressions.symbols.define_number(name, value.as_ref().ok(), &mut self.emitter.module);
        value.and(defined)
    }

    fn origin(&mut self, span: Span, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let (value, value_span) = self.value_now(cursor)?;
        self.expressions.check_range(Room::Dword, (Quantity::Known(value.number), value_span), self.diagnostics);
        let origin = value.number as u32;
        self.emitter.set_origin(origin, span);
        if let Some(base) = self.header_base.filter(|&base| base != origin) {
            let message = format!("after this `#org`, labels do not match the header's base, {base:#x}");
            let help =
                format!("to load the file at {origin:#x}, give that to `--origin` or `-b`; else drop the `#org`");
            self.diagnostics.push(Diagnostic::named(&checks::ORG_IN_MF, span, message).help(help));
        }
        Ok(())
    }

    fn assertion(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        let module = &mut self.emitter.module;
        let assertion = read_assertion(operands, |cursor| self.expressions.expr(cursor, module, self.diagnostics))?;
        module.assertions.push(assertion);
        Ok(())
    }

    fn include_binary(&mut self, span: Span, operand: Cursor<'_, 's>) -> Result<()> {
        let path = double_quoted(operand, escape)?;
        if self.emitter.section() == Section::Text {
            return Err(Diagnostic::error(span, "`#incbin` is in the code section").help("put `.data` before it"));
        }
        let file = self.includes.find(&path, span)?;
        let bytes = self.diagnostics.sources().bytes(file);
        self.emitter.check_room(bytes.len(), span)?;
        let start = self.emitter.here();
        self.emitter.emit(bytes);
        self.emitter.module.note_statement(span, start, Content::Data);
        Ok(())
    }

    #[inline]
    fn value(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(Quantity, Span)> {
        self.expressions.value(cursor, &mut self.emitter.module, self.diagnostics)
    }

    fn value_now(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(EarlyValue, Span)> {
        self.expressions.value_now(cursor, self.emitter, self.diagnostics)
    }

    /// Reads a number that is needed at once. `what` names it in the error.
    fn number_in(&mut self, what: &str, range: RangeInclusive<i64>, cursor: &mut Cursor<'_, 's>) -> Result<i64> {
        let (EarlyValue { number, .. }, span) = self.value_now(cursor)?;
        if !range.contains(&number) {
            let message = format!("{what} must be from {} to {}, and this is {number}", range.start(), range.end());
            return Err(Diagnostic::error(span, message));
        }
        Ok(number)
    }
}
