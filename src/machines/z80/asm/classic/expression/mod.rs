//! Expressions, which are worked out as they are read.
//!
//! A name that has no value yet gives 0, and makes the result a *guess*. No check looks at a guess, since a later pass
//! will know better. A fault travels with its operand, and is reported only if it reaches the result: `&&`, `||` and
//! `? :` drop that of a side which they do not need.

mod operators;
mod pasmo;
pub mod strings;
mod terms;

use std::ops::RangeInclusive;

pub use self::operators::is_word_operator;
use self::operators::{Binary, Prefix};
use self::pasmo::{Pasmo, Term};
use super::context::Context;
use super::style::{Style, two_readings};
use crate::source::{Diagnostic, Result, Span, decimal, quoted, range_hint};
use crate::syntax::precedence::{Infix, Opening, Power, Reader, Yard};
use crate::syntax::{Cursor, Kind, Token, span_of, spell};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Value {
    pub number: i32,
    /// A label or `$` has gone into it.
    pub is_address: bool,
    pub is_guess: bool,
}

impl Value {
    pub const GUESS: Self = Self { number: 0, is_address: false, is_guess: true };

    pub fn of(number: i32) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn address(number: i32) -> Self {
        Self { is_address: true, ..Self::of(number) }
    }

    /// In the last pass, a guess comes only of a fault that has its own message.
    pub fn blame(self, error: Diagnostic) -> Diagnostic {
        if self.is_guess { Diagnostic::already_reported() } else { error }
    }
}

/// What counts of a value, where its two readings are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bits {
    Word,
    Byte,
    Truth,
    /// A byte that starts with its sign, after an index register.
    Displacement,
}

#[derive(Clone, Copy)]
enum Fault<'s> {
    Undefined(&'s [u8]),
    Other(&'static str),
}

#[derive(Clone, Copy)]
pub struct Operand<'s> {
    pub value: Value,
    /// It is a label, with no operator.
    pub is_label: bool,
    fault: Option<(Fault<'s>, Span)>,
}

impl<'s> Operand<'s> {
    fn failed(fault: Fault<'s>, span: Span) -> Self {
        Self { fault: Some((fault, span)), ..Value::GUESS.into() }
    }

    /// The result of an operator that needs both this operand and `other`.
    fn with(self, other: Self, number: i32) -> Self {
        let is_address = self.value.is_address || other.value.is_address;
        let is_guess = self.value.is_guess || other.value.is_guess;
        Self { value: Value { number, is_address, is_guess }, is_label: false, fault: self.fault.or(other.fault) }
    }
}

impl From<Value> for Operand<'_> {
    fn from(value: Value) -> Self {
        Self { value, is_label: false, fault: None }
    }
}

#[derive(Clone, Copy)]
enum Operator {
    Prefix(Prefix),
    Binary(Binary),
    Choose,
    /// `{e}` or `{b e}`, with the bytes that it reads.
    Peek(u8),
}

/// The buffers, which are kept from one expression to the next.
#[derive(Default)]
pub struct Stacks<'s> {
    yard: Yard<Operator>,
    operands: Vec<Operand<'s>>,
    terms: Vec<Term>,
    pasmo: Pasmo,
    /// A name has had no value in this pass.
    pub has_met_undefined_name: bool,
}

pub fn is_infix(token: &Token) -> bool {
    Binary::of(token).is_some() || token.kind == Kind::Question
}

#[inline]
pub fn read<'s>(cursor: &mut Cursor<'_, 's>, bits: Bits, cx: &mut Context<'s>) -> Result<Value> {
    read_operand(cursor, bits, cx).map(|operand| operand.value)
}

/// A number that must lie in `range`. `what` is its name in a message.
pub fn read_within<'s>(
    cursor: &mut Cursor<'_, 's>,
    range: RangeInclusive<i64>,
    what: &str,
    cx: &mut Context<'s>,
) -> Result<usize> {
    let start = *cursor;
    let value = read(cursor, Bits::Word, cx)?;
    let number = value.number.into();
    if range.contains(&number) {
        return Ok(number as usize);
    }
    let error = Diagnostic::error(span_of(cursor.since(start)), format!("{what} cannot be {number}"));
    Err(value.blame(error.help(range_hint(number, &range, decimal))))
}

