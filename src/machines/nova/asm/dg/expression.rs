//! Expressions: from left to right, on unsigned 16 bits.

use super::keywords::Meaning;
use super::lexer::{fields, unexpected};
use super::number;
use super::symbols::{Moment, Symbols};
use super::value::{Area, Value, Word};
use crate::object::{BinaryOp, Domain, EarlyEvaluator, Location, Module, Node, SymbolId, UnaryOp};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{Cursor, ExprParser, Grammar, Kind, Token, span_of};

pub const GRAMMAR: Grammar = Grammar { binary: operator, ..Grammar::like_c(0xffff) };
pub const BLANK_HINT: &str = "a blank or a comma ends an expression, so none can stand inside one";

/// None binds more tightly than another.
fn operator(kind: Kind) -> Option<(BinaryOp, u8)> {
    let op = match kind {
        Kind::Plus => BinaryOp::Add,
        Kind::Minus => BinaryOp::Subtract,
        Kind::Star => BinaryOp::Multiply,
        Kind::Slash => BinaryOp::Divide,
        Kind::Amp => BinaryOp::BitAnd,
        Kind::Pipe => BinaryOp::BitOr,
        _ => return None,
    };
    Some((op, 1))
}

/// All that the value of an expression depends on, beside its text.
#[derive(Clone, Copy)]
pub struct Point {
    pub here: Value,
    pub radix: u32,
    pub moment: Moment,
}

/// What it takes to compute values at one point of a module.
pub struct Evaluator<'a, 's> {
    pub point: Point,
    pub symbols: &'a mut Symbols<'s>,
    pub module: &'a mut Module<'s>,
    pub diagnostics: &'a mut Diagnostics<'s>,
}

impl<'s> Evaluator<'_, 's> {
    /// The value of at least one token, which must be a single field.
    pub fn operand(&mut self, tokens: &[Token<'s>]) -> Result<Value> {
        let field = fields(tokens).next().unwrap_or(tokens);
        let value = self.field(field)?;
        tokens.get(field.len()).map_or(Ok(value), |extra| Err(one_too_many(extra)))
    }

    pub fn field(&mut self, field: &[Token<'s>]) -> Result<Value> {
        check_signs(field)?;
        let mut parser = ExprParser::default();
        let mut cursor = Cursor::over(field);
        // The parser would fold numbers in signed 64 bits. It leaves places alone, so every term is given as one.
        let nodes = parser.parse(&GRAMMAR, &mut cursor, |token| Ok(Node::Here(self.term(token)?.into())))?;
        if let Some(extra) = cursor.peek() {
            return Err(unexpected(extra, "an operator"));
        }
        EarlyEvaluator::default().evaluate(self.module, nodes, span_of(field), &mut Unsigned)
    }

    /// A word or a mnemonic.
    pub fn meaning(&mut self, name: &Token<'s>) -> Result<Meaning> {
        Ok(self.symbols.resolve(name, self.point.moment, self.module, self.diagnostics)?.meaning)
    }

    fn term(&mut self, token: &Token<'s>) -> Result<Value> {
        match token.kind {
            Kind::Number => number::value(token, self.point.radix, self.diagnostics).map(Value::absolute),
            Kind::Character => Ok(Value::absolute(token.value as u16)),
            Kind::Dot => Ok(self.point.here),
            Kind::Name => match self.meaning(token)? {
                Meaning::Word(Word { value, .. }) => Ok(value),
                _ => Err(Diagnostic::error(
                    token.span,
                    format!("{} is an instruction, and no value", quoted(token.text)),
                )
                .help("a blank follows a mnemonic; to compute with an instruction, give it a name with `=`")),
            },
            _ => Err(unexpected(token, "a value")),
        }
    }
}

/// The error for a field after the last one that a statement takes.
pub fn one_too_many(extra: &Token) -> Diagnostic {
    unexpected(extra, "the end of the statement").maybe_help(operator(extra.kind).map(|_| BLANK_HINT.into()))
}

/// The old tools put a 0 between two operators, so that `2*-1` was -1. No reading of that is safe.
fn check_signs(field: &[Token]) -> Result<()> {
    let is_sign = |token: &Token| matches!(token.kind, Kind::Plus | Kind::Minus);
    match field.windows(2).find(|pair| operator(pair[0].kind).is_some() && is_sign(&pair[1])) {
        Some(pair) => Err(Diagnostic::error(span_of(pair), "a sign cannot follow an operator")
            .help("put the signed term in parentheses, as in `2*(-1)`")),
        None => Ok(()),
    }
}

/// An address keeps its area only while absolutes are added to it or taken from it.
struct Unsigned;

impl Domain for Unsigned {
    type Value = Value;

    fn number(&self, number: i64) -> Value {
        Value::absolute(number as u16)
    }

    fn here(&self, term: Location) -> Value {
        term.into()
    }

    fn symbol(&mut self, _: SymbolId, _: Span) -> Result<Value> {
        unreachable!("a name is resolved as it is parsed")
    }

    /// The only prefix is a minus, which has 0 before it.
    fn unary(&self, _: UnaryOp, value: Value, span: Span) -> Result<Value> {
        self.binary(BinaryOp::Subtract, self.number(0), value, span)
    }

    fn binary(&self, op: BinaryOp, left: Value, right: Value, span: Span) -> Result<Value> {
        let number = GRAMMAR.arithmetic.binary(op, left.number.into(), right.number.into());
        let area = match (op, left.area, right.area) {
            (BinaryOp::Add | BinaryOp::Subtract, area, Area::Absolute) | (BinaryOp::Add, Area::Absolute, area) => area,
            _ => Area::Absolute,
        };
        Ok(Value { area, ..self.number(number.map_err(|reason| Diagnostic::error(span, reason))?) })
    }
}
