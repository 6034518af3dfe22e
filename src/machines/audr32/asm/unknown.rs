//! The message for a statement whose first word means nothing, with a guess at what was meant.

use super::keywords::{AFTER_DOT, AFTER_HASH, split_directive};
use crate::machines::audr32::isa::INSTRUCTIONS;
use crate::source::{Diagnostic, Diagnostics, Edit, Hint, quoted};
use crate::syntax::{self, Keyword, Kind, MacroNames, Token, span_of, spell};

#[cold]
pub fn statement(statement: &[Token], macros: MacroNames, diagnostics: &Diagnostics) -> Diagnostic {
    let word = &statement[0];
    if let Some((mark, name)) = split_directive(word) {
        let hint = if diagnostics.wants_hints() { near_directive_hint(word, mark, name) } else { None };
        Diagnostic::error(word.span, format!("{} is not a directive", quoted(word.text))).hint(hint)
    } else if word.kind == Kind::Name {
        let mnemonics = INSTRUCTIONS.iter().map(|instruction| instruction.name.to_owned());
        macros.unknown(word, mnemonics, diagnostics).hint(other_cpu_hint(statement))
    } else {
        word.unexpected("an instruction or a directive")
    }
}

/// How this machine does what other CPUs have an instruction for.
fn other_cpu_hint(statement: &[Token]) -> Option<Hint> {
    let (word, operand) = statement.split_first()?;
    let mnemonic = match &*word.text.to_ascii_lowercase() {
        b"inc" => "add",
        b"dec" => "sub",
        _ => return None,
    };
    let instruction = [mnemonic.as_bytes(), b" ", &spell(operand), b", 1"].concat();
    let edit = (!operand.is_empty()).then(|| Edit::replace(span_of(statement), instruction));
    Some(Hint::new(format!("write `{mnemonic} OPERAND, 1`"), edit))
}

/// The same name with the other mark is a better guess than a near name with this one.
fn near_directive_hint(word: &Token, mark: u8, name: &[u8]) -> Option<Hint> {
    let (own, other, other_mark) =
        if mark == b'.' { (&AFTER_DOT, &AFTER_HASH, '#') } else { (&AFTER_HASH, &AFTER_DOT, '.') };
    let name = Keyword::of(name);
    let with_other_mark =
        other.get(name).map(|_| Hint::did_you_mean(word.text, format!("{other_mark}{name}").as_bytes()));
    if with_other_mark.is_some() && own.get(name).is_none() {
        return with_other_mark;
    }
    syntax::Directive::near_name_fix(word, own.keys()).or(with_other_mark)
}
