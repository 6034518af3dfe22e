//! `FLOAT`, whose expressions are in doubles and have functions.

use std::f64::consts;

use super::names::undefine;
use crate::machines::z80::asm::FloatFormat;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::input::Sums;
use crate::machines::z80::asm::z88dk::output::{Symbols, checked_literal, not_known, report_misread_text};
use crate::machines::z80::asm::z88dk::statement::for_each_item;
use crate::machines::z80::asm::z88dk::text_uses::{has_marks, with_texts_grouped};
use crate::object::Value;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, KeywordMap, Kind, Token, span_of};

const NESTING: Limit = Limit { max: 500, unit: "nested parts of a floating-point expression" };

#[derive(Clone, Copy)]
enum Function {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
}

#[rustfmt::skip]
static FUNCTIONS: KeywordMap<Function, 64> = {
    use Function::*;
    KeywordMap::new(&[
        ("sin", Unary(f64::sin)), ("cos", Unary(f64::cos)), ("tan", Unary(f64::tan)),
        ("asin", Unary(f64::asin)), ("acos", Unary(f64::acos)), ("atan", Unary(f64::atan)),
        ("sinh", Unary(f64::sinh)), ("cosh", Unary(f64::cosh)), ("tanh", Unary(f64::tanh)),
        ("asinh", Unary(f64::asinh)), ("acosh", Unary(f64::acosh)), ("atanh", Unary(f64::atanh)),
        ("log", Unary(f64::ln)), ("log10", Unary(f64::log10)), ("log2", Unary(f64::log2)),
        ("exp", Unary(|x| nonzero(x.exp()))), ("exp2", Unary(|x| nonzero(x.exp2()))),
        ("sqrt", Unary(f64::sqrt)), ("cbrt", Unary(f64::cbrt)),
        ("ceil", Unary(f64::ceil)), ("floor", Unary(f64::floor)), ("trunc", Unary(f64::trunc)), ("abs", Unary(f64::abs)),
        ("atan2", Binary(f64::atan2)), ("pow", Binary(power)), ("hypot", Binary(f64::hypot)), ("fmod", Binary(|x, y| x % y)),
    ])
};

/// A result that can be 0 only by underflow, which is a range error.
fn nonzero(result: f64) -> f64 {
    if result == 0.0 { f64::NAN } else { result }
}

fn power(base: f64, exponent: f64) -> f64 {
    if base == 0.0 { base.powf(exponent) } else { nonzero(base.powf(exponent)) }
}

fn finite(result: f64, operator: &Token) -> Result<f64> {
    if result.is_finite() {
        return Ok(result);
    }
    let message = format!("this is outside the domain or the range of {}", quoted(operator.text));
    Err(Diagnostic::error(operator.span, message))
}

pub fn floats<'s>(
    operands: Cursor<'_, 's>,
    format: FloatFormat,
    sums: &Sums<'s>,
    symbols: &mut Symbols<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let mut tokens = operands.rest().to_vec();
    sums.write_out(&mut tokens)?;
    for_each_item(Cursor::after(operands.previous(), &tokens), |operands| {
        let start = *operands;
        let mut reader = RealReader { symbols, cx };
        let value = reader.expression(operands, 0, 0)?;
        let tokens = operands.since(start);
        reader.check_texts(tokens, value);
        let Some(bytes) = format.encode(value).filter(|_| !value.is_nan()) else {
            return Err(Diagnostic::error(
                span_of(tokens),
                format!("{value:e} does not fit the format {}", format.name),
            ));
        };
        symbols.sections_mut().emit(&bytes);
        Ok(())
    })
}

/// `SETFLOAT`, which changes `format` and the name that tells it.
pub fn set_format<'s>(
    mut operands: Cursor,
    format: &mut FloatFormat,
    sums: &mut Sums,
    symbols: &mut Symbols<'s>,
    cx: &Context<'_, 's>,
) -> Result<()> {
    let name = operands.expect(Kind::Name, "a format's name")?;
    let new = FloatFormat::named(name.text).map_err(|message| Diagnostic::error(name.span, message))?;
    if new != *format {
        undefine(&format.symbol(), symbols, sums);
        symbols.predefine(cx.sources.keep(new.symbol()), 1, cx);
        *format = new;
    }
    operands.finish()
}

