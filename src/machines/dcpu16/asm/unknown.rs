//! The message for a statement whose first word means nothing, with a guess at what was meant.

use super::community::Extension;
use super::faults::foreign;
use super::vocabulary::{bare_directives, marked_directives, mnemonics};
use crate::machines::dcpu16::{Dialect, checks};
use crate::source::{Diagnostic, Diagnostics, Hint, quoted};
use crate::syntax::{self, Kind, MacroNames, Token};

/// The first word has no mark, or is no word at all.
#[cold]
pub fn statement(statement: &[Token], macros: MacroNames, dialect: Dialect, diagnostics: &Diagnostics) -> Diagnostic {
    let word = &statement[0];
    let hint = community_hint(statement, dialect);
    if word.kind != Kind::Name {
        return word.unexpected("an instruction or a directive").maybe_help(hint);
    }
    let error = macros.unknown(word, mnemonics(dialect).chain(bare_directives(dialect)), diagnostics);
    match foreign::hint(statement) {
        Some(spelling) => error.hint(Some(spelling)).more_help(hint),
        None => error.maybe_help(hint),
    }
}

/// The first word starts with `.` or `#`.
#[cold]
pub fn directive(statement: &[Token], dialect: Dialect, diagnostics: &Diagnostics) -> Diagnostic {
    let word = &statement[0];
    let message = format!("the directive {} is unknown, so its line would be dropped", quoted(word.text));
    let near_name = || syntax::Directive::near_name_fix(word, marked_directives(dialect));
    let hint = if diagnostics.wants_hints() { near_name() } else { None };
    let remedy = "write data with `dat` and a label with `:`, or put `;` before a line that is to do nothing";
    Diagnostic::named(&checks::UNKNOWN_DIRECTIVE, word.span, message)
        .help(remedy)
        .hint(hint.map(|near| Hint::new(format!("{} Otherwise {remedy}", near.text), near.edit)))
        .maybe_help(community_hint(statement, dialect))
}

fn community_hint(statement: &[Token], dialect: Dialect) -> Option<String> {
    Extension::of(statement)?.hint(statement, dialect)
}
