//! Messages that name the cause, where the first thing that went wrong would mislead.

use bstr::ByteSlice;

use super::context::Context;
use super::directives::macros::Macros;
use super::directives::messages::unsupported;
use super::instruction::NEXT_MNEMONICS;
use super::verbs::{DIRECTIVES, Directive, MNEMONICS_WITH_OPERANDS, MNEMONICS_WITHOUT, Verb};
use crate::machines::z80::asm::z88dk;
use crate::machines::z80::isa;
use crate::source::{Diagnostic, Edit, is_invisible, near_name_fix, quoted};
use crate::syntax::lexing::check_tokens;
use crate::syntax::{Kind, Token};

/// For a statement whose first word is no verb.
#[cold]
pub fn explain(label: Option<&Token>, tokens: &[Token], macros: &Macros, cx: &Context) -> Diagnostic {
    let word = &tokens[0];
    let is_save = word.text.strip_prefix(b".").unwrap_or(word.text).to_ascii_lowercase().starts_with(b"save");
    if word.kind != Kind::Name {
        let error = word.unexpected("an instruction");
        return error.maybe_help(label.map(|label| format!("{} is read as a label", quoted(label.text))));
    }
    if is_save && tokens.len() > 1 {
        return unsupported(word);
    }
    let error = Diagnostic::error(word.span, format!("unknown instruction {}", quoted(word.text)));
    if !cx.diagnostics.wants_hints() {
        return error;
    }
    if NEXT_MNEMONICS.get(word.keyword()).is_some() {
        return error.help("the Next has it: give `--cpu z80n`, or put `DEVICE ZXSPECTRUMNEXT` first");
    }
    if word.is_word("break") || word.is_word("exit") {
        return error.help("the emulator CSpect has it: put `OPT --zxnext=cspect` first");
    }
    if isa::is_mnemonic(word.keyword()) || z88dk::is_directive(word.keyword()) {
        return error.help("z88dk's dialect has this word: leave `--dialect classic` out");
    }
    let words = DIRECTIVES.iter().map(|(name, _)| name).chain(MNEMONICS_WITH_OPERANDS).chain(MNEMONICS_WITHOUT);
    let near = near_name_fix(word.text, words.map(|word| word.as_bytes()).chain(macros.names()));
    let help = match label {
        Some(label) => format!("{} is read as a label", quoted(label.text)),
        None => "a label starts in column 1 or has a `:`, and a macro is defined above its use".into(),
    };
    error.help(help).hint(near)
}

/// A faulty token explains a statement's failure better than whatever was made of it.
#[cold]
pub fn with_cause(error: Diagnostic, verb: Option<Verb>, tokens: &[Token]) -> Diagnostic {
    let is_of_text = matches!(verb, Some(Verb::Directive(Directive::Error | Directive::Assert | Directive::Refused)));
    let is_unseen = |token: &&Token| token.kind != Kind::String && token.text.chars().any(is_invisible);
    match tokens.iter().find(is_unseen).filter(|_| !is_of_text && !error.is_fatal) {
        Some(unseen) => {
            let error = check_tokens(&[*unseen]).err().unwrap_or(error);
            error.help("it cannot be seen; replace it with a plain space").fix(Edit::replace(unseen.span, " "))
        }
        None => error,
    }
}
