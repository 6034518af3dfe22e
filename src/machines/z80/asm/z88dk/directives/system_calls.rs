//! The calls into the systems of particular computers: the Z88, and TI's calculators.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::output::{Fields, Values};
use crate::machines::z80::checks;
use crate::machines::z80::isa::{Class, Ti, Usage};
use crate::machines::z80::object::Slot;
use crate::source::{Diagnostic, Result};
use crate::syntax::{Cursor, Kind, span_of};

const RST_08: u8 = 0xcf;
const RST_18: u8 = 0xdf;
const RST_20: u8 = 0xe7;
const RST_28: u8 = 0xef;
const CALL: u8 = 0xcd;

const CALL_TARGET: Slot = Slot { class: Class::U16, usage: Usage::Target };

pub fn call_oz<'s>(mut operands: Cursor<'_, 's>, values: &mut Values<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
    let [low, high, ..] = values.known_in(&mut operands, 0..=0xffff, "the call", cx)?.to_le_bytes();
    values.sections_mut().emit(&[RST_20, low, high][..if high == 0 { 2 } else { 3 }]);
    operands.finish()
}

pub fn call_package<'s>(mut operands: Cursor<'_, 's>, values: &mut Values<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
    if cx.cpu().is_rabbit() {
        return Err(Diagnostic::error(operands.previous().span, "a Rabbit has no `rst 8`, which `CALL_PKG` needs"));
    }
    let tokens = operands.rest();
    // z88dk's library calls `pkg_ayt`, which is 0.
    let lowest = if tokens.iter().any(|token| token.kind == Kind::Name) { 0 } else { 1 };
    let call = values.known_in(&mut operands, lowest..=0xffff, "the call", cx)?;
    if call == 0 {
        cx.report(Diagnostic::named(&checks::ODD_VALUE, span_of(tokens), "a package call should not be 0"));
    }
    let [low, high, ..] = call.to_le_bytes();
    values.sections_mut().emit(&[RST_08, low, high]);
    operands.finish()
}

pub fn call_floating_point<'s>(
    mut operands: Cursor<'_, 's>,
    values: &mut Values<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let call = values.known_in(&mut operands, 1..=254, "the call", cx)?;
    values.sections_mut().emit(&[RST_18, call as u8]);
    operands.finish()
}

pub fn invoke<'s>(mut operands: Cursor<'_, 's>, fields: &mut Fields<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
    let opcode = match cx.cpu().ti() {
        Some(Ti::Ti83) => CALL,
        Some(Ti::Ti83Plus) => RST_28,
        None => return Err(Diagnostic::error(operands.previous().span, "`INVOKE` is only for ti83 and ti83plus")),
    };
    let tokens = operands.rest();
    let call = fields.values().known_in(&mut operands, 0..=i32::MAX.into(), "the call", cx)?;
    if !CALL_TARGET.takes(call) {
        fields.judge_last_value(CALL_TARGET, call, tokens, cx);
    }
    let [low, high, ..] = call.to_le_bytes();
    fields.sections().emit(&[opcode, low, high]);
    operands.finish()
}
