//! The checks and the messages that all readers of values share.

use std::ops::RangeInclusive;

use super::symbols::Symbols;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::directive::Scope;
use crate::machines::z80::asm::z88dk::lexer::{is_too_long, literal};
use crate::machines::z80::checks;
use crate::machines::z80::object::{fits_32_bits, long_number};
use crate::object::{SymbolId, Value};
use crate::source::{Diagnostic, Hint, Result, Span, near_name_fix, quoted, range_hint};
use crate::syntax::Token;

/// The value of a number or a character, with a message if it has lost bits.
#[inline]
pub fn checked_literal(token: &Token, cx: &mut Context) -> i64 {
    if is_too_long(token) {
        cx.report(long_literal(token));
    }
    literal(token)
}

#[cold]
fn long_literal(token: &Token) -> Diagnostic {
    let message = format!("{} does not fit in 32 bits", quoted(token.text));
    let help = format!("its low 32 bits are ${:X}; store a wider number in parts", token.value as u32);
    Diagnostic::named(&checks::LONG_NUMBER, token.span, message).help(help)
}

/// A value as a symbol, a condition or a constant operand takes it: in signed 32 bits.
#[inline]
pub fn narrowed(value: i64, place: impl FnOnce() -> Span, cx: &mut Context) -> i64 {
    if !fits_32_bits(value) {
        report_long_value(value, place(), cx);
    }
    (value as i32).into()
}

#[cold]
fn report_long_value(value: i64, span: Span, cx: &mut Context) {
    cx.report(long_number(&quoted(cx.sources.spelling(span)), value, span));
}

/// `what` names the value in a message, and `show` writes a number of the range's kind.
pub fn within(value: i64, range: RangeInclusive<i64>, what: &str, span: Span, show: fn(i64) -> String) -> Result<i64> {
    if range.contains(&value) {
        return Ok(value);
    }
    let error = Diagnostic::error(span, format!("{what} is out of range, with the value {}", show(value)));
    Err(error.help(range_hint(value, &range, show)))
}

/// The error for a symbol whose value is needed at `span`, and is not known there.
#[cold]
pub fn not_known(symbol: SymbolId, span: Span, symbols: &Symbols, cx: &Context) -> Diagnostic {
    let symbol = symbols.get(symbol);
    let error = |why| Diagnostic::error(cx.sources.narrow(span, symbol.name), format!("{} {why}", quoted(symbol.name)));
    match symbol.value {
        Value::Failed => Diagnostic::already_reported(),
        Value::Computed(_) => error("has no value until the link, and one is needed here")
            .note(symbol.span, "it is defined by an address, or by a name that was not known there"),
        _ => error("is not defined above, and its value is needed here").hint(near_symbol(symbol.name, symbols, cx)),
    }
}

/// A hint that gives the symbol which `name` may be a slip for.
pub fn near_symbol(name: &[u8], symbols: &Symbols, cx: &Context) -> Option<Hint> {
    if !cx.diagnostics().wants_hints() {
        return None;
    }
    let known = symbols
        .iter()
        .filter(|(_, symbol, _)| !symbol.name.starts_with(b"__autolabel_"))
        .filter(|(_, symbol, state)| !state.is_retired && (symbol.is_defined_here() || state.scope != Scope::Local));
    near_name_fix(name, known.map(|(_, symbol, _)| symbol.name))
}