/// The same after a comma, if there is one.
pub fn read_optional<'s>(
    cursor: &mut Cursor<'_, 's>,
    range: RangeInclusive<i64>,
    what: &str,
    cx: &mut Context<'s>,
) -> Result<Option<usize>> {
    cursor.eat(Kind::Comma).map(|_| read_within(cursor, range, what, cx)).transpose()
}

#[inline]
pub fn read_operand<'s>(cursor: &mut Cursor<'_, 's>, bits: Bits, cx: &mut Context<'s>) -> Result<Operand<'s>> {
    let operand = match cursor.rest() {
        [sign, number] if bits == Bits::Displacement && number.kind == Kind::Number => {
            *cursor = Cursor::after(number, &[]);
            Value::of(if sign.kind == Kind::Minus { -number.value } else { number.value } as i32).into()
        }
        [term, rest @ ..] if rest.first().is_none_or(|next| next.kind == Kind::Comma) => {
            cursor.advance();
            terms::read(term, cursor, cx)?.0
        }
        [open, term, close] if open.kind == Kind::OpenParen && close.kind == Kind::CloseParen => {
            *cursor = Cursor::after(close, &[]);
            terms::read(term, &mut Cursor::after(term, std::slice::from_ref(close)), cx)?.0
        }
        _ => read_compound(cursor, bits, cx)?,
    };
    if let Some((fault, span)) = operand.fault {
        report(fault, span, cx);
    }
    Ok(operand)
}

fn read_compound<'s>(cursor: &mut Cursor<'_, 's>, bits: Bits, cx: &mut Context<'s>) -> Result<Operand<'s>> {
    let start = *cursor;
    let mut yard = std::mem::take(&mut cx.stacks.yard);
    cx.stacks.operands.clear();
    cx.stacks.terms.clear();
    let mut reading = Reading { cx, is_plain_sum: true };
    let outcome = yard.read(&mut reading, cursor);
    let may_differ = !reading.is_plain_sum || bits == Bits::Truth || bits == Bits::Displacement;
    cx.stacks.yard = yard;
    outcome?;
    let operand = cx.stacks.operands[0];
    if may_differ && !operand.value.is_guess {
        compare_readings(start, *cursor, operand.value.number, bits, cx);
    }
    Ok(operand)
}

#[cold]
fn report(fault: Fault, span: Span, cx: &mut Context) {
    cx.stacks.has_met_undefined_name |= matches!(fault, Fault::Undefined(_));
    match fault {
        Fault::Undefined(_) if cx.names.is_first_pass => {}
        Fault::Undefined(name) => cx.report(terms::undefined(name, span, cx)),
        Fault::Other(reason) => cx.report(Diagnostic::error(span, reason)),
    }
}

fn compare_readings<'t, 's>(mut start: Cursor<'t, 's>, end: Cursor<'t, 's>, number: i32, bits: Bits, cx: &mut Context) {
    let tokens = end.since(start);
    match (cx.marks.style(), bits, tokens[0].kind) {
        (Style::Sjasmplus, ..) | (Style::Unmarked, Bits::Displacement, Kind::Minus) => return,
        (_, Bits::Displacement, Kind::Plus) => _ = start.advance(),
        _ => {}
    }
    let Some(by_pasmo) = cx.stacks.pasmo.read(start, &cx.stacks.terms, end.rest().len()) else { return };
    let differs = match bits {
        Bits::Word => number as u16 != by_pasmo,
        Bits::Byte | Bits::Displacement => number as u8 != by_pasmo as u8,
        Bits::Truth => (number != 0) != (by_pasmo != 0),
    };
    if differs {
        let by_pasmo = if bits == Bits::Displacement { by_pasmo.cast_signed().into() } else { i32::from(by_pasmo) };
        let message = format!("sjasmplus and pasmo read {} differently", quoted(spell(tokens)));
        let help = format!(
            "it is {number} in sjasmplus and {by_pasmo} in pasmo, which has its own precedence and unsigned 16 bits; \
             settle it with parentheses, with `~` or `!` for `NOT`, or with a mask such as `& $ffff`"
        );
        cx.report(two_readings(span_of(tokens), message, help));
    }
}

