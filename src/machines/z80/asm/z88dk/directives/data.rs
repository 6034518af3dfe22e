//! Data, space and assertions.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::lexer::string_bytes;
use crate::machines::z80::asm::z88dk::output::{Fields, Purpose, Values, within};
use crate::machines::z80::asm::z88dk::statement::for_each_item;
use crate::machines::z80::isa::Class;
use crate::machines::z80::object::ValueKind;
use crate::object::Assertion;
use crate::source::{Diagnostic, Result, Span, decimal, quoted};
use crate::syntax::{Cursor, Kind, span_of};

/// `DEFB` and its kin. Only a list of bytes may hold strings.
#[inline]
pub fn data<'s>(
    class: Class,
    operands: Cursor<'_, 's>,
    fields: &mut Fields<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    for_each_item(operands, |operands| {
        if class == Class::U8
            && let Some(string) = operands.eat(Kind::String)
        {
            fields.sections().emit(&string_bytes(string, cx.options.has_raw_strings));
            return Ok(());
        }
        fields.read(class, operands, cx)
    })
}

/// `DEFS`.
pub fn space<'s>(mut operands: Cursor<'_, 's>, fields: &mut Fields<'s>, cx: &mut Context<'_, 's>) -> Result<()> {
    let start = operands;
    let size = fields.values().known(&mut operands, Purpose::Size, cx)?;
    let size = within(size, 0..=cx.address_space(), "the size", span_of(operands.since(start)), decimal)? as usize;
    if cx.mode().prefers_speed && fields.values().evaluate().kind != ValueKind::Constant {
        fields.note_padding(size as u32, start.previous().span);
    }
    let bytes = match operands.rest() {
        [comma, string] if comma.kind == Kind::Comma && string.kind == Kind::String => {
            let mut text = string_bytes(string, cx.options.has_raw_strings);
            if text.len() > size {
                let message = format!("the text has {} bytes, and the space {size}", text.len());
                return Err(Diagnostic::error(string.span, message));
            }
            text.resize(size, cx.options.filler);
            text
        }
        _ => vec![optional_filler(operands, fields.values(), cx)?; size],
    };
    fields.sections().emit(&bytes);
    Ok(())
}

/// Reads the rest of the statement: nothing, or a comma and a byte.
pub fn optional_filler<'s>(
    mut operands: Cursor<'_, 's>,
    values: &mut Values<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<u8> {
    let filler = match operands.eat(Kind::Comma) {
        Some(_) => values.known_in(&mut operands, -128..=255, "the filler", cx)? as u8,
        None => cx.options.filler,
    };
    operands.finish()?;
    Ok(filler)
}

/// `span` is the whole statement. A condition with a name that has no value yet is left to the linker, if one follows.
pub fn assert<'s>(
    mut operands: Cursor<'_, 's>,
    span: Span,
    values: &mut Values<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let tokens = values.parse(&mut operands, cx)?;
    if cx.options.is_linked && values.evaluate().unknown.is_some() {
        let text = assertion_text(operands, cx)?.map(|text| cx.sources.keep(text));
        let assertion = Assertion { condition: values.store_nodes(), text, span: span_of(tokens) };
        values.symbols_mut().object_mut().module.assertions.push(assertion);
        return Ok(());
    }
    let value = values.last_known(tokens, Purpose::Assertion, cx)?;
    match assertion_text(operands, cx)? {
        _ if value != 0 => Ok(()),
        Some(text) => Err(Diagnostic::error(span, format!("the assertion fails: {}", quoted(text)))),
        None => Err(Diagnostic::error(span, "the assertion fails")),
    }
}

/// Reads the rest of the statement: nothing, or a comma and a string.
fn assertion_text(mut operands: Cursor, cx: &Context) -> Result<Option<Vec<u8>>> {
    let text = match operands.eat(Kind::Comma) {
        Some(_) => Some(string_bytes(operands.expect(Kind::String, "a string")?, cx.options.has_raw_strings)),
        None => None,
    };
    operands.finish()?;
    Ok(text)
}
