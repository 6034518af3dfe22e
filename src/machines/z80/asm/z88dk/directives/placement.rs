//! The directives that say where bytes go: `MODULE`, `SECTION`, `ORG`, `PHASE` and `ALIGN`.

use super::data::optional_filler;
use crate::machines::z80::asm::z88dk::context::{Context, STEPS_TO_KEEP};
use crate::machines::z80::asm::z88dk::output::{Fields, Symbols, Values, check_name};
use crate::machines::z80::object::Object;
use crate::source::Result;
use crate::syntax::{Cursor, Kind, Token};

/// The reserved words that may name a section or a module all the same.
const REGISTERS_AS_NAMES: &str = "a b c d e f h l i r m af bc de hl sp ix iy ixh ixl iyh iyl ip su xpc iir eir";

/// Reads the name of a section or a module, which is all of the operands.
fn plain_name<'t, 's>(mut operands: Cursor<'t, 's>, cx: &Context) -> Result<&'t Token<'s>> {
    let name = operands.expect(Kind::Name, "a name")?;
    if let Err(error) = check_name(name, cx)
        && !REGISTERS_AS_NAMES.split(' ').any(|register| name.is_word(register))
    {
        return Err(error);
    }
    operands.finish()?;
    Ok(name)
}

pub fn module<'s>(operands: Cursor<'_, 's>, object: &mut Object<'s>, cx: &Context) -> Result<()> {
    object.details.name = plain_name(operands, cx)?.text.into();
    Ok(())
}

pub fn section<'s>(operands: Cursor<'_, 's>, symbols: &mut Symbols<'s>, cx: &Context) -> Result<()> {
    symbols.sections_mut().switch_to(plain_name(operands, cx)?)?;
    symbols.locals.end_scope();
    Ok(())
}

pub fn origin<'s>(mut operands: Cursor<'_, 's>, values: &mut Values<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
    let span = operands.previous().span;
    let address = values.known_address(&mut operands, -1..=i32::MAX.into(), "the origin", cx)?;
    operands.finish()?;
    values.sections_mut().set_origin(address, span, cx)
}

pub fn phase<'s>(mut operands: Cursor<'_, 's>, values: &mut Values<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
    let address = values.known_address(&mut operands, 0..=cx.address_space() - 1, "the address", cx)?;
    values.sections_mut().set_phase(Some(address));
    values.symbols_mut().locals.end_scope();
    operands.finish()
}

pub fn dephase(operands: Cursor, symbols: &mut Symbols) -> Result<()> {
    operands.finish()?;
    symbols.sections_mut().set_phase(None);
    symbols.locals.end_scope();
    Ok(())
}

pub fn align<'s>(mut operands: Cursor<'_, 's>, fields: &mut Fields<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
    let span = operands.previous().span;
    let largest = if cx.cpu().is_adl() { cx.address_space() } else { 0xffff };
    let step = fields.values().known_in(&mut operands, 1..=largest, "the alignment", cx)? as u32;
    let filler = optional_filler(operands, fields.values(), cx)?;
    cx.spend(STEPS_TO_KEEP, span)?;
    let length = fields.sections().start_alignment(step, span)?;
    fields.note_padding(length, span);
    fields.sections().emit(&vec![filler; length as usize]);
    fields.sections().end_alignment(step, span)
}
