//! Reading an expression, and what each place accepts of one.

use std::ops::RangeInclusive;

use super::Assembler;
use super::brackets::Bracketed;
use super::offsets::Purpose;
use crate::machines::z80::expression::{Calculator, GRAMMAR, Term, ValueKind, store_number, store_text};
use crate::machines::z80::isa::{Class, Usage};
use crate::machines::z80::lexer::{is_too_long, literal};
use crate::machines::z80::object::{Object, Record, Target, location, section_of};
use crate::machines::z80::range::{self, Operand, Slot};
use crate::machines::z80::{checks, hex};
use crate::object::{Address, BinaryOp, Expr, ModuleId, Node, SectionId, SymbolId, Value};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{Cursor, ExprParser, Kind, Token, span_of};

const RECORDS: Limit = Limit { max: 4_000_000, unit: "operands that wait for later names or the linker" };
const STORED_TEXT: Limit = Limit { max: 64 << 20, unit: "bytes of expressions that wait for the linker" };

#[derive(Default)]
pub struct Values {
    parser: ExprParser,
    pub calculator: Calculator,
    /// The symbol of each name in the last expression, in order.
    pub names: Vec<SymbolId>,
    pub bounded: Vec<Bounded>,
    pub bracketed: Vec<Bracketed>,
}

impl Values {
    /// Those of the last expression.
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        self.parser.nodes()
    }
}

/// A range that an operand is held to if the source alone gives its value.
pub struct Bounded {
    pub expr: Expr,
    pub span: Span,
    pub bounds: &'static Bounds,
}

pub struct Bounds {
    pub proper: RangeInclusive<i64>,
    /// Between the two ranges a value draws a warning. Outside this one it is an error.
    pub tolerated: RangeInclusive<i64>,
    pub meaning: &'static str,
}

/// What an expression comes to, with addresses as offsets and other unknown names as 0.
pub struct Reading {
    pub value: Result<i64, &'static str>,
    pub kind: ValueKind,
    /// The first name that is undefined, external or deferred.
    pub unknown: Option<SymbolId>,
    pub has_address: bool,
    /// Every name belongs to the section that was asked about.
    pub is_in_section: bool,
}

impl Reading {
    #[inline(always)]
    pub fn of(nodes: &[Node], section: SectionId, object: &Object, calculator: &mut Calculator) -> Self {
        let mut reading =
            Self { value: Ok(0), kind: ValueKind::Constant, unknown: None, has_address: false, is_in_section: true };
        (reading.value, reading.kind) = match *nodes {
            [only] => match reading.term(only, section, object) {
                Term::Constant(value) => (Ok(value), ValueKind::Constant),
                Term::Address(value, _) | Term::Mixed(value) => (Ok(value), ValueKind::Address),
            },
            _ => calculator.run(nodes, |node| reading.term(node, section, object)),
        };
        reading
    }

    #[inline(always)]
    fn term(&mut self, node: Node, section: SectionId, object: &Object) -> Term {
        let at = match node {
            Node::Number(value) => return Term::Constant(value),
            Node::Here(at) => at,
            Node::Symbol(symbol) => {
                self.is_in_section &= object.details.facts[symbol].section == section;
                match object.module.symbols[symbol].value {
                    Value::Constant(value) => return Term::Constant(value),
                    Value::At(at) => at,
                    _ => {
                        self.unknown.get_or_insert(symbol);
                        return Term::Constant(0);
                    }
                }
            }
            _ => unreachable!("an operator is no term"),
        };
        self.has_address = true;
        Term::Address(at.offset.into(), section_of(at).index())
    }

    #[inline]
    pub fn value_at(&self, tokens: &[Token]) -> Result<i64> {
        self.value.map_err(|reason| Diagnostic::error(span_of(tokens), reason))
    }
}

