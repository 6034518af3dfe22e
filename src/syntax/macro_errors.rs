//! What all three kinds of macro say alike: the shared layer's, the Z80's and Uxn's.

use super::Token;
use crate::source::{Diagnostic, Result, Span, counted, quoted};

#[cold]
pub fn macro_defined_twice(name: &[u8], second: Span, first: Span) -> Diagnostic {
    Diagnostic::defined_twice(&format!("the macro {}", quoted(name)), second, first)
}

#[inline]
pub fn check_argument_count(name: &Token, given: usize, wanted: usize, definition: Span) -> Result<()> {
    if given == wanted {
        return Ok(());
    }
    let message = format!("the macro {} takes {}, not {given}", quoted(name.text), counted(wanted as u64, "argument"));
    Err(Diagnostic::error(name.span, message).note(definition, "it is defined here"))
}
