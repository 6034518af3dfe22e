//! The message for a word that means nothing, with a guess at what was meant.

use super::keywords::DIRECTIVES;
use crate::machines::nova::asm::hints::other_cpu_hint;
use crate::machines::nova::isa::spelling::{in_capitals, mnemonic_names};
use crate::machines::nova::isa::{DEVICES, MNEMONICS, SKIPS};
use crate::object::Module;
use crate::source::{Diagnostic, Diagnostics, Hint, near_name_fix, quoted};
use crate::syntax::{self, Kind, MacroNames, Token};

/// For the first word of a statement.
#[cold]
pub fn statement(word: &Token, macros: MacroNames, diagnostics: &Diagnostics) -> Diagnostic {
    if !matches!(word.text, [b'.' | b'#', ..]) {
        return macros.unknown(word, mnemonic_names(), diagnostics).maybe_help(other_cpu_hint(word.text));
    }
    let hint = if diagnostics.wants_hints() { near_directive_hint(word) } else { None };
    Diagnostic::error(word.span, format!("{} is not a directive", quoted(word.text))).hint(hint)
}

fn near_directive_hint(word: &Token) -> Option<Hint> {
    let with_same_mark = DIRECTIVES.iter().filter(|(_, directive)| word.kind == Kind::Name || !directive.is_reserved());
    syntax::Directive::near_name_fix(word, with_same_mark.map(|(name, _)| name))
}

/// A misspelt `HALT` or `TTO` reads as an undefined label. One that is like a defined name is more likely that.
pub fn near_keyword_hint(name: &[u8], module: &Module) -> Option<Hint> {
    let mut defined = module.symbols.iter().filter(|symbol| symbol.is_defined_here()).map(|symbol| symbol.name);
    if name.iter().any(u8::is_ascii_lowercase)
        || near_name_fix(name, defined.clone()).is_some()
        || defined.any(|other| other == name)
    {
        return None;
    }
    let keywords = MNEMONICS.keys().chain(DEVICES.keys()).chain(SKIPS.keys());
    near_name_fix(name, keywords.map(in_capitals))
}
