//! Reading expressions.

use super::emitter::Emitter;
use super::grammar::GRAMMAR;
use super::keywords::is_device_or_skip;
use super::lexer::CUT;
use super::symbols::Symbols;
use super::value::{Prefix, TypedDomain, TypedValue};
use crate::machines::nova::checks;
use crate::object::{EarlyEvaluator, Expr, Module, Node, Quantity};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::lexing::check_tokens;
use crate::syntax::{Cursor, ExprParser, Kind, Token, span_of};

/// The expression of a word, with what stands before it.
#[derive(Clone, Copy)]
pub struct Word {
    pub prefix: Prefix,
    pub value: Quantity,
    pub span: Span,
}

pub struct Expressions<'a, 's> {
    pub symbols: Symbols<'a, 's>,
    parser: ExprParser,
    evaluator: &'a mut EarlyEvaluator<TypedValue>,
}

impl<'a, 's> Expressions<'a, 's> {
    pub fn new(symbols: Symbols<'a, 's>, evaluator: &'a mut EarlyEvaluator<TypedValue>) -> Self {
        Self { symbols, parser: ExprParser::default(), evaluator }
    }

    /// Reads a value that may wait for the linker.
    #[inline(always)]
    pub fn value(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        emitter: &mut Emitter<'_, 's>,
        diagnostics: &mut Diagnostics,
    ) -> Result<(Quantity, Span)> {
        // Most operands are one small number, which needs no parser.
        if let [number, rest @ ..] = cursor.rest()
            && number.kind == Kind::Number
            && number.value < CUT
            && rest.first().is_none_or(|next| next.kind == Kind::Comma)
        {
            cursor.advance();
            return Ok((Quantity::Known(number.value), number.span));
        }
        let span = self.parse(cursor, emitter, diagnostics)?;
        Ok((emitter.memory.module.exprs.keep(self.parser.nodes()), span))
    }

    /// Reads a value that fills a word, and so may have a prefix.
    #[inline]
    pub fn word(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        emitter: &mut Emitter<'_, 's>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Word> {
        let prefix = match cursor.peek_kind() {
            Some(Kind::At) => Prefix::Indirect,
            Some(Kind::Less) => Prefix::LeftByte,
            Some(Kind::Greater) => Prefix::RightByte,
            _ => Prefix::None,
        };
        let mark = if prefix == Prefix::None { None } else { cursor.advance() };
        let (value, span) = self.value(cursor, emitter, diagnostics)?;
        Ok(Word { prefix, value, span: mark.map_or(span, |mark| mark.span.to(span)) })
    }

    /// Reads a value that is needed at once. It may use the names above, and the globals of earlier inputs.
    pub fn value_now(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        emitter: &mut Emitter<'_, 's>,
        diagnostics: &mut Diagnostics,
    ) -> Result<(TypedValue, Span)> {
        let (value, span) = self.value(cursor, emitter, diagnostics)?;
        let module = &emitter.memory.module;
        let mut above = TypedDomain { module, undefined: |id, span| self.symbols.of_earlier_input(id, span, module) };
        let value = match value {
            Quantity::Known(number) => TypedValue::absolute(number),
            Quantity::Later(expr) => self.evaluator.evaluate(module, module.exprs.nodes(expr), span, &mut above)?,
        };
        Ok((value, span))
    }

    /// The number that a value comes to, if a condition could take it here.
    pub fn number_if_known(&mut self, value: Quantity, span: Span, module: &Module<'s>) -> Option<i64> {
        let mut above = TypedDomain { module, undefined: |id, span| self.symbols.of_earlier_input(id, span, module) };
        let value = match value {
            Quantity::Known(number) => return Some(number),
            Quantity::Later(expr) => self.evaluator.attempt(module, module.exprs.nodes(expr), span, &mut above)?,
        };
        value.anchor.is_none().then_some(value.number)
    }

    /// Reads an expression for the linker to evaluate.
    pub fn expr(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        emitter: &mut Emitter<'_, 's>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Expr> {
        self.parse(cursor, emitter, diagnostics)?;
        Ok(emitter.memory.module.exprs.add(self.parser.nodes()))
    }

    /// Whether the tokens are an expression. A device or a skip by itself is none.
    pub fn recognizes(&mut self, tokens: &[Token<'s>], module: &Module) -> bool {
        if matches!(tokens, [word] if is_device_or_skip(word) && !self.symbols.is_constant_instead(word, module)) {
            return false;
        }
        self.parser.recognizes(&GRAMMAR, tokens, |token| match token.kind {
            Kind::Name => self.symbols.check_name(token).is_ok(),
            kind => matches!(kind, Kind::Number | Kind::Character | Kind::Dot),
        })
    }

    pub fn define_constant(
        &mut self,
        name: &Token<'s>,
        body: &[Token<'s>],
        emitter: &mut Emitter<'_, 's>,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        self.symbols.announce_constant(name, &emitter.memory.module)?;
        let parsed = check_tokens(body).and_then(|()| self.parse(&mut Cursor::over(body), emitter, diagnostics));
        let nodes = diagnostics.report(parsed).map(|_| self.parser.nodes());
        self.symbols.define_constant(name, body, nodes, &mut emitter.memory.module)
    }

    /// Reads the longest expression at the cursor, and leaves its nodes in the parser.
    fn parse(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        emitter: &mut Emitter<'_, 's>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Span> {
        let start = *cursor;
        let second_reading = self.parser.parse_both_ways(&GRAMMAR, cursor, |token| match token.kind {
            Kind::Number if token.value >= CUT => Ok(Node::Number(cut_number(token, diagnostics))),
            Kind::Number | Kind::Character => Ok(Node::Number(token.value)),
            Kind::Dot => Ok(Node::Here(emitter.statement_start())),
            Kind::Name => self.symbols.term(token, &mut emitter.memory.module),
            _ => Err(token.unexpected("a value")),
        })?;
        if let Some(reading) = second_reading {
            reading.compare(self.parser.nodes(), &mut emitter.memory.module, diagnostics)?;
        }
        Ok(span_of(cursor.since(start)))
    }
}

/// Warns of a number that is over 65535, and gives its low 16 bits.
#[cold]
fn cut_number(number: &Token, diagnostics: &mut Diagnostics) -> i64 {
    let value = number.value - CUT;
    let message = format!("{} does not fit in 16 bits, and is cut to {value}", quoted(number.text));
    let is_octal_too = number.text[0] != b'0' && number.text.iter().all(|digit| (b'0'..=b'7').contains(digit));
    let help = if is_octal_too { "if it is octal, it needs a leading 0" } else { "a larger value needs two words" };
    diagnostics.push(Diagnostic::named(&checks::ODD_VALUE, number.span, message).help(help));
    value
}
