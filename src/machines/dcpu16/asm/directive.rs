//! The directives that are the DCPU-16's own. The macro layer has the rest.

use std::ops::RangeInclusive;

use tiny_sort::stable::sort_by_key;

use super::community;
use super::emitter::Emitter;
use super::entries::{Item, Recorder};
use super::expression::Expressions;
use super::faults::skips::Skipping;
use super::faults::{self, foreign};
use super::grammar::split_operands;
use super::keywords::{DataFormat, Directive};
use super::options::Options;
use super::outline::entry::Entry;
use super::outline::{AssertionPlace, DATA, Form, Outline, TEXT};
use super::strings::{Escapes, starts_with_packed_text, string_bytes};
use crate::object::{BinaryOp, Content, Expr, FragmentId, Node, Origin, Quantity, Shape};
use crate::source::{Diagnostic, Diagnostics, Result};
use crate::syntax::{Cursor, Kind, Token, read_assertion, span_of};

/// What the directives so far have said of the module.
#[derive(Default)]
pub struct DirectiveState {
    /// A directive above is one that compilers write. They count alignment in bytes.
    is_from_compiler: bool,
    has_origin: bool,
    assertion_places: Vec<AssertionPlace>,
}

impl DirectiveState {
    pub fn finish(self, outline: &mut Outline) {
        outline.has_origin = self.has_origin;
        outline.assertion_places = self.assertion_places;
    }
}

/// What it takes to read one directive.
pub struct DirectiveReader<'a, 's> {
    pub emitter: &'a mut Emitter<'s>,
    pub expressions: &'a mut Expressions<'s>,
    pub skipping: &'a mut Skipping,
    pub state: &'a mut DirectiveState,
    /// Reading a data statement sets this.
    pub follows_data: &'a mut bool,
    /// Present only for a report.
    pub entries: &'a mut Option<Vec<Entry>>,
    pub options: &'a Options<'s>,
    pub diagnostics: &'a mut Diagnostics<'s>,
}