impl<'s> Assembler<'_, 's> {
    /// Reads the longest expression at the cursor into [`Values::nodes`], and gives its tokens.
    #[inline(always)]
    pub fn parse<'t>(&mut self, cursor: &mut Cursor<'t, 's>) -> Result<&'t [Token<'s>]> {
        let start = *cursor;
        self.known_lines.spoil();
        self.values.names.clear();
        match cursor.eat_lone_term() {
            Some(token) => self.term(token).map(|term| self.values.parser.hold(term))?,
            None => self.parse_operators(cursor)?,
        }
        let tokens = cursor.since(start);
        if self.text_macros.has_marked_uses() {
            self.check_texts(tokens);
        }
        Ok(tokens)
    }

    fn parse_operators(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let mut parser = std::mem::take(&mut self.values.parser);
        let parsed = parser.parse(&GRAMMAR, cursor, |token| self.term(token)).map(|_| ());
        self.values.parser = parser;
        parsed
    }

    #[inline(always)]
    fn term(&mut self, token: &Token<'s>) -> Result<Node> {
        match token.kind {
            Kind::Number | Kind::Character => Ok(Node::Number(self.literal(token))),
            Kind::Name if !token.is_word("asmpc") => {
                let symbol = self.mention(token)?;
                self.values.names.push(symbol);
                Ok(Node::Symbol(symbol))
            }
            Kind::Name | Kind::Dollar => Ok(self.here()),
            Kind::String => Err(token.unexpected("a value").help("a character is written in single quotes")),
            _ => Err(token.unexpected("a value")),
        }
    }

    #[inline(always)]
    pub fn literal(&mut self, token: &Token) -> i64 {
        if is_too_long(token) {
            self.report(long_literal(token));
        }
        literal(token)
    }

    /// A value as a symbol, a condition or a constant operand takes it: in signed 32 bits.
    #[inline]
    pub fn narrowed(&mut self, value: i64, place: impl FnOnce() -> Span) -> i64 {
        if !range::fits_32_bits(value) {
            self.report_long_value(value, place());
        }
        (value as i32).into()
    }

    #[cold]
    fn report_long_value(&mut self, value: i64, span: Span) {
        self.report(range::long_number(&quoted(self.sources.spelling(span)), value, span));
    }

    /// The value of `$` in a statement that starts at `offset`.
    pub fn address_at(&self, offset: u32) -> Node {
        self.phased_address(offset).map_or(Node::Here(location(self.sections.current, offset)), Node::Number)
    }

    fn here(&self) -> Node {
        self.address_at(self.sections.statement_start)
    }

    /// The last expression.
    #[inline(always)]
    pub fn read(&mut self) -> Reading {
        Reading::of(self.values.parser.nodes(), self.sections.current, &self.object, &mut self.values.calculator)
    }

    /// The same as [`Self::parse`], for a value that cannot wait for the end of the source.
    #[inline(always)]
    pub fn parse_now<'t>(&mut self, cursor: &mut Cursor<'t, 's>) -> Result<&'t [Token<'s>]> {
        let tokens = self.parse(cursor)?;
        if self.symbols.is_in_doubt() {
            self.settle_names();
        }
        Ok(tokens)
    }

    /// Makes each name of the last expression mean what it means at this point.
    fn settle_names(&mut self) {
        let names = self
            .values
            .parser
            .nodes_mut()
            .iter_mut()
            .filter_map(|node| if let Node::Symbol(name) = node { Some(name) } else { None });
        names.chain(&mut self.values.names).for_each(|name| *name = self.symbols.settle_now(*name));
    }

    /// A value that is needed now. An address gives its offset in the section.
    #[inline]
    pub fn known_value(&mut self, cursor: &mut Cursor<'_, 's>, purpose: Purpose) -> Result<i64> {
        let tokens = self.parse_now(cursor)?;
        let reading = self.read();
        match reading.unknown {
            Some(symbol) => Err(self.not_known(symbol, span_of(tokens))),
            None => self.value_now(&reading, tokens, purpose),
        }
    }

    /// The value of the last expression, which is `tokens`.
    #[inline(always)]
    pub fn value_now(&mut self, reading: &Reading, tokens: &[Token<'s>], purpose: Purpose) -> Result<i64> {
        let value = reading.value_at(tokens)?;
        if reading.kind != ValueKind::Constant {
            self.check_offsets(tokens, value, purpose)?;
        }
        Ok(self.narrowed(value, || span_of(tokens)))
    }

    /// The same, within a range. `what` names the value in a message.
    pub fn known_value_in(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        range: RangeInclusive<i64>,
        what: &str,
        purpose: Purpose,
    ) -> Result<i64> {
        let start = *cursor;
        let value = self.known_value(cursor, purpose)?;
        within(value, range, what, span_of(cursor.since(start)), decimal)
    }

    pub fn known_address(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        range: RangeInclusive<i64>,
        what: &str,
    ) -> Result<i64> {
        let start = *cursor;
        let value = self.known_value(cursor, Purpose::Value)?;
        within(value, range, what, span_of(cursor.since(start)), hex)
    }

    #[cold]
    pub fn not_known(&self, symbol: SymbolId, span: Span) -> Diagnostic {
        let symbol = &self.object.module.symbols[symbol];
        let error =
            |why| Diagnostic::error(self.sources.narrow(span, symbol.name), format!("{} {why}", quoted(symbol.name)));
        match symbol.value {
            Value::Failed => Diagnostic::already_reported(),
            Value::Computed(_) => error("has no value until the link, and one is needed here")
                .note(symbol.span, "it is defined by an address, or by a name that was not known there"),
            _ => error("is not defined above, and its value is needed here").maybe_help(self.near_symbol(symbol.name)),
        }
    }

    /// For `REPT`: addresses must cancel.
    pub fn pure_value(&mut self, mut operands: Cursor<'_, 's>) -> Result<i64> {
        self.start_statement();
        let (tokens, value) = (operands.rest(), self.known_value(&mut operands, Purpose::Count)?);
        operands.finish()?;
        match self.read().kind {
            ValueKind::Constant => Ok(value),
            _ => Err(Diagnostic::error(span_of(tokens), "this is an address, and a constant is needed here")),
        }
    }

    /// Tries `tokens` as an expression of known names, and leaves no mark.
    fn try_reading(&mut self, tokens: &[Token<'s>]) -> Option<Reading> {
        self.start_statement();
        let (mut cursor, mut parser) =
            (Cursor::after(tokens.first()?, tokens), std::mem::take(&mut self.values.parser));
        let term = |token: &Token<'s>| match token.kind {
            Kind::Name if !token.is_word("asmpc") => {
                self.usable_name(token)?;
                self.symbols
                    .find(token.text, &self.object.module)
                    .map(Node::Symbol)
                    .ok_or_else(Diagnostic::already_reported)
            }
            Kind::Number => Ok(Node::Number(literal(token))),
            _ => self.term(token),
        };
        let is_expression = parser.parse(&GRAMMAR, &mut cursor, term).is_ok() && cursor.is_at_end();
        self.values.parser = parser;
        is_expression.then(|| self.read()).filter(|reading| reading.unknown.is_none() && reading.value.is_ok())
    }

    pub fn is_pure(&mut self, tokens: &[Token<'s>]) -> bool {
        self.try_reading(tokens).is_some_and(|reading| reading.kind == ValueKind::Constant)
    }

    /// The value of an expression of numbers and constants, if one number can stand for it.
    pub fn value_of_constants(&mut self, tokens: &[Token<'s>]) -> Option<i64> {
        let is_unsteady = |token: &Token| match token.kind {
            Kind::Name => token.is_word("asmpc") || token.text[0] == b'@',
            kind => kind == Kind::Dollar || (kind == Kind::Number && is_too_long(token)),
        };
        let reading =
            self.try_reading(tokens).filter(|reading| !reading.has_address && !tokens.iter().any(is_unsteady))?;
        i32::try_from(reading.value.ok()?).ok().map(i64::from)
    }

    /// Adds a field that holds the expression at the cursor.
    #[inline(always)]
    pub fn field_at(&mut self, class: Class, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        self.slot_at(Slot { class, usage: Usage::Value }, cursor)
    }

    #[inline(always)]
    fn slot_at(&mut self, slot: Slot, cursor: &mut Cursor<'_, 's>) -> Result<()> {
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
            self.object.emit_first(self.sections.current, bytes, class.size());
            *cursor = after;
            return Ok(());
        }
        self.computed_slot_at(slot, cursor)
    }

    fn computed_slot_at(&mut self, slot: Slot, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let tokens = self.parse(cursor)?;
        let reading = self.read();
        let field = slot.class.field();
        let mut bytes = [0; 4];
        let is_hop = slot.usage == Usage::Target && self.hops.may_move() && self.note_hop(tokens);
        if reading.unknown.is_none() && reading.is_in_section && !reading.has_address && !field.is_relative && !is_hop {
            let value = reading.value_at(tokens)?;
            if let Err(miss) = field.store(value, Address(0), &mut bytes) {
                self.report(miss.diagnose_at(span_of(tokens), self.sources));
            }
            if !slot.takes(value) {
                self.judge_last_value(slot, value, tokens);
            }
        } else {
            let expr = self.object.module.exprs.add(self.values.parser.nodes());
            self.add_record(Target::Field(slot.class), expr, tokens)?.usage = slot.usage;
        }
        self.object.emit_first(self.sections.current, bytes, field.size);
        Ok(())
    }

    #[cold]
    pub fn judge_last_value(&mut self, slot: Slot, value: i64, tokens: &[Token]) {
        let nodes = self.values.nodes();
        let operand = Operand {
            modules: self.object.module.alone(),
            module: ModuleId::new(0),
            nodes,
            has_complement: tokens.iter().any(|token| token.kind == Kind::Tilde),
            has_phased_label: self.has_phased_label(nodes),
            is_compiled: self.reader.is_in_c_source(),
            span: span_of(tokens),
        };
        if let Some(diagnostic) = slot.judge(value, &operand, self.sources) {
            self.report(diagnostic);
        }
    }

    pub fn has_phased_label(&self, nodes: &[Node]) -> bool {
        nodes.iter().filter_map(|node| node.symbol()).any(|symbol| self.symbols.states[symbol].is_phased)
    }

    /// Adds a field whose expression is all of `tokens`, at least one.
    #[inline(always)]
    pub fn field_of(&mut self, slot: Slot, tokens: &[Token<'s>]) -> Result<()> {
        let mut cursor = Cursor::over(tokens);
        self.slot_at(slot, &mut cursor)?;
        cursor.peek().map_or(Ok(()), |extra| Err(extra.unexpected("an operator or the end of the operand")))
    }

    /// Reads an expression, which is held to `bounds` at the end of the source.
    pub fn parse_bounded<'t>(
        &mut self,
        cursor: &mut Cursor<'t, 's>,
        bounds: &'static Bounds,
    ) -> Result<&'t [Token<'s>]> {
        let tokens = self.parse(cursor)?;
        let expr = self.object.module.exprs.add(self.values.parser.nodes());
        self.values.bounded.push(Bounded { expr, span: span_of(tokens), bounds });
        Ok(tokens)
    }

    /// `tokens` are those of the last expression. A field's bytes come next.
    #[inline(always)]
    pub fn add_record(&mut self, target: Target, expr: Expr, tokens: &[Token<'s>]) -> Result<&mut Record> {
        let (span, patch, start) = (span_of(tokens), self.offset(), self.sections.statement_start);
        let phased = self.phased_address(start);
        let Object { module, details } = &mut self.object;
        let (text_start, mut names) = (details.texts.len() as u32, self.values.names.iter());
        store_text(tokens, &mut details.texts, |token, text| match phased {
            _ if token.kind == Kind::Name && !token.is_word("asmpc") => {
                text.extend_from_slice(names.next().map_or(token.text, |&symbol| module.symbols[symbol].name));
            }
            Some(address) => store_number(address, text),
            None => text.push(b'$'),
        });
        RECORDS.check(details.records.len() as u64, span)?;
        STORED_TEXT.check(details.texts.len() as u64, span)?;
        let record = Record {
            target,
            section: self.sections.current,
            statement: phased.map_or(start, |address| address as u32),
            patch,
            size: if let Target::Field(class) = target { patch - start + class.size() as u32 } else { 0 },
            expr,
            text: text_start..details.texts.len() as u32,
            line: self.reader.line(),
            span,
            usage: Usage::Value,
            follows_c_line: self.reader.is_in_c_source(),
        };
        if phased.is_some() && matches!(target, Target::Field(class) if class.field().is_relative) {
            self.sections.phased_jumps.insert(details.records.len());
        }
        Ok(details.records.push_mut(record))
    }
}

/// A relative jump under `PHASE` as the linker must see it, which knows only where the bytes lie: `(TEXT)+$-N`.
pub fn unphase_jump(record: &mut Record, object: &mut Object) {
    let mut text = [b"(", object.details.text_of(record), b")+$-"].concat();
    store_number(record.statement.into(), &mut text);
    record.text = object.details.add_text(&text);
    let (here, phased) =
        (Node::Here(location(record.section, record.statement)), Node::Number(record.statement.into()));
    let adjustment = [here, Node::Binary(BinaryOp::Add), phased, Node::Binary(BinaryOp::Subtract)];
    record.expr = object.module.exprs.add(&[object.module.exprs.nodes(record.expr), &adjustment].concat());
}

#[cold]
fn long_literal(token: &Token) -> Diagnostic {
    let message = format!("{} does not fit in 32 bits", quoted(token.text));
    let help = format!("its low 32 bits are ${:X}; store a wider number in parts", token.value as u32);
    Diagnostic::named(&checks::LONG_NUMBER, token.span, message).help(help)
}

pub fn decimal(value: i64) -> String {
    value.to_string()
}

/// `show` writes a number of the range's kind.
pub fn within(value: i64, range: RangeInclusive<i64>, what: &str, span: Span, show: fn(i64) -> String) -> Result<i64> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (low, high) = range.into_inner();
    let excess = value.abs_diff(value.clamp(low, high));
    let side = if value > high { "high" } else { "low" };
    let error = Diagnostic::error(span, format!("{what} is out of range, with the value {}", show(value)));
    Err(error.help(format!("that is {excess} too {side}; the range is {} to {}", show(low), show(high))))
}
