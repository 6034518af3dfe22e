//! The constants of a header that many sources include, which are defined without reading their lines again.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::input::{Macros, OpenFile, TextMacros, needs_expansion};
use crate::machines::z80::asm::z88dk::output::{Symbols, check_name};
use crate::object::Value;

/// Defines those that come next in `file`. A line that may mean something else here is left to be read.
#[inline(never)]
pub fn define_next<'s>(
    file: &mut OpenFile<'s>,
    macros: &Macros,
    text_macros: &TextMacros,
    symbols: &mut Symbols<'s>,
    cx: &mut Context<'_, 's>,
) {
    file.read_constants(|constant, line| {
        let has_macro = macros.contains(constant.tokens[0].text)
            || (!text_macros.is_empty() && needs_expansion(constant.tokens, text_macros));
        let name = &constant.name;
        let has_room = cx.diagnostics().check_count(name.span).is_ok();
        if has_macro || cx.options.folds_case || !has_room || check_name(name, cx).is_err() {
            return false;
        }
        cx.set_line(line);
        if let Err(error) = symbols.define_constant(name, Value::Constant(constant.value), cx) {
            cx.report(error);
        }
        symbols.locals.end_statement();
        true
    });
}
