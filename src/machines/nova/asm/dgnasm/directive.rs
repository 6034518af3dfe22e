//! Data, and the directives that are the Nova's own. The macro layer has the rest.

use super::assembly::task::SourceWork;
use super::emitter::Emitter;
use super::expression::{Expressions, Word};
use super::faults::flow::Flow;
use super::grammar::GRAMMAR;
use super::keywords::Directive;
use super::lexer::{is_string, string_bytes};
use super::pool::Pools;
use super::unknown;
use super::value::Prefix;
use crate::machines::nova::checks;
use crate::machines::nova::isa::memory_map::Section;
use crate::object::Quantity;
use crate::source::{Diagnostic, Diagnostics, Result, Span, counted};
use crate::syntax::{Cursor, Kind, MacroNames, Token, read_assertion, span_of};

/// What it takes to read one directive, or one statement of data.
pub struct DirectiveReader<'r, 'a, 's> {
    pub emitter: &'r mut Emitter<'a, 's>,
    pub expressions: &'r mut Expressions<'a, 's>,
    pub pools: &'r mut Pools,
    pub flow: &'r mut Flow,
    pub diagnostics: &'r mut Diagnostics<'s>,
}

impl<'s> DirectiveReader<'_, '_, 's> {
    pub fn read(mut self, directive: Directive, statement: &[Token<'s>]) -> Result<()> {
        let span = span_of(statement);
        let cursor = &mut Cursor::after(&statement[0], &statement[1..]);
        let outcome = match directive {
            Directive::Section(section) => {
                self.emitter.enter(section);
                return cursor.finish();
            }
            Directive::Global => self.globals(cursor),
            Directive::Entry => self.entry(cursor),
            Directive::WideString => match cursor.eat(Kind::String).or_else(|| cursor.eat(Kind::Character)) {
                Some(string) => self.wide_string(string),
                None => Err(cursor.expected("a string")),
            },
            Directive::Words => self.word_list(cursor),
            Directive::Fill => self.fill(cursor),
            Directive::Locate => self.locate(cursor),
            Directive::Pool => {
                self.pools.place(Some(span), self.emitter, self.flow, self.diagnostics);
                return cursor.finish();
            }
            Directive::Assert => return self.assertion(*cursor),
            Directive::Shared(_) => unreachable!("the macro layer takes its own directives"),
        };
        // The words before an error stay, so that the labels after them are right.
        self.emitter.note_data(span);
        outcome?;
        cursor.finish()
    }

    /// Reads a statement that is only a string or a word, or in bss a size.
    #[inline]
    pub fn read_bare_value(mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let cursor = &mut Cursor::over(statement);
        let outcome = match statement {
            [string] if is_string(string) => return self.packed_string(string),
            [word, ..] if word.kind == Kind::Hash => return Err(unknown::statement(word, macros, self.diagnostics)),
            [word, next, ..] if word.kind == Kind::Name && (GRAMMAR.binary)(next.kind).is_none() => {
                return Err(unknown::statement(word, macros, self.diagnostics));
            }
            _ if self.emitter.section() == Section::Bss => self.reserve(cursor),
            _ => self.words(1, cursor),
        };
        self.emitter.note_data(span_of(statement));
        outcome?;
        cursor.finish()
    }

    /// Reads a word, and adds `count` copies of it.
    #[inline]
    fn words(&mut self, count: u64, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let Word { prefix, value, span } = self.expressions.word(cursor, self.emitter, self.diagnostics)?;
        self.emitter.check_storable(span)?;
        if prefix == Prefix::None
            && let Quantity::Known(number) = value
        {
            self.emitter.fill(count, number as u16);
        } else {
            let at = self.emitter.here();
            let count = self.emitter.fill(count, 0);
            self.emitter.defer(at, span, SourceWork::Words { prefix, value, count });
        }
        Ok(())
    }

    fn word_list(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        loop {
            match cursor.eat(Kind::String) {
                Some(string) => self.wide_string(string)?,
                None => self.words(1, cursor)?,
            }
            if cursor.eat(Kind::Comma).is_none() || self.emitter.is_hopeless() {
                return Ok(());
            }
        }
    }

    /// Two bytes go in each word.
    fn packed_string(&mut self, string: &Token<'s>) -> Result<()> {
        let mut bytes = string_bytes(string);
        while let Some(left) = bytes.next() {
            self.emitter.check_storable(string.span)?;
            self.emitter.emit(u16::from_be_bytes([left, bytes.next().unwrap_or(0)]));
        }
        self.emitter.note_data(string.span);
        Ok(())
    }

    /// Each byte takes a word.
    fn wide_string(&mut self, string: &Token<'s>) -> Result<()> {
        for byte in string_bytes(string) {
            self.emitter.check_storable(string.span)?;
            self.emitter.emit(byte.into());
        }
        Ok(())
    }

    fn reserve(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        if let Some(Kind::At | Kind::Less | Kind::Greater) = cursor.peek_kind() {
            return self.emitter.check_storable(span_of(cursor.rest()));
        }
        let (size, span) = self.number_now("a size in bss", cursor)?;
        self.emitter.fill(not_negative((size as i16).into(), span)?, 0);
        Ok(())
    }

    fn fill(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let (count, span) = self.number_now("a count", cursor)?;
        let count = not_negative(count, span)?;
        if cursor.eat(Kind::Comma).is_some() {
            return self.words(count, cursor);
        }
        self.emitter.fill(count, 0);
        Ok(())
    }

    /// `.loc` pads its section with zeros up to an offset.
    fn locate(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let (offset, span) = self.number_now("the offset of `.loc`", cursor)?;
        let offset = u64::from(offset as u16);
        let length = u64::from(self.emitter.here().offset);
        if offset < length {
            let section = self.emitter.section().name();
            let length = counted(length, "word");
            let message = format!("`.loc` cannot go back to {offset}: the {section} segment already has {length}");
            self.diagnostics.push(Diagnostic::named(&checks::BACKWARD_LOC, span, message).help(
                "to have these words at that offset, put them before the others; to go on from here, delete the `.loc`",
            ));
        }
        self.emitter.note_loc();
        self.emitter.fill(offset.saturating_sub(length), 0);
        Ok(())
    }

    fn globals(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        loop {
            let name = cursor.expect(Kind::Name, "a label")?;
            self.expressions.symbols.make_global(name, &mut self.emitter.memory.module)?;
            if cursor.eat(Kind::Comma).is_none() {
                return Ok(());
            }
        }
    }

    fn entry(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let name = cursor.expect(Kind::Name, "a label")?;
        let label = self.expressions.symbols.mention(name, &mut self.emitter.memory.module)?;
        self.emitter.name_entry(label, name.span);
        Ok(())
    }

    fn assertion(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        let assertion =
            read_assertion(operands, |cursor| self.expressions.expr(cursor, self.emitter, self.diagnostics))?;
        self.emitter.memory.module.assertions.push(assertion);
        Ok(())
    }

    /// Reads a number that is needed at once. `what` names it in the error.
    fn number_now(&mut self, what: &str, cursor: &mut Cursor<'_, 's>) -> Result<(i64, Span)> {
        let (value, span) = self.expressions.value_now(cursor, self.emitter, self.diagnostics)?;
        Ok((value.as_absolute(what, &self.emitter.memory.module, span)?, span))
    }
}

fn not_negative(count: i64, span: Span) -> Result<u64> {
    count
        .try_into()
        .map_err(|_| Diagnostic::error(span, format!("a number of words cannot be negative, and this is {count}")))
}
