//! Reading expressions.

use super::emitter::Emitter;
use super::faults::foreign;
use super::grammar::{GRAMMAR, ends_value};
use super::outline::Outline;
use super::strings;
use super::symbols::Symbols;
use crate::machines::dcpu16::isa::Instruction;
use crate::object::{Expr, Module, Node, Quantity, SymbolId};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{Cursor, ExprParser, Kind, Names, Token, span_of};

const TERMS: Limit = Limit { max: 16_000_000, unit: "terms that wait for an address in a module" };

pub struct Expressions<'s> {
    pub symbols: Symbols<'s>,
    parser: ExprParser,
    terms: u64,
    /// Names straight after a unary minus, which must not turn out to be labels.
    negated: Vec<(SymbolId, Span)>,
}

impl<'s> Expressions<'s> {
    pub fn new(symbols: Symbols<'s>) -> Self {
        Self { symbols, parser: ExprParser::default(), terms: 0, negated: Vec::new() }
    }

    /// Gives an outline that has all that is about names. Call when all is read.
    pub fn finish(self, module: &mut Module<'s>, diagnostics: &mut Diagnostics) -> Outline<'s> {
        Outline { negated: self.negated, ..self.symbols.finish(module, diagnostics) }
    }

    /// Reads the value that is all of `cursor`, with 0 in place of the register `zeroed`.
    #[inline]
    pub fn value(
        &mut self,
        cursor: Cursor<'_, 's>,
        zeroed: Option<&Token<'s>>,
        emitter: &mut Emitter<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Quantity> {
        // Most values are one number or name, which needs no parser.
        if let [only @ Token { kind: Kind::Number | Kind::Name, .. }] = cursor.rest() {
            let node = term(only, &mut self.symbols, emitter)?;
            return Ok(emitter.module.exprs.keep(&[node]));
        }
        self.parse(cursor, zeroed, emitter, diagnostics)?;
        Ok(emitter.module.exprs.keep(self.parser.nodes()))
    }

    /// Reads a value that is needed at once. It may use the constants above, and no address.
    pub fn value_now(
        &mut self,
        cursor: Cursor<'_, 's>,
        emitter: &mut Emitter<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<i64> {
        self.parse(cursor, None, emitter, diagnostics)?;
        let span = span_of(cursor.rest());
        let module = &mut emitter.module;
        module.check_notes(span)?;
        let in_any_case = |&node: &Node| {
            let constant = node.symbol().and_then(|name| self.symbols.constant_in_any_case(name, module));
            constant.map_or(node, Node::Symbol)
        };
        let nodes: Vec<Node> = self.parser.nodes().iter().map(in_any_case).collect();
        Names::evaluate_now(module, &nodes, span, &GRAMMAR.arithmetic, diagnostics)
    }

    /// Reads the condition of an assertion, up to a comma. Unlike any other value, it may negate a label.
    pub fn condition(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        emitter: &mut Emitter<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Expr> {
        let start = *cursor;
        cursor.skip_to(Kind::Comma);
        let negated = self.negated.len();
        let value = self.value(Cursor::after(start.previous(), cursor.since(start)), None, emitter, diagnostics);
        self.negated.truncate(negated);
        Ok(emitter.expr_of(value?))
    }

    /// Stores an expression that the assembler has made itself.
    pub fn add(&mut self, nodes: &[Node], module: &mut Module) -> Expr {
        self.terms += nodes.len() as u64;
        module.exprs.add(nodes)
    }

    /// Whether this body of a definition makes a constant, and not a text alias.
    pub fn is_constant(&mut self, body: &[Token<'s>], module: &Module) -> bool {
        // As a text alias, `5 // five` would fail at each use, far from the comment.
        let body = foreign::before_slash_comment(body);
        let is_term = |token: &Token<'s>| match token.kind {
            Kind::Number | Kind::Character | Kind::Name | Kind::Dollar | Kind::Invalid(_) => true,
            Kind::String => strings::as_character(token).is_some(),
            _ => false,
        };
        Instruction::named(body[0].keyword()).is_none()
            && self.parser.recognizes(&GRAMMAR, body, is_term)
            && !body.iter().any(|token| self.symbols.register(token, module).is_some())
    }

    pub fn define_constant(
        &mut self,
        name: &Token<'s>,
        body: &[Token<'s>],
        emitter: &mut Emitter<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let parsed = self.parse(Cursor::over(body), None, emitter, diagnostics);
        let nodes = diagnostics.report(parsed).map(|()| self.parser.nodes());
        self.symbols.define_constant(name, body, nodes, &mut emitter.module)
    }

    #[inline]
    pub fn check_size(&self, span: Span) -> Result<()> {
        TERMS.check(self.terms, span)
    }

    /// Reads all of `cursor`, and leaves its nodes in the parser.
    fn parse(
        &mut self,
        mut cursor: Cursor<'_, 's>,
        zeroed: Option<&Token<'s>>,
        emitter: &mut Emitter<'s>,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let tokens = cursor.rest();
        let is_zeroed = |token| zeroed.is_some_and(|register| std::ptr::eq(register, token));
        let parsed = self.parser.parse_both_ways(&GRAMMAR, &mut cursor, |token| {
            if is_zeroed(token) { Ok(Node::Number(0)) } else { term(token, &mut self.symbols, emitter) }
        });
        self.terms += self.parser.nodes().len().saturating_sub(1) as u64;
        self.note_negated_names(tokens);
        if let Some(second_reading) = parsed? {
            second_reading.compare(self.parser.nodes(), &mut emitter.module, diagnostics)?;
        }
        match cursor.peek() {
            Some(extra) => Err(extra.unexpected("an operator or `,`")),
            None => Ok(()),
        }
    }

    #[inline]
    fn note_negated_names(&mut self, expression: &[Token<'s>]) {
        for (index, pair) in expression.windows(2).enumerate() {
            if pair[0].kind == Kind::Minus
                && pair[1].kind == Kind::Name
                && (index == 0 || !ends_value(&expression[index - 1]))
                && let Some(symbol) = self.symbols.get(&pair[1])
            {
                self.negated.push((symbol, span_of(pair)));
            }
        }
    }
}

#[inline(always)]
fn term<'s>(token: &Token<'s>, symbols: &mut Symbols<'s>, emitter: &mut Emitter<'s>) -> Result<Node> {
    match token.kind {
        Kind::Number | Kind::Character => Ok(Node::Number(token.value)),
        Kind::Dollar => Ok(Node::Here(emitter.name_here())),
        Kind::String => strings::as_character(token).map(Node::Number).ok_or_else(|| string_in_value(token)),
        Kind::Name if symbols.register(token, &emitter.module).is_some() => Err(register_in_value(token)),
        Kind::Name if token.text[0] != b'#' => Ok(symbols.term(token, &mut emitter.module)),
        _ => Err(token.unexpected("a value")),
    }
}

#[cold]
fn string_in_value(string: &Token) -> Diagnostic {
    Diagnostic::error(
        string.span,
        format!("the string {} is not one character, so it has no value", quoted(string.text)),
    )
}

#[cold]
fn register_in_value(register: &Token) -> Diagnostic {
    Diagnostic::error(register.span, format!("the register {} cannot be part of this value", quoted(register.text)))
}
