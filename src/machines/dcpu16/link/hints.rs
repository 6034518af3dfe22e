//! Hints for a failed program that may have been written for another assembler, or for the older processor.
//!
//! Most are given where their error is found. These are for errors that the core reports, and for those whose cause
//! shows only in the whole program, such as one that fits in memory only with short literals.

use crate::machines::dcpu16::Dialect;
use crate::machines::dcpu16::asm::lexer::grouped_number;
use crate::machines::dcpu16::dialect::COMMUNITY_FLAG;
use crate::source::{Diagnostic, Diagnostics, Place, Sources, quoted};

pub fn add_to_errors(dialect: Dialect, diagnostics: &mut Diagnostics) {
    let sources = diagnostics.sources();
    diagnostics.add_help(|error| {
        if is_undefined_o(error) {
            dialect.old_version_hint("1.7 has `ex` in place of the register `o`")
        } else if is_at_grouped_number(error, sources) {
            dialect.community_hint("allows `_` between digits")
        } else {
            None
        }
    });
}

/// It goes by the message, since in a macro the place spells a parameter.
fn is_undefined_o(error: &Diagnostic) -> bool {
    error.is_undefined_name && ["o", "O"].iter().any(|name| error.message.starts_with(&quoted(name)))
}

fn is_at_grouped_number(error: &Diagnostic, sources: &Sources) -> bool {
    matches!(error.place, Place::Span(span) if grouped_number(sources.spelling(span)).is_ok())
}

/// Whether it is worth a second build to learn if `community` takes the program. A fatal error would stop that one too.
pub fn wants_trial(dialect: Dialect, diagnostics: &Diagnostics) -> bool {
    let names_flag = |error: &Diagnostic| error.help.as_ref().is_some_and(|help| help.contains(COMMUNITY_FLAG));
    dialect == Dialect::NosLink && !diagnostics.has_fatal_error() && !diagnostics.iter().any(names_flag)
}

/// Says so once, at the first error.
pub fn recommend_community(diagnostics: &mut Diagnostics) {
    let mut hint = Some(format!("{COMMUNITY_FLAG} builds this program, if it is meant for another assembler"));
    diagnostics.add_help(|_| hint.take());
}
