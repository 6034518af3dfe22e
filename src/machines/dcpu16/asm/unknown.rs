//! The message for a statement whose first word means nothing, with a guess at what was meant.

use super::faults::foreign;
use super::keywords::{BARE, MARKED};
use crate::machines::dcpu16::checks;
use crate::machines::dcpu16::isa::INSTRUCTIONS;
use crate::source::{Diagnostic, Diagnostics, quoted};
use crate::syntax::{self, MacroNames, Token};

/// The first word has no mark.
#[cold]
pub fn statement(statement: &[Token], macros: MacroNames, diagnostics: &Diagnostics) -> Diagnostic {
    let mnemonics = INSTRUCTIONS.iter().map(|(name, _)| name.to_string());
    let known = mnemonics.chain(BARE.keys().map(|name| name.to_string()));
    macros.unknown(&statement[0], known, diagnostics).maybe_help(foreign::hint(statement))
}

/// `word` starts with `.` or `#`.
#[cold]
pub fn directive(word: &Token, diagnostics: &Diagnostics) -> Diagnostic {
    let message = format!("the directive {} is unknown, so its line would be dropped", quoted(word.text));
    let hint = if diagnostics.wants_hints() { syntax::Directive::near_name_hint(word, MARKED.keys()) } else { None };
    let remedy = "write data with `dat` and a label with `:`, or put `;` before a line that is to do nothing";
    let help = hint.map_or(remedy.to_owned(), |hint| format!("{hint} Otherwise {remedy}"));
    Diagnostic::named(&checks::UNKNOWN_DIRECTIVE, word.span, message).help(help)
}
