//! `DUP`, `WHILE`, `IRP` and `.3`.

use std::rc::Rc;

use super::macros::PARAMETERS;
use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::expression::{self, Bits, Value};
use crate::machines::z80::asm::classic::input::{
    Arguments, Body, Counter, Inputs, Reading, Rounds, Text, split_arguments,
};
use crate::machines::z80::asm::classic::names::SymbolKind;
use crate::source::{Diagnostic, Result};
use crate::syntax::{Cursor, Kind, Token, digits_value};

const ANY_COUNT: std::ops::RangeInclusive<i64> = 0..=i32::MAX as i64;

/// The operands of `DUP` or `REPT`.
pub fn counted<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Rounds<'s>> {
    let left = expression::read_within(operands, ANY_COUNT, "a count", cx)? as u32;
    if operands.eat(Kind::Comma).is_none() {
        return Ok(Rounds::Counted { left, counter: None });
    }
    let name = operands.expect(Kind::Name, "the name of a counter")?;
    let mut number_or = |usual| match operands.eat(Kind::Comma) {
        Some(_) => expression::read(operands, Bits::Word, cx).map(|value| value.number),
        None => Ok(usual),
    };
    let first = number_or(0)?;
    let step = number_or(1)?;
    cx.note_value(first);
    let symbol = cx.names.claim(name.text, false);
    Ok(Rounds::Counted { left, counter: Some(Counter { symbol, span: name.span, next: first, step }) })
}

/// The operand of `WHILE`.
pub fn conditional<'s>(operands: &mut Cursor<'_, 's>) -> Rounds<'s> {
    let word = *operands.previous();
    Rounds::While([&[word], operands.take_rest()].concat())
}

/// The operands of `IRP`.
pub fn each<'s>(body: &Body<'s>, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Rounds<'s>> {
    let name = operands.expect(Kind::Name, "the name of a parameter")?;
    PARAMETERS.check(1 + body.arguments.as_ref().map_or(0, |outer| outer.parameter_count()) as u64, name.span)?;
    operands.expect(Kind::Comma, "`,` and the arguments")?;
    let mut values = split_arguments(operands.take_rest(), cx)?;
    values.reverse();
    Ok(Rounds::Each { parameter: Rc::new([name.text]), values, outer: body.arguments.clone() })
}

/// Whether the word is the `.3` or the dot of `.(n)` that repeats a statement.
#[inline]
pub fn is_times(word: &Token) -> bool {
    matches!(word.text, [b'.', digits @ ..] if digits.iter().all(u8::is_ascii_digit))
}

/// `.3 inc a`, or `.(n) inc a`.
pub fn times<'s>(operands: &mut Cursor<'_, 's>, inputs: &mut Inputs<'s>, cx: &mut Context<'s>) -> Result<()> {
    let word = operands.previous();
    let left = match digits_value(&word.text[1..], 10) {
        Ok(count) => count.min(*ANY_COUNT.end()) as u32,
        Err(_) => {
            operands.expect(Kind::OpenParen, "a count in `( )`")?;
            let count = expression::read_within(operands, ANY_COUNT, "a count", cx)?;
            operands.expect(Kind::CloseParen, "`)`")?;
            count as u32
        }
    };
    if operands.is_at_end() {
        return Err(operands.expected("a statement to repeat"));
    }
    let body = Body::whole(Rc::new(Text::of_statement(operands.take_rest())), None);
    inputs.enter(body, Reading::Repeat(Rounds::Counted { left, counter: None }), word.span.chain, word, cx)
}

/// At the end of the innermost frame: starts its next round, and says whether there is one.
pub fn start_round<'s>(inputs: &mut Inputs<'s>, cx: &mut Context<'s>) -> Result<bool> {
    let frame = inputs.current();
    cx.names.return_to(frame.scope);
    let Reading::Repeat(rounds) = &mut frame.reading else { return Ok(false) };
    match rounds {
        Rounds::Counted { left: 0, .. } => return Ok(false),
        Rounds::Counted { left, counter } => {
            *left -= 1;
            if let Some(counter) = counter {
                let value = Value::of(counter.next);
                counter.next = counter.next.wrapping_add(counter.step);
                cx.define(counter.symbol, value, SymbolKind::Variable, cx.memory.page_at(value.number), counter.span)?;
            }
        }
        Rounds::Each { parameter, values, outer } => {
            let Some(value) = values.pop() else { return Ok(false) };
            let arguments = Arguments { parameters: parameter.clone(), values: vec![value], outer: outer.clone() };
            frame.body.arguments = Some(Rc::new(arguments));
        }
        Rounds::While(statement) => {
            let statement = statement.clone();
            if !holds(&statement, inputs, cx)? {
                return Ok(false);
            }
        }
    }
    let frame = inputs.current();
    frame.position = frame.body.statements.start;
    Ok(true)
}

/// A guess might never turn false, and so ends the loop.
fn holds<'s>(statement: &[Token<'s>], inputs: &mut Inputs<'s>, cx: &mut Context<'s>) -> Result<bool> {
    let word = &statement[0];
    cx.spend(2 * statement.len(), word.span)?;
    if statement.len() == 1 {
        return Err(Diagnostic::error(word.span, "a condition is missing"));
    }
    let condition = inputs.expand_defines(&statement[1..], cx)?;
    let mut cursor = Cursor::after(word, &condition);
    let value = expression::read(&mut cursor, Bits::Truth, cx)?;
    cursor.finish()?;
    Ok(value.number != 0 && !value.is_guess)
}
