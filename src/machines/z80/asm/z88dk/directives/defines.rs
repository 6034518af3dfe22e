//! The directives that define macros: `MACRO`, `#define` and `#undef`.

use super::names::{read_constant, undefine};
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::directive::Early;
use crate::machines::z80::asm::z88dk::input::{
    Body, Preprocessor, TextMacros, obstacle_in_expansion, parameter_names, refuse_invisible,
};
use crate::machines::z80::asm::z88dk::output::{Fields, Sections, Symbols, check_name};
use crate::machines::z80::asm::z88dk::statement::Parts;
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, Kind, closing_bracket};

/// `name MACRO parameters`, or `MACRO name parameters`.
pub fn define_macro<'s>(
    parts: &Parts<'_, 's>,
    input: &mut Preprocessor<'_, 's>,
    sections: &Sections,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let mut operands = parts.operands;
    let statements = input.read_block(operands.previous(), Early::EndMacro, cx)?;
    let name = match parts.name {
        [] => input.name_to_define(&mut operands, sections, cx)?,
        name => input.name_to_define(&mut Cursor::over(name), sections, cx)?,
    };
    input.macros.define(&name, operands, &statements)
}

/// `#define`. A body whose value is known and is no address makes a constant, and any other a text macro.
pub fn define_text<'s>(
    mut operands: Cursor<'_, 's>,
    input: &mut Preprocessor<'_, 's>,
    fields: &mut Fields<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let name = input.text_macros.name_after_local(operands.expect(Kind::Name, "a name")?);
    if let Some(first) = input.text_macros.get(name.text) {
        return Err(
            Diagnostic::defined_twice(&quoted(name.text), name.span, first.definition).help("`#undef` it first")
        );
    }
    let mut parameters = Vec::new();
    let mut body = operands.rest();
    refuse_invisible(body)?;
    let mut obstacle = None;
    if body.first().is_some_and(|open| open.kind == Kind::OpenParen && !open.is_spaced) {
        let close = closing_bracket(body).ok_or_else(|| Diagnostic::error(body[0].span, "this `(` is never closed"))?;
        parameters = parameter_names(Cursor::after(&body[0], &body[1..close]))?;
        body = &body[close + 1..];
    } else if let Some(known) = input.text_macros.obstacles.of_text(body, &input.text_macros, fields.symbols()) {
        obstacle = Some(known);
    } else if let Ok(trial) = input.expanded(operands, fields.sections(), cx) {
        if fields.values().is_constant(trial.cursor().rest(), cx) {
            check_name(&name, cx)?;
            input.text_macros.note_constant(name.text);
            fields.sections().start_statement();
            let expanded = input.expanded(operands, fields.sections(), cx)?;
            return read_constant(&name, &mut expanded.cursor(), fields, cx);
        }
        obstacle = obstacle_in_expansion(trial.cursor().rest(), &input.text_macros, fields.symbols());
    }
    if let Some(obstacle) = obstacle {
        input.text_macros.obstacles.add(name.text, obstacle);
    }
    input.text_macros.define(&name, Body::new(body, &parameters));
    Ok(())
}

/// `#undef`.
pub fn undefine_text<'s>(
    mut operands: Cursor<'_, 's>,
    text_macros: &mut TextMacros<'s>,
    symbols: &mut Symbols,
) -> Result<()> {
    let name = text_macros.name_after_local(operands.expect(Kind::Name, "a name")?);
    if !text_macros.undefine(name.text) && text_macros.forget_constant(name.text) {
        undefine(name.text, symbols, &mut text_macros.sums);
    }
    operands.finish()
}
