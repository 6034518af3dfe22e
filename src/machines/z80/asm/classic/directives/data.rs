//! The directives that store data.

use bstr::ByteSlice;

use crate::machines::z80::asm::classic::context::{BYTES_PER_STEP, Context};
use crate::machines::z80::asm::classic::expression::{self, Bits, Value, strings};
use crate::machines::z80::asm::classic::fields::{self, BYTE};
use crate::machines::z80::asm::classic::memory::Fill;
use crate::machines::z80::asm::classic::verbs::Ending;
use crate::machines::z80::checks;
use crate::source::{Diagnostic, Result, Span, counted, quoted};
use crate::syntax::{Cursor, Kind, Token, digit_value, span_of, spell};

pub fn values<'s>(size: usize, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    loop {
        let bytes = fields::read(fields::of_size(size), operands, cx)?;
        cx.memory.push(&bytes[..size]);
        if operands.eat(Kind::Comma).is_none() {
            return Ok(());
        }
    }
}

/// `DB` and its like.
pub fn bytes<'s>(ending: Ending, has_addend: bool, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    let mut addend = 0;
    if has_addend {
        addend = fields::read_byte(operands, cx)?;
        operands.eat(Kind::Comma);
    }
    read_bytes(operands, cx, |bytes, is_string, cx| {
        bytes.iter_mut().for_each(|byte| *byte = byte.wrapping_add(addend));
        if is_string && ending == Ending::HighBit {
            strings::set_high_bit(bytes);
        }
        cx.memory.push(bytes);
    })?;
    if ending == Ending::Zero {
        cx.memory.push(&[0]);
    }
    Ok(())
}

/// Hands each item of a list to `take`, and says whether it is a string.
#[inline]
fn read_bytes<'s>(
    operands: &mut Cursor<'_, 's>,
    cx: &mut Context<'s>,
    mut take: impl FnMut(&mut [u8], bool, &mut Context<'s>),
) -> Result<()> {
    let mut previous: &[Token] = &[];
    loop {
        let start = *operands;
        match string_item(operands, cx)? {
            Some(mut bytes) => {
                let is_character = bytes.len() == 1 && operands.previous().text[0] == b'\'';
                cx.spend(bytes.len() / 16, operands.previous().span)?;
                take(&mut bytes, !is_character, cx);
            }
            None => {
                let value = expression::read(operands, Bits::Byte, cx)?;
                let item = operands.since(start);
                let next = || operands.rest().split(|token| token.kind == Kind::Comma).nth(1).unwrap_or_default();
                let is_low_byte = || is_high_byte_of(previous, item) || is_high_byte_of(next(), item);
                take(&mut fields::encode(&BYTE, value, item, is_low_byte, cx)[..1], false, cx);
            }
        }
        previous = operands.since(start);
        if operands.eat(Kind::Comma).is_none() {
            return Ok(());
        }
    }
}

pub fn byte_list<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Vec<u8>> {
    let mut list = Vec::new();
    read_bytes(operands, cx, |bytes, _, _| list.extend_from_slice(bytes))?;
    Ok(list)
}

/// Nothing if the item is an expression, which only a string of one byte may start.
#[inline]
fn string_item(operands: &mut Cursor, cx: &mut Context) -> Result<Option<Vec<u8>>> {
    let [string @ Token { kind: Kind::String, .. }, rest @ ..] = operands.rest() else { return Ok(None) };
    let bytes = strings::bytes_of(string, cx);
    match rest.first().filter(|next| expression::is_infix(next)) {
        Some(_) if bytes.len() == 1 => Ok(None),
        Some(operator) => Err(Diagnostic::error(operator.span, "an operator cannot follow a string of several bytes")
            .help("make the last byte an item of its own, as in `\"ab\", 'c'|$80`")),
        None => {
            operands.advance();
            Ok(Some(bytes))
        }
    }
}

/// Whether `high` is `n/256` or `n>>8`, where `low` is `n`.
fn is_high_byte_of(high: &[Token], low: &[Token]) -> bool {
    let bare = |tokens: &[Token]| {
        let words = tokens.iter().filter(|token| token.kind.parenthesis() == 0);
        Vec::from_iter(words.map(|token| token.text.to_vec()))
    };
    let [whole @ .., operator, amount @ Token { kind: Kind::Number, .. }] = high else { return false };
    let shifts = operator.kind == Kind::ShiftRight || operator.is_word("shr");
    ((operator.kind == Kind::Slash && amount.value == 256) || (shifts && amount.value == 8)) && bare(whole) == bare(low)
}