impl<'s> DirectiveReader<'_, 's> {
    pub fn read(mut self, directive: Directive, statement: &[Token<'s>], operands: Cursor<'_, 's>) -> Result<()> {
        if matches!(directive, Directive::Global | Directive::Section(_) | Directive::NamedSection) {
            self.state.is_from_compiler = true;
        }
        match directive {
            Directive::Data(format) => {
                *self.follows_data = true;
                self.data(format, statement, operands)?;
            }
            Directive::Fill => self.fill(statement, &count_and_value(&statement[0], operands)?)?,
            Directive::Common { hides } => self.common(hides, statement, &list_of(operands, 2..=3)?)?,
            Directive::Origin => self.origin(statement, list_of(operands, 1..=1)?[0])?,
            Directive::Align => self.align(statement, &list_of(operands, 1..=2)?)?,
            Directive::Assert => self.assertion(operands)?,
            Directive::Hidden => {
                for tokens in list_of(operands, 1..=usize::MAX)? {
                    self.hide(lone_name(tokens)?);
                }
            }
            Directive::Keep => {
                for tokens in list_of(operands, 1..=usize::MAX)? {
                    self.expressions.symbols.keep(lone_name(tokens)?, &mut self.emitter.module);
                    self.emitter.count_part();
                }
            }
            Directive::Section(name) => self.emitter.start_section(name),
            Directive::Bss => self.emitter.start_section(DATA),
            Directive::NamedSection => self.emitter.start_section(section_named(operands)),
            Directive::Global | Directive::Ignored => {}
        }
        Ok(())
    }

    /// Stores the bytes of a file, two to a word.
    pub fn packed_file(self, statement: &[Token<'s>], bytes: &[u8]) {
        if !bytes.is_empty() {
            self.skipping.note_data();
        }
        let span = span_of(statement);
        let fragment = self.emitter.start_statement(Form::Data, Shape::Fixed, span);
        self.emitter.store_packed(fragment, bytes);
        self.emitter.module.note_statement(span, fragment.into(), Content::Data);
    }

    fn data(&mut self, format: DataFormat, statement: &[Token<'s>], operands: Cursor<'_, 's>) -> Result<()> {
        let dialect = self.options.dialect;
        let items = match operands.rest() {
            [] if !community::may_be_empty(&statement[0]) => return Err(operands.expected("an item")),
            [] if !dialect.is_community() => {
                let hint = dialect.community_hint("accepts this, and takes more items from the lines below");
                return Err(operands.expected("an item").maybe_help(hint));
            }
            // The directives with C's escapes may have a comma after their last item.
            all @ [.., _, comma] if comma.kind == Kind::Comma && format.escapes == Escapes::C => &all[..all.len() - 1],
            all => all,
        };
        // `$` names the statement, which must then stand alone. When its item is read, it is too late to say so.
        if items.iter().any(|token| token.kind == Kind::Dollar) {
            self.emitter.end_run();
        }
        let span = span_of(statement);
        let form = if format.ends_with_zero { Form::TerminatedData } else { Form::Data };
        let fragment = self.emitter.start_statement(form, Shape::Fixed, span);
        if !items.is_empty() {
            self.skipping.note_data();
        }
        let mut shown = Vec::new();
        let mut has_expression = false;
        for item in split_operands(items) {
            let value = match item {
                [] => return Err(Diagnostic::error(span, "an item is missing beside a comma")),
                [string] if string.kind == Kind::String => {
                    self.string(fragment, format, &statement[0], string);
                    None
                }
                [_, string] if dialect.is_community() && starts_with_packed_text(item) => {
                    self.emitter.store_packed(fragment, &Vec::from_iter(string_bytes(string, Escapes::C)));
                    None
                }
                _ => {
                    let value = self.item_value(item)?;
                    has_expression |= value.is_some() && item.len() > 1;
                    let value = value.unwrap_or(Quantity::Known(0));
                    self.emitter.store(fragment, (value, span_of(item)), self.diagnostics);
                    Some(value)
                }
            };
            if self.entries.is_some() {
                shown.push((item, value));
            }
        }
        if has_expression {
            faults::data::check_signs(items, self.diagnostics);
        }
        if format.ends_with_zero {
            self.emitter.module.emit(fragment, &[0, 0]);
        }
        self.record(&statement[0], &shown);
        self.emitter.module.note_statement(span, fragment.into(), Content::Data);
        Ok(())
    }

    /// Reports a faulty item and gives nothing, so that the next is read. But what follows a `//` is no item.
    #[inline]
    fn item_value(&mut self, item: &[Token<'s>]) -> Result<Option<Quantity>> {
        match self.value(item) {
            Err(error) if foreign::slash_comment(item).is_some() => Err(error),
            Err(error) => {
                self.diagnostics.push(community::explain_packed_text(error, item, self.options.dialect));
                Ok(None)
            }
            Ok(value) => Ok(Some(value)),
        }
    }

    /// Each byte takes a word.
    fn string(&mut self, fragment: FragmentId, format: DataFormat, directive: &Token, string: &Token) {
        if format.escapes == Escapes::Plain {
            faults::data::check_plain_string(directive, string, format.ends_with_zero, self.diagnostics);
        }
        for byte in string_bytes(string, format.escapes) {
            self.emitter.module.emit(fragment, &[0, byte]);
        }
    }

    /// `list` is the name, the count, and perhaps an alignment, which is not read.
    fn common(&mut self, hides: bool, statement: &[Token<'s>], list: &[&[Token<'s>]]) -> Result<()> {
        let name = lone_name(list[0])?;
        if hides {
            self.hide(name);
        }
        let at = self.emitter.name_here();
        self.diagnostics.report(self.expressions.symbols.define_label(name, at, &mut self.emitter.module));
        self.fill(statement, &list[1..2])
    }

    fn hide(&mut self, name: &Token<'s>) {
        self.expressions.symbols.hide(name);
        self.emitter.count_part();
    }

    fn origin(&mut self, statement: &[Token<'s>], address: &[Token<'s>]) -> Result<()> {
        let value = self.value(address)?;
        self.record(&statement[0], &[(address, Some(value))]);
        let address = self.emitter.expr_of(value);
        let origin = Origin { address, loads_in_place: self.options.is_raw, has_load_label: false };
        self.emitter.start_statement(Form::Origin, Shape::Origin(origin), span_of(statement));
        self.state.has_origin = true;
        Ok(())
    }

    fn assertion(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        let assertion =
            read_assertion(operands, |cursor| self.expressions.condition(cursor, self.emitter, self.diagnostics))?;
        self.emitter.module.assertions.push(assertion);
        self.emitter.count_part();
        self.state.assertion_places.push(AssertionPlace { after: self.emitter.last_statement_in_section() });
        Ok(())
    }

    /// `list` is the count, and perhaps the value.
    fn fill(&mut self, statement: &[Token<'s>], list: &[&[Token<'s>]]) -> Result<()> {
        let values = self.values(list)?;
        let count = self.emitter.expr_of(values[0]);
        self.emit_fill(statement, list, &values, count);
        Ok(())
    }

    /// `list` is the alignment, and perhaps the value to pad with.
    fn align(&mut self, statement: &[Token<'s>], list: &[&[Token<'s>]]) -> Result<()> {
        use {BinaryOp::*, Node::*};
        let values = self.values(list)?;
        // To a compiler 2 is two bytes, and every word is aligned to that.
        let one_word = if self.state.is_from_compiler { 2 } else { 1 };
        let alignment = match values[0] {
            Quantity::Known(negative @ ..0) => {
                let message = format!("an alignment cannot be negative, and this is {negative}");
                return Err(Diagnostic::error(span_of(list[0]), message));
            }
            Quantity::Known(alignment) if alignment <= one_word => return Ok(()),
            Quantity::Known(alignment) => vec![Number(alignment)],
            Quantity::Later(expr) => {
                // `(N && N != one_word) * (N - 1) + 1` is N, or 1 where N does nothing.
                let n = self.emitter.module.exprs.nodes(expr);
                let pads = [n, n, &[Number(one_word), Binary(NotEqual), Binary(And)]].concat();
                [&pads, n, &[Number(1), Binary(Subtract), Binary(Multiply), Number(1), Binary(Add)]].concat()
            }
        };
        // The count is `(N - $ % N) % N`.
        let n = alignment.as_slice();
        let here = Here(self.emitter.name_here());
        let count = [n, &[here], n, &[Binary(Remainder), Binary(Subtract)], n, &[Binary(Remainder)]].concat();
        let count = self.expressions.add(&count, &mut self.emitter.module);
        self.emit_fill(statement, list, &values, count);
        Ok(())
    }

    /// `values` are those of `list`, of which the second is the one to fill with.
    fn emit_fill(&mut self, statement: &[Token<'s>], list: &[&[Token<'s>]], values: &[Quantity], count: Expr) {
        // A report shows the operands in the order in which they are written.
        let mut shown: Vec<Item> = list.iter().copied().zip(values.iter().copied().map(Some)).collect();
        sort_by_key(&mut shown, |(tokens, _)| tokens.as_ptr());
        self.record(&statement[0], &shown);
        if !matches!(values[0], Quantity::Known(0)) {
            self.skipping.note_data();
        }
        let span = span_of(statement);
        let fragment = self.emitter.start_statement(Form::Data, Shape::Repeated(count), span);
        let word = values.get(1).map_or((Quantity::Known(0), span), |&value| (value, span_of(list[1])));
        self.emitter.store(fragment, word, self.diagnostics);
        self.emitter.module.note_statement(span, fragment.into(), Content::Data);
    }

    #[inline]
    fn value(&mut self, tokens: &[Token<'s>]) -> Result<Quantity> {
        self.expressions.value(Cursor::over(tokens), None, self.emitter, self.diagnostics)
    }

    fn values(&mut self, list: &[&[Token<'s>]]) -> Result<Vec<Quantity>> {
        list.iter().map(|tokens| self.value(tokens)).collect()
    }

    fn record(&mut self, word: &Token, items: &[Item<'_, 's>]) {
        if let Some(entries) = self.entries {
            Recorder { entries, symbols: &mut self.expressions.symbols, emitter: self.emitter }
                .add_directive(word, items);
        }
    }
}

/// The operands of a fill. `#fill` with no comma has its value first.
fn count_and_value<'t, 's>(word: &Token, operands: Cursor<'t, 's>) -> Result<Vec<&'t [Token<'s>]>> {
    let mut list = list_of(operands, 1..=2)?;
    if word.text.eq_ignore_ascii_case(b"#fill") && operands.rest().iter().all(|token| token.kind != Kind::Comma) {
        list.reverse();
    }
    Ok(list)
}

/// What the operand of `.section` comes to.
fn section_named(operands: Cursor) -> &'static [u8] {
    let name = operands.peek().map(|name| if name.kind == Kind::String { name.between_quotes() } else { name.text });
    if name.is_some_and(|name| name.starts_with(b".text")) { TEXT } else { DATA }
}

fn list_of<'t, 's>(operands: Cursor<'t, 's>, count: RangeInclusive<usize>) -> Result<Vec<&'t [Token<'s>]>> {
    let list: Vec<_> = split_operands(operands.rest()).collect();
    if list.iter().any(|tokens| tokens.is_empty()) {
        return Err(Diagnostic::error(span_of(operands.rest()), "an operand is missing beside a comma"));
    }
    if list.len() < *count.start() {
        let last = operands.rest().last().unwrap_or(operands.previous());
        return Err(Cursor::after(last, &[]).expected("an operand"));
    }
    if let Some(extra) = list.get(*count.end()) {
        return Err(extra[0].unexpected("the end of the statement"));
    }
    Ok(list)
}

fn lone_name<'t, 's>(tokens: &'t [Token<'s>]) -> Result<&'t Token<'s>> {
    let mut cursor = Cursor::over(tokens);
    let name = cursor.expect(Kind::Name, "a label's name")?;
    cursor.finish()?;
    Ok(name)
}