/// Works out an expression as it reads it.
struct RealReader<'r, 'a, 's> {
    symbols: &'r mut Symbols<'s>,
    cx: &'r mut Context<'a, 's>,
}

impl<'s> RealReader<'_, '_, 's> {
    /// An expression whose operators bind at least as tightly as `weakest`.
    fn expression(&mut self, cursor: &mut Cursor<'_, 's>, weakest: u8, depth: u64) -> Result<f64> {
        let mut left = self.term(cursor, depth + 1)?;
        while let Some(operator) = cursor.peek() {
            let (strength, of_right) = match operator.kind {
                Kind::Plus | Kind::Minus => (1, 2),
                Kind::Star | Kind::Slash => (2, 3),
                Kind::StarStar => (3, 3),
                _ => break,
            };
            if strength < weakest {
                break;
            }
            cursor.advance();
            let right = self.expression(cursor, of_right, depth + 1)?;
            left = match operator.kind {
                Kind::Plus => left + right,
                Kind::Minus => left - right,
                Kind::Star => left * right,
                Kind::Slash if right == 0.0 => return Err(Diagnostic::error(operator.span, "division by zero")),
                Kind::Slash => left / right,
                _ => finite(power(left, right), operator)?,
            };
        }
        Ok(left)
    }

    fn term(&mut self, cursor: &mut Cursor<'_, 's>, depth: u64) -> Result<f64> {
        let Some(token) = cursor.advance() else { return Err(cursor.expected("a value")) };
        NESTING.check(depth, token.span)?;
        let decimal = || str::from_utf8(token.text).ok()?.trim_end_matches(['d', 'D']).parse().ok();
        match token.kind {
            Kind::Plus => self.term(cursor, depth + 1),
            Kind::Minus => self.term(cursor, depth + 1).map(|value| -value),
            Kind::OpenParen => self.expression_before(Kind::CloseParen, cursor, depth),
            Kind::Real | Kind::Number | Kind::Character => match decimal() {
                Some(value) => Ok(value),
                None => Ok(checked_literal(token, self.cx) as f64),
            },
            Kind::Name
                if let Some(function) = FUNCTIONS.get(token.keyword())
                    && cursor.eat(Kind::OpenParen).is_some() =>
            {
                match function {
                    Function::Unary(function) => {
                        finite(function(self.expression_before(Kind::CloseParen, cursor, depth)?), token)
                    }
                    Function::Binary(function) => {
                        let first = self.expression_before(Kind::Comma, cursor, depth)?;
                        finite(function(first, self.expression_before(Kind::CloseParen, cursor, depth)?), token)
                    }
                }
            }
            Kind::Name => self.name(token),
            _ => Err(token.unexpected("a value")),
        }
    }

    fn expression_before(&mut self, closer: Kind, cursor: &mut Cursor<'_, 's>, depth: u64) -> Result<f64> {
        let value = self.expression(cursor, 0, depth)?;
        cursor.expect(closer, if closer == Kind::Comma { "`,`" } else { "`)`" })?;
        Ok(value)
    }

    fn name(&mut self, name: &Token<'s>) -> Result<f64> {
        if let Some((_, value)) =
            [("pi", consts::PI), ("e", consts::E)].into_iter().find(|(word, _)| name.is_word(word))
        {
            return Ok(value);
        }
        let symbol = self.symbols.mention(name, self.cx)?;
        let symbol = self.symbols.locals.resolve_now(symbol);
        match self.symbols.get(symbol).value {
            Value::Constant(value) => Ok(value as f64),
            Value::At(_) => Err(Diagnostic::error(
                name.span,
                format!("{} is an address, and a constant is needed here", quoted(name.text)),
            )),
            _ => Err(not_known(symbol, name.span, self.symbols, self.cx)),
        }
    }

    /// `text-as-value`, for `tokens` that have given `as_text`.
    fn check_texts(&mut self, tokens: &[Token<'s>], as_text: f64) {
        // Terms that are added in another order may round in another way.
        const ROUNDING: f64 = 1e-12;
        if has_marks(tokens)
            && let Ok(as_values) = self.expression(&mut Cursor::over(&with_texts_grouped(tokens)), 0, 0)
            && (as_values - as_text).abs() > ROUNDING * as_text.abs()
        {
            report_misread_text(tokens, true, self.cx);
        }
    }
}
