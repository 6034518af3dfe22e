//! Reading and evaluating an expression. Its names become symbols, so this layer holds the symbols.
//!
//! It keeps the last expression that it has read, for the caller to evaluate or to store.

use std::ops::RangeInclusive;

use super::evaluation::Evaluation;
use super::faults::{checked_literal, narrowed, not_known, within};
use super::offset_check::{Purpose, check_offsets};
use super::reserved::check_name;
use super::sections::Sections;
use super::symbols::Symbols;
use super::text_check::check_texts;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::expression::{GRAMMAR, is_here, store_number, store_text};
use crate::machines::z80::asm::z88dk::lexer::{is_too_long, literal};
use crate::machines::z80::object::{Calculator, Object, Text, ValueKind, hex};
use crate::object::{Expr, Node, SectionId, SymbolId};
use crate::source::{Diagnostic, Edit, Result, Span, decimal};
use crate::syntax::{Cursor, ExprParser, Kind, Token, span_of};

pub struct Values<'s> {
    symbols: Symbols<'s>,
    parser: ExprParser,
    calculator: Calculator,
    /// The symbol of each name in the last expression, in order.
    names: Vec<SymbolId>,
    /// Of the texts that are one name.
    size_of_lone_names: usize,
}

impl<'s> Values<'s> {
    pub fn new(symbols: Symbols<'s>) -> Self {
        Self {
            symbols,
            parser: ExprParser::default(),
            calculator: Calculator::default(),
            names: Vec::new(),
            size_of_lone_names: 0,
        }
    }

