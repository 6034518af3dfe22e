//! The message for a statement whose first word means nothing, with a guess at what was meant.

use super::keywords::{AFTER_DOT, AFTER_HASH, split_directive};
use crate::machines::audr32::isa::INSTRUCTIONS;
use crate::source::{Diagnostic, Diagnostics, quoted};
use crate::syntax::{self, Keyword, Kind, MacroNames, Token};

#[cold]
pub fn statement(word: &Token, macros: MacroNames, diagnostics: &Diagnostics) -> Diagnostic {
    if let Some((mark, name)) = split_directive(word) {
        let hint = if diagnostics.wants_hints() { near_directive_hint(word, mark, name) } else { None };
        Diagnostic::error(word.span, format!("{} is not a directive", quoted(word.text))).maybe_help(hint)
    } else if word.kind == Kind::Name {
        let mnemonics = INSTRUCTIONS.iter().map(|instruction| instruction.name.to_owned());
        macros.unknown(word, mnemonics, diagnostics).maybe_help(other_cpu_hint(word.text))
    } else {
        word.unexpected("an instruction or a directive")
    }
}

/// How this machine does what other CPUs have an instruction for.
fn other_cpu_hint(mnemonic: &[u8]) -> Option<String> {
    let instruction = match &*mnemonic.to_ascii_lowercase() {
        b"inc" => "add OPERAND, 1",
        b"dec" => "sub OPERAND, 1",
        _ => return None,
    };
    Some(format!("write `{instruction}`"))
}

/// The same name with the other mark is a better guess than a near name with this one.
fn near_directive_hint(word: &Token, mark: u8, name: &[u8]) -> Option<String> {
    let (own, other, other_mark) =
        if mark == b'.' { (&AFTER_DOT, &AFTER_HASH, '#') } else { (&AFTER_HASH, &AFTER_DOT, '.') };
    let name = Keyword::of(name);
    let with_other_mark = other.get(name).map(|_| format!("did you mean `{other_mark}{name}`?"));
    if with_other_mark.is_some() && own.get(name).is_none() {
        return with_other_mark;
    }
    syntax::Directive::near_name_hint(word, own.keys()).or(with_other_mark)
}
