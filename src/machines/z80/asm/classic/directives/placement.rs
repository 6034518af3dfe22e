//! The directives that say where bytes go: addresses, devices and their pages.

use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::expression::{self, Bits, Value};
use crate::machines::z80::asm::classic::memory::{Choice, Device, Displacement, MODELS, Overflow};
use crate::machines::z80::checks;
use crate::machines::z80::format::spectrum::{LOWEST_RAMTOP, MEMORY, USUAL_RAMTOP};
use crate::source::{Diagnostic, Result, near_name_fix, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of};

/// An address, which is cut to 16 bits.
pub fn read_address<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Value> {
    let start = *operands;
    let value = expression::read(operands, Bits::Word, cx)?;
    if u16::try_from(value.number).is_err() && !value.is_guess {
        let message = format!("the address {} is outside 0 to 65535", value.number);
        cx.report(Diagnostic::named(&checks::VALUE_RANGE, span_of(operands.since(start)), message));
    }
    Ok(Value { number: value.number & 0xffff, ..value })
}

pub fn origin<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    let word = operands.previous();
    let address = read_address(operands, cx)?;
    cx.memory.move_to(address.number as u32, address.is_address, word.span.to(operands.previous().span));
    if operands.eat(Kind::Comma).is_some() { page(word, operands, cx) } else { Ok(()) }
}

pub fn displace<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    let word = operands.previous();
    if let Some(outer) = cx.memory.displacement {
        let error = Diagnostic::error(word.span, format!("{} does not nest", quoted(word.text)));
        return Err(error.note(outer.opener, "this one is still open").help("end that with `ENT` first"));
    }
    let address = read_address(operands, cx)?.number;
    let page = operands.eat(Kind::Comma).map(|_| read_page(word, 1, operands, cx)).transpose()?;
    cx.memory.displacement = Some(Displacement { opener: word.span, address, page });
    Ok(())
}

pub fn device_for<'c>(word: &Token, cx: &'c mut Context) -> Result<&'c mut Device> {
    cx.memory.device_mut().ok_or_else(|| {
        Diagnostic::error(word.span, format!("{} needs a device", quoted(word.text)))
            .help("put a line such as `DEVICE ZXSPECTRUM48` first")
    })
}

/// The first of `count` pages in a row.
pub fn read_page<'s>(word: &Token, count: usize, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<u16> {
    let last = device_for(word, cx)?.model().page_count - count;
    Ok(expression::read_within(operands, 0..=last as i64, "the page", cx)? as u16)
}

/// By its number, or by its address.
fn read_slot<'s>(word: &Token, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<usize> {
    let size = device_for(word, cx)?.model().page_size();
    let start = *operands;
    let value = expression::read(operands, Bits::Word, cx)?;
    match usize::try_from(value.number) {
        Ok(slot) if slot < MEMORY / size => Ok(slot),
        Ok(address @ ..MEMORY) if address.is_multiple_of(size) => Ok(address / size),
        _ => {
            let error = Diagnostic::error(span_of(operands.since(start)), format!("there is no slot {}", value.number));
            let help = format!("give a number from 0 to {}, or a slot's first address", MEMORY / size - 1);
            Err(value.blame(error.help(help)))
        }
    }
}

/// Nothing for `NONE`.
pub fn device<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<Option<Choice>> {
    let name = operands.expect(Kind::Name, "the name of a device")?;
    if name.is_word("none") {
        return Ok(None);
    }
    let model = MODELS.iter().find(|model| model.name.as_bytes().eq_ignore_ascii_case(name.text)).ok_or_else(|| {
        let names = MODELS.each_ref().map(|model| model.name);
        Diagnostic::error(name.span, format!("unknown device {}", quoted(name.text)))
            .help(format!("choose from: {}, NONE", names.join(", ")))
            .hint(near_name_fix(name.text, names))
    })?;
    let start = *operands;
    let given = operands.eat(Kind::Comma).map(|_| expression::read(operands, Bits::Word, cx)).transpose()?;
    let given = given.unwrap_or_default();
    let ramtop = match (given.number, u16::try_from(given.number)) {
        (-1, _) => None,
        (0, _) => Some(USUAL_RAMTOP),
        (_, Ok(ramtop @ LOWEST_RAMTOP..)) => Some(ramtop),
        (number, _) => {
            let error = Diagnostic::error(span_of(&operands.since(start)[1..]), format!("RAMTOP cannot be {number}"));
            let help = "it lies from $5d00 to $ffff, or is -1 for memory that starts as zeros";
            return Err(given.blame(error.help(help)));
        }
    };
    Ok(Some(Choice { model, ramtop: ramtop.filter(|_| model.has_basic()) }))
}

pub fn slot<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    let word = operands.previous();
    device_for(word, cx)?.current_slot = read_slot(word, operands, cx)?;
    Ok(())
}

pub fn page<'s>(word: &Token, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    let page = read_page(word, 1, operands, cx)?;
    let device = device_for(word, cx)?;
    device.slots[device.current_slot].page = page;
    Ok(())
}

pub fn mmu<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    let word = operands.previous();
    let first = read_slot(word, operands, cx)?;
    let (last, overflow) = match operands.rest() {
        [] | [Token { kind: Kind::Comma, .. }, ..] => (first, Overflow::RunsOn),
        [letter, comma, ..]
            if comma.kind == Kind::Comma
                && let Some(overflow) = overflow_named(letter) =>
        {
            operands.advance();
            (first, overflow)
        }
        _ => (read_slot(word, operands, cx)?, Overflow::RunsOn),
    };
    if last < first {
        return Err(Diagnostic::error(operands.previous().span, format!("the last slot lies before slot {first}")));
    }
    operands.expect(Kind::Comma, "`,` and a page")?;
    let page = read_page(word, last - first + 1, operands, cx)?;
    for (slot, page) in device_for(word, cx)?.slots[first..=last].iter_mut().zip(page..) {
        slot.page = page;
        slot.overflow = overflow;
    }
    if operands.eat(Kind::Comma).is_some() {
        let address = read_address(operands, cx)?;
        cx.memory.move_to(address.number as u32, address.is_address, word.span);
    }
    Ok(())
}

fn overflow_named(letter: &Token) -> Option<Overflow> {
    let letters = [("n", Overflow::NextPage), ("e", Overflow::Error), ("w", Overflow::Warning)];
    letters.into_iter().find_map(|(name, overflow)| letter.is_word(name).then_some(overflow))
}
