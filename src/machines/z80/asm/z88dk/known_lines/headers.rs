//! The names of a header that many sources include, which are defined without reading their lines again.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::counters::Counters;
use crate::machines::z80::asm::z88dk::directives::OpenGroup;
use crate::machines::z80::asm::z88dk::input::{DefiningLine, Meaning, Preprocessor, Upcoming, needs_expansion};
use crate::machines::z80::asm::z88dk::output::{Symbols, check_name};
use crate::object::Value;

/// Defines the constants that come next, if they are in a shared header.
#[inline(never)]
pub fn define_next_constants<'s>(
    input: &mut Preprocessor<'_, 's>,
    symbols: &mut Symbols<'s>,
    cx: &mut Context<'_, 's>,
) {
    define_next(input, symbols, cx, |meaning, _| match meaning {
        Meaning::Constant(value) => Some(value),
        Meaning::Variable(_) => None,
    });
}

/// The same for the members of the open `group`.
#[inline(never)]
pub fn define_next_variables<'s>(
    group: &mut OpenGroup,
    input: &mut Preprocessor<'_, 's>,
    symbols: &mut Symbols<'s>,
    counters: &mut Counters,
    cx: &mut Context<'_, 's>,
) {
    define_next(input, symbols, cx, |meaning, cx| match meaning {
        Meaning::Constant(_) => None,
        Meaning::Variable(size) => group.add_variable(size, counters, cx),
    });
}

/// Stops at a line that may mean something else in this source.
#[inline(always)]
fn define_next<'s>(
    Preprocessor { reader, macros, text_macros, .. }: &mut Preprocessor<'_, 's>,
    symbols: &mut Symbols<'s>,
    cx: &mut Context<'_, 's>,
    mut value_of: impl FnMut(Meaning, &Context) -> Option<i64>,
) {
    let Upcoming::Header(file) = reader.upcoming() else { return };
    file.read_definitions(|&DefiningLine { tokens, ref name, meaning, .. }, line| {
        let has_macro =
            macros.contains(tokens[0].text) || (!text_macros.is_empty() && needs_expansion(tokens, text_macros));
        let is_free = !cx.options.folds_case && check_name(name, cx).is_ok();
        if has_macro || !is_free || cx.check_messages(name.span).is_err() {
            return false;
        }
        let Some(value) = value_of(meaning, cx) else { return false };
        cx.set_line(line);
        if let Err(error) = symbols.define_constant(name, Value::Constant(value), cx) {
            cx.report(error);
        }
        symbols.locals.end_statement();
        true
    });
}