/// sjasmplus's reading.
struct Reading<'a, 's> {
    cx: &'a mut Context<'s>,
    /// It has only `+`, `-` and `*` between operands, whose low 16 bits are the same in pasmo.
    is_plain_sum: bool,
}

impl Reading<'_, '_> {
    /// A word such as `high` is a name where no operand follows it, and in `high+1` if the program defines it.
    fn is_name(&mut self, word: &Token, cursor: &Cursor) -> bool {
        match cursor.peek() {
            _ if word.kind != Kind::Name => false,
            None | Some(Token { kind: Kind::Comma | Kind::CloseParen | Kind::CloseBracket, .. }) => true,
            Some(next) => !next.is_spaced && is_infix(next) && self.cx.names.find(word.text).is_some(),
        }
    }
}

impl<'t, 's> Reader<'t, 's> for Reading<'_, 's> {
    type Operator = Operator;

    #[inline]
    fn opening(&mut self, token: &'t Token<'s>, cursor: &mut Cursor<'t, 's>) -> Result<Opening<Operator>> {
        if let Some(prefix) = Prefix::of(token).filter(|_| !self.is_name(token, cursor)) {
            return Ok(Opening::Prefix(Operator::Prefix(prefix), Power::MAX));
        }
        match (token.kind, cursor.rest()) {
            (Kind::OpenParen, _) => Ok(Opening::Bracket(Kind::CloseParen)),
            (Kind::OpenBrace, [b, next, ..]) if b.is_word("b") && next.is_spaced && next.kind != Kind::CloseBrace => {
                cursor.advance();
                Ok(Opening::Enclosing(Operator::Peek(1), Kind::CloseBrace))
            }
            (Kind::OpenBrace, _) => Ok(Opening::Enclosing(Operator::Peek(2), Kind::CloseBrace)),
            (_, rest) => {
                let (operand, is_in_pasmo) = terms::read(token, cursor, self.cx)?;
                let value = is_in_pasmo.then_some(operand.value.number as u16);
                self.cx.stacks.terms.push(Term { first: rest.len(), last: cursor.rest().len(), value });
                self.cx.stacks.operands.push(operand);
                Ok(Opening::Operand)
            }
        }
    }

    #[inline]
    fn infix(&mut self, token: &Token) -> Option<Infix<Operator>> {
        match Binary::of(token) {
            Some(binary) => Some(Infix::GroupsLeft(Operator::Binary(binary), binary.power())),
            None => (token.kind == Kind::Question).then_some(Infix::Choice(Operator::Choose)),
        }
    }

    #[inline]
    fn apply(&mut self, operator: Operator, span: Span) -> Result<()> {
        self.is_plain_sum &= matches!(operator, Operator::Binary(Binary::Add | Binary::Subtract | Binary::Multiply));
        let Context { stacks, memory, .. } = self.cx;
        let mut pop = || stacks.operands.pop().expect("every operator has its operands");
        let last = pop();
        let failed = |operand: Operand<'s>, reason| match operand.value.is_guess {
            true => operand.with(operand, 0),
            false => Operand::failed(Fault::Other(reason), span),
        };
        let result = match operator {
            Operator::Prefix(prefix) => last.with(last, prefix.compute(last.value.number)),
            Operator::Binary(binary) => {
                let left = pop();
                let is_settled = matches!((binary, left.value.number != 0), (Binary::And, false) | (Binary::Or, true));
                match binary.compute(left.value.number, last.value.number) {
                    Some(number) => left.with(if is_settled { left } else { last }, number),
                    None => failed(left.with(last, 0), "division by zero"),
                }
            }
            Operator::Choose => {
                let then = pop();
                let condition = pop();
                let chosen = if condition.value.number != 0 { then } else { last };
                condition.with(chosen, chosen.value.number)
            }
            Operator::Peek(size) => match memory.peek(last.value.number, size.into()) {
                Ok(number) => {
                    let value = Value { number, is_address: false, ..last.value };
                    Operand { value, is_label: false, ..last }
                }
                Err(reason) => failed(last, reason),
            },
        };
        stacks.operands.push(result);
        Ok(())
    }
}