/// `DH`.
pub fn hex(operands: &mut Cursor, cx: &mut Context) -> Result<()> {
    if operands.is_at_end() {
        return Err(operands.expected("pairs of hex digits"));
    }
    for token in operands.take_rest().iter().filter(|token| token.kind != Kind::Comma) {
        let text = if token.kind == Kind::String { strings::inside(token) } else { token.text };
        for pair in text.split(|byte| b" \t,".contains(byte)).flat_map(|word| word.chunks(2)) {
            match Vec::from_iter(pair.iter().map(|&digit| digit_value(digit)))[..] {
                [high @ 0..16, low @ 0..16] => cx.memory.push(&[(high << 4 | low) as u8]),
                _ => return Err(Diagnostic::error(token.span, format!("{} is no pair of hex digits", quoted(pair)))),
            }
        }
    }
    Ok(())
}

/// `DG`.
pub fn picture(operands: &mut Cursor, cx: &mut Context) -> Result<()> {
    if operands.is_at_end() {
        return Err(operands.expected("eight dots for each byte"));
    }
    let tokens = operands.take_rest();
    let text = spell(tokens);
    let dots = text.chars().filter(|dot| !dot.is_whitespace());
    let bits = Vec::from_iter(dots.map(|dot| u8::from(!"-._".contains(dot))));
    if !bits.len().is_multiple_of(8) {
        let message = format!("a byte takes eight dots, and this has {}", bits.len());
        return Err(Diagnostic::error(span_of(tokens), message));
    }
    for row in bits.chunks(8) {
        let byte = row.iter().fold(0, |byte, bit| byte << 1 | bit);
        cx.memory.push(&[byte]);
    }
    Ok(())
}

/// `DS`. Gives what kind of bytes it has added.
pub fn space<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Fill> {
    let start = *operands;
    let count = expression::read(operands, Bits::Word, cx)?;
    let span = span_of(operands.since(start));
    let mut list = if operands.eat(Kind::Comma).is_some() { byte_list(operands, cx)? } else { Vec::new() };
    let Ok(length) = usize::try_from(count.number) else {
        move_back(count, span, cx);
        return Ok(Fill::Reserved);
    };
    // A lone value is a fill, which may be needed no times.
    if list.len() > length.max(1) && !count.is_guess {
        let message = format!("the list has {}, and the count is only {length}", counted(list.len() as u64, "byte"));
        cx.report(Diagnostic::named(&checks::VALUE_RANGE, span, message));
    }
    let fill = if list.is_empty() { Fill::Reserved } else { Fill::Bytes };
    list.truncate(length);
    cx.memory.push(&list);
    copies(list.last().copied().unwrap_or(0), length - list.len(), span, cx)?;
    Ok(fill)
}

fn move_back(count: Value, span: Span, cx: &mut Context) {
    if count.is_guess {
        return;
    }
    let help = format!("if it pads to an address, the code has already passed that by {}", count.number.unsigned_abs());
    cx.report(Diagnostic::named(&checks::VALUE_RANGE, span, format!("the count is {}", count.number)).help(help));
    // Where that is an error, the layout stays as it is, and draws no more.
    if !cx.diagnostics.wants(&checks::VALUE_RANGE) {
        cx.memory.move_to(cx.memory.address().wrapping_add(count.number) as u16 as u32, true, span);
    }
}

pub fn copies(byte: u8, count: usize, span: Span, cx: &mut Context) -> Result<()> {
    cx.memory.push_copies(byte, count, span)?;
    cx.spend(count / BYTES_PER_STEP, span)
}

/// The operands of `ALIGN`: how many bytes follow `position`, and their value if they are no gap.
pub fn padding<'s>(position: i32, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<(usize, Option<u8>)> {
    let start = *operands;
    let boundary =
        if operands.is_at_end() { 4 } else { expression::read_within(operands, 1..=1 << 16, "an alignment", cx)? };
    if !boundary.is_power_of_two() {
        let message = format!("an alignment is a power of two, not {boundary}");
        return Err(Diagnostic::error(span_of(operands.since(start)), message));
    }
    let fill = operands.eat(Kind::Comma).map(|_| fields::read_byte(operands, cx)).transpose()?;
    Ok((position.wrapping_neg() as usize & (boundary - 1), fill))
}

pub fn align<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Fill> {
    let word = operands.previous();
    let (count, fill) = padding(cx.memory.address(), operands, cx)?;
    copies(fill.unwrap_or(0), count, word.span, cx)?;
    Ok(if fill.is_some() { Fill::Bytes } else { Fill::Gap })
}
