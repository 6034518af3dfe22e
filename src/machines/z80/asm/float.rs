//! `FLOAT`, whose expressions are in doubles and have functions.

use std::f64::consts;

use super::Assembler;
use crate::machines::z80::float::FloatFormat;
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
    let outside = || {
        Diagnostic::error(
            operator.span,
            format!("this is outside the domain or the range of {}", quoted(operator.text)),
        )
    };
    result.is_finite().then_some(result).ok_or_else(outside)
}

impl<'s> Assembler<'_, 's> {
    pub fn floats(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        let mut tokens = operands.rest().to_vec();
        self.text_macros.sums.write_out(&mut tokens)?;
        self.for_each_item(Cursor::after(operands.previous(), &tokens), |assembler, operands| {
            let start = *operands;
            let format = assembler.float_format;
            let value = assembler.real(operands, 0, 0)?;
            assembler.check_texts_in_float(operands.since(start), value);
            let misfit = || {
                Diagnostic::error(
                    span_of(operands.since(start)),
                    format!("{value:e} does not fit the format {}", format.name),
                )
            };
            assembler.emit(&format.encode(value).filter(|_| !value.is_nan()).ok_or_else(misfit)?);
            Ok(())
        })
    }

    pub fn set_float_format(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let name = operands.expect(Kind::Name, "a format's name")?;
        let format = FloatFormat::named(name.text).map_err(|message| Diagnostic::error(name.span, message))?;
        if format != self.float_format {
            self.undefine(&self.float_format.symbol());
            self.predefine_constant(self.sources.keep(format.symbol()), 1);
            self.float_format = format;
        }
        operands.finish()
    }

    /// An expression whose operators bind at least as tightly as `weakest`.
    pub fn real(&mut self, cursor: &mut Cursor<'_, 's>, weakest: u8, depth: u64) -> Result<f64> {
        let mut left = self.real_term(cursor, depth + 1)?;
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
            let right = self.real(cursor, of_right, depth + 1)?;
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

    fn real_term(&mut self, cursor: &mut Cursor<'_, 's>, depth: u64) -> Result<f64> {
        let Some(token) = cursor.advance() else { return Err(cursor.expected("a value")) };
        NESTING.check(depth, token.span)?;
        let decimal = || str::from_utf8(token.text).ok()?.trim_end_matches(['d', 'D']).parse().ok();
        match token.kind {
            Kind::Plus => self.real_term(cursor, depth + 1),
            Kind::Minus => self.real_term(cursor, depth + 1).map(|value| -value),
            Kind::OpenParen => self.real_before(Kind::CloseParen, cursor, depth),
            Kind::Real | Kind::Number | Kind::Character => Ok(decimal().unwrap_or_else(|| self.literal(token) as f64)),
            Kind::Name => match FUNCTIONS.get(token.keyword()).filter(|_| cursor.eat(Kind::OpenParen).is_some()) {
                Some(Function::Unary(function)) => {
                    finite(function(self.real_before(Kind::CloseParen, cursor, depth)?), token)
                }
                Some(Function::Binary(function)) => {
                    let first = self.real_before(Kind::Comma, cursor, depth)?;
                    finite(function(first, self.real_before(Kind::CloseParen, cursor, depth)?), token)
                }
                None => self.real_name(token),
            },
            _ => Err(token.unexpected("a value")),
        }
    }

    fn real_before(&mut self, closer: Kind, cursor: &mut Cursor<'_, 's>, depth: u64) -> Result<f64> {
        let value = self.real(cursor, 0, depth)?;
        cursor.expect(closer, if closer == Kind::Comma { "`,`" } else { "`)`" }).map(|_| value)
    }

    fn real_name(&mut self, name: &Token<'s>) -> Result<f64> {
        if let Some((_, value)) =
            [("pi", consts::PI), ("e", consts::E)].into_iter().find(|(word, _)| name.is_word(word))
        {
            return Ok(value);
        }
        let symbol = self.mention(name)?;
        let symbol = self.symbols.settle_now(symbol);
        match self.object.module.symbols[symbol].value {
            Value::Constant(value) => Ok(value as f64),
            Value::At(_) => Err(Diagnostic::error(
                name.span,
                format!("{} is an address, and a constant is needed here", quoted(name.text)),
            )),
            _ => Err(self.not_known(symbol, name.span)),
        }
    }
}