    pub fn symbols(&self) -> &Symbols<'s> {
        &self.symbols
    }

    pub fn symbols_mut(&mut self) -> &mut Symbols<'s> {
        &mut self.symbols
    }

    pub fn sections(&self) -> &Sections<'s> {
        self.symbols.sections()
    }

    pub fn sections_mut(&mut self) -> &mut Sections<'s> {
        self.symbols.sections_mut()
    }

    pub fn into_object(self) -> Object<'s> {
        self.symbols.into_object()
    }

    /// Reads the longest expression at the cursor, and gives its tokens.
    #[inline(always)]
    pub fn parse<'t>(&mut self, cursor: &mut Cursor<'t, 's>, cx: &mut Context<'_, 's>) -> Result<&'t [Token<'s>]> {
        let start = *cursor;
        cx.forbid_learning_bytes();
        self.names.clear();
        match cursor.eat_lone_term() {
            Some(token) => self.parser.hold(read_term(token, &mut self.names, &mut self.symbols, cx)?),
            None => self.parse_operators(cursor, cx)?,
        }
        let tokens = cursor.since(start);
        if !cx.text_uses.is_empty() {
            check_texts(tokens, &mut self.symbols, cx);
        }
        Ok(tokens)
    }

    fn parse_operators(&mut self, cursor: &mut Cursor<'_, 's>, cx: &mut Context<'_, 's>) -> Result<()> {
        self.parser.parse(&GRAMMAR, cursor, |token| read_term(token, &mut self.names, &mut self.symbols, cx))?;
        Ok(())
    }

    /// The same as [`Self::parse`], for a value that cannot wait for the end of the source.
    #[inline(always)]
    pub fn parse_now<'t>(&mut self, cursor: &mut Cursor<'t, 's>, cx: &mut Context<'_, 's>) -> Result<&'t [Token<'s>]> {
        let tokens = self.parse(cursor, cx)?;
        if self.symbols.locals.may_be_ambiguous() {
            self.resolve_names();
        }
        Ok(tokens)
    }

    /// Makes each `@` name of the last expression mean what it means at this point.
    #[cold]
    fn resolve_names(&mut self) {
        for node in self.parser.nodes_mut() {
            if let Node::Symbol(name) = node {
                *name = self.symbols.locals.resolve_now(*name);
            }
        }
        for name in &mut self.names {
            *name = self.symbols.locals.resolve_now(*name);
        }
    }

    /// Those of the last expression.
    pub fn nodes(&self) -> &[Node] {
        self.parser.nodes()
    }

    /// Whether the last expression names a symbol.
    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// Keeps the nodes of the last expression in the object.
    #[inline]
    pub fn store_nodes(&mut self) -> Expr {
        self.symbols.object_mut().module.exprs.add(self.parser.nodes())
    }

    /// Keeps the text of the last expression, which is `tokens`, with each `@` name in full.
    #[inline(always)]
    pub fn store_text(&mut self, tokens: &[Token<'s>]) -> Text {
        let (text, name) = match (tokens, &self.names[..]) {
            ([_], &[name]) => (Text::Name(name), name),
            ([open, _, _], &[name]) if open.kind == Kind::OpenParen => (Text::NameInBrackets(name), name),
            _ => return self.write_text(tokens),
        };
        self.size_of_lone_names += self.symbols.get(name).name.len();
        text
    }

    fn write_text(&mut self, tokens: &[Token<'s>]) -> Text {
        let phased = self.sections().phased_address(self.sections().statement_start());
        let Object { module, details } = self.symbols.object_mut();
        let mut names = self.names.iter();
        let write_name = |token: &Token, text: &mut Vec<u8>| match phased {
            _ if token.kind == Kind::Name && !token.is_word("asmpc") => {
                text.extend_from_slice(names.next().map_or(token.text, |&symbol| module.symbols[symbol].name));
            }
            Some(address) => store_number(address, text),
            None => text.push(b'$'),
        };
        details.write_text(|texts| store_text(tokens, texts, write_name))
    }

    /// That of all the texts so far, were each written out.
    pub fn size_of_texts(&self) -> usize {
        self.symbols.object().details.texts.len() + self.size_of_lone_names
    }

    /// The last expression.
    #[inline(always)]
    pub fn evaluate(&mut self) -> Evaluation {
        let section = self.sections().current();
        Evaluation::of(self.parser.nodes(), section, self.symbols.object(), &mut self.calculator)
    }

    /// An expression that has been stored, as `section` sees it now.
    pub fn evaluate_stored(&mut self, expr: Expr, section: SectionId) -> Evaluation {
        let object = self.symbols.object();
        Evaluation::of(object.module.exprs.nodes(expr), section, object, &mut self.calculator)
    }

    /// The value of the last expression, which is `tokens`, where it is needed at once.
    #[inline]
    pub fn value_now(
        &self,
        evaluation: &Evaluation,
        tokens: &[Token<'s>],
        purpose: Purpose,
        cx: &mut Context,
    ) -> Result<i64> {
        let value = evaluation.value_at(tokens)?;
        if evaluation.kind != ValueKind::Constant {
            check_offsets(tokens, &self.names, value, purpose, self.sections(), cx)?;
        }
        Ok(narrowed(value, || span_of(tokens), cx))
    }

    /// Reads a value that is needed at once. An address gives its offset in the section.
    #[inline]
    pub fn known(&mut self, cursor: &mut Cursor<'_, 's>, purpose: Purpose, cx: &mut Context<'_, 's>) -> Result<i64> {
        let tokens = self.parse(cursor, cx)?;
        self.last_known(tokens, purpose, cx)
    }

    /// The same for the last expression, which is `tokens`.
    #[inline]
    pub fn last_known(&mut self, tokens: &[Token<'s>], purpose: Purpose, cx: &mut Context<'_, 's>) -> Result<i64> {
        if self.symbols.locals.may_be_ambiguous() {
            self.resolve_names();
        }
        let evaluation = self.evaluate();
        match evaluation.unknown {
            Some(symbol) => Err(not_known(symbol, span_of(tokens), &self.symbols, cx)),
            None => self.value_now(&evaluation, tokens, purpose, cx),
        }
    }

    /// The same, within a range. `what` names the value in a message.
    pub fn known_in(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        range: RangeInclusive<i64>,
        what: &str,
        cx: &mut Context<'_, 's>,
    ) -> Result<i64> {
        let (value, span) = self.known_with_span(cursor, cx)?;
        within(value, range, what, span, decimal)
    }

    /// The same for a value that a message shows in hex.
    pub fn known_address(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        range: RangeInclusive<i64>,
        what: &str,
        cx: &mut Context<'_, 's>,
    ) -> Result<i64> {
        let (value, span) = self.known_with_span(cursor, cx)?;
        within(value, range, what, span, hex)
    }

    fn known_with_span(&mut self, cursor: &mut Cursor<'_, 's>, cx: &mut Context<'_, 's>) -> Result<(i64, Span)> {
        let tokens = self.parse(cursor, cx)?;
        Ok((self.last_known(tokens, Purpose::Value, cx)?, span_of(tokens)))
    }

    /// Tries `tokens` as an expression of known names, and leaves no mark on any symbol.
    fn try_evaluate(&mut self, tokens: &[Token<'s>], cx: &Context) -> Option<Evaluation> {
        self.sections_mut().start_statement();
        let mut cursor = Cursor::after(tokens.first()?, tokens);
        let term = |token: &Token<'s>| match token.kind {
            Kind::Number | Kind::Character => Ok(Node::Number(literal(token))),
            _ if is_here(token) => Ok(self.symbols.sections().here()),
            Kind::Name => {
                check_name(token, cx)?;
                self.symbols.find(token.text).map(Node::Symbol).ok_or_else(Diagnostic::already_reported)
            }
            _ => Err(Diagnostic::already_reported()),
        };
        if self.parser.parse(&GRAMMAR, &mut cursor, term).is_err() || !cursor.is_at_end() {
            return None;
        }
        Some(self.evaluate()).filter(|evaluation| evaluation.unknown.is_none() && evaluation.value.is_ok())
    }

    /// Whether `tokens` are an expression whose value is known, and is no address.
    pub fn is_constant(&mut self, tokens: &[Token<'s>], cx: &Context) -> bool {
        self.try_evaluate(tokens, cx).is_some_and(|evaluation| evaluation.kind == ValueKind::Constant)
    }

    /// The value of an expression of numbers and constants, if one number can stand for it wherever it is used.
    pub fn value_of_constants(&mut self, tokens: &[Token<'s>], cx: &Context) -> Option<i64> {
        let depends_on_place = |token: &Token| match token.kind {
            Kind::Name => token.is_word("asmpc") || token.text[0] == b'@',
            kind => kind == Kind::Dollar || (kind == Kind::Number && is_too_long(token)),
        };
        let evaluation = self.try_evaluate(tokens, cx)?;
        if evaluation.has_address || tokens.iter().any(depends_on_place) {
            return None;
        }
        i32::try_from(evaluation.value.ok()?).ok().map(i64::from)
    }
}

#[inline(always)]
fn read_term<'s>(
    token: &Token<'s>,
    names: &mut Vec<SymbolId>,
    symbols: &mut Symbols<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<Node> {
    match token.kind {
        Kind::Number | Kind::Character => Ok(Node::Number(checked_literal(token, cx))),
        Kind::Name if !token.is_word("asmpc") => {
            let symbol = symbols.mention(token, cx)?;
            names.push(symbol);
            Ok(Node::Symbol(symbol))
        }
        Kind::Name | Kind::Dollar => Ok(symbols.sections().here()),
        Kind::String => {
            let edit = match *token.between_quotes() {
                [letter] if letter != b'\'' => Some(Edit::replace(token.span, [b'\'', letter, b'\''])),
                _ => None,
            };
            Err(token.unexpected("a value").help("a character is written in single quotes").fix(edit))
        }
        _ => Err(token.unexpected("a value")),
    }
}
