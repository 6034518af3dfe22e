//! Reading expressions.

use super::emitter::Emitter;
use super::faults::ignored_not::DroppedNots;
use super::faults::ranges::{Ranges, Room};
use super::grammar::{self, GRAMMAR};
use super::keywords;
use super::symbols::{EarlyValue, Symbols};
use crate::object::{Expr, Location, Module, Node, Quantity};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::lexing::check_tokens;
use crate::syntax::{Cursor, ExprParser, Kind, Token, span_of};

pub struct Expressions<'s> {
    pub symbols: Symbols<'s>,
    parser: ExprParser,
    /// What `$` means.
    statement_start: Location,
    dropped_nots: DroppedNots,
    ranges: Ranges,
}

impl<'s> Expressions<'s> {
    pub fn new(symbols: Symbols<'s>, statement_start: Location) -> Self {
        Self {
            symbols,
            parser: ExprParser::default(),
            statement_start,
            dropped_nots: DroppedNots::default(),
            ranges: Ranges::default(),
        }
    }

    /// The range checks that are left for the linker.
    pub fn into_ranges(self) -> Ranges {
        self.ranges
    }

    /// For the lexer to fill in.
    pub fn dropped_nots(&mut self) -> &mut DroppedNots {
        &mut self.dropped_nots
    }

    #[inline]
    pub fn start_statement(&mut self, start: Location) {
        self.statement_start = start;
    }

    /// Reads a value that goes into the output, and so must fit in 32 bits.
    #[inline(always)]
    pub fn value(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        module: &mut Module<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<(Quantity, Span)> {
        let span = self.parse(cursor, module, diagnostics)?;
        let value = module.exprs.keep(self.parser.nodes());
        if !self.is_sure_to_fit(module) {
            self.check_range(Room::Dword, (value, span), diagnostics);
        }
        Ok((value, span))
    }

    /// Reads the offset of a pointer, which may take away any address.
    #[inline]
    pub fn offset(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        module: &mut Module<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<(Quantity, Span)> {
        let start = *cursor;
        let span = self.parse(cursor, module, diagnostics)?;
        let offset = module.exprs.keep(self.parser.nodes());
        if !self.is_sure_to_fit(module) {
            let negates_name = |pair: &[Token]| pair[0].kind == Kind::Minus && pair[1].kind == Kind::Name;
            let room = if cursor.since(start).windows(2).any(negates_name) { Room::NegatedOffset } else { Room::Dword };
            self.check_range(room, (offset, span), diagnostics);
        }
        Ok((offset, span))
    }

    /// Reads a value that is needed at once. It may use the current address and the names above.
    pub fn value_now(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        emitter: &mut Emitter<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<(EarlyValue, Span)> {
        let span = self.parse(cursor, &mut emitter.module, diagnostics)?;
        let value = self.symbols.evaluate(self.parser.nodes(), span, emitter)?;
        Ok((value, span))
    }

    /// Reads an expression for the linker to evaluate.
    pub fn expr(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        module: &mut Module<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Expr> {
        self.parse(cursor, module, diagnostics)?;
        Ok(module.exprs.add(self.parser.nodes()))
    }

    /// Whether this body of a definition makes a constant, and not a text alias.
    pub fn is_constant(&mut self, body: &[Token<'s>]) -> bool {
        let is_term = |token: &Token| grammar::is_term(token) && keywords::register(token).is_none();
        let is_expression = keywords::mnemonic(&body[0]).is_none() && self.parser.recognizes(&GRAMMAR, body, is_term);
        // A constant's body is read at once, so a faulty token gets its message. An alias may never be read.
        is_expression || check_tokens(body).is_err()
    }

    pub fn define_constant(
        &mut self,
        name: &Token<'s>,
        body: &[Token<'s>],
        module: &mut Module<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        keywords::check_name(name)?;
        let parsed = check_tokens(body).and_then(|()| self.parse(&mut Cursor::over(body), module, diagnostics));
        let nodes = diagnostics.report(parsed).map(|_| self.parser.nodes());
        self.symbols.define_constant(name, body, nodes, module)
    }

    /// Checks a value now if it is known, and otherwise leaves the check for the linker.
    #[inline]
    pub fn check_range(&mut self, room: Room, value: (Quantity, Span), diagnostics: &mut Diagnostics) {
        self.ranges.check(room, value, diagnostics);
    }

    /// Whether the last expression is a number of 32 bits or a label above, as most are.
    #[inline]
    fn is_sure_to_fit(&self, module: &Module) -> bool {
        match *self.parser.nodes() {
            [Node::Number(number)] => Room::Dword.holds(number),
            [Node::Symbol(symbol)] => module.symbols[symbol].value.location().is_some(),
            _ => false,
        }
    }

    /// Reads the longest expression at the cursor, and leaves its nodes in the parser.
    #[inline]
    fn parse(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        module: &mut Module<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Span> {
        let start = *cursor;
        let second_reading = self.parser.parse_both_ways(&GRAMMAR, cursor, |token| match token.kind {
            Kind::Number | Kind::Character => Ok(Node::Number(token.value)),
            Kind::Dollar => Ok(Node::Here(self.statement_start)),
            Kind::Name if keywords::register(token).is_some() => Err(register_in_value(token)),
            Kind::Name => Ok(self.symbols.term(token, module)),
            _ => Err(token.unexpected("a value")),
        })?;
        if let Some(reading) = second_reading {
            reading.compare(self.parser.nodes(), module, diagnostics)?;
        }
        let tokens = cursor.since(start);
        self.dropped_nots.check(tokens, diagnostics);
        grammar::check_signed_numbers(tokens)?;
        Ok(span_of(tokens))
    }
}

#[cold]
pub fn register_in_value(register: &Token) -> Diagnostic {
    Diagnostic::error(register.span, format!("the register {} cannot be part of a value", quoted(register.text)))
        .help("in a pointer, the offset follows a colon: `[bx:4]`")
}
