//! The words that cannot name a value.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::isa::{self, Cpu};
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Keyword, Token};

/// Fails for a register's name, on any CPU, and for the few other reserved words.
#[inline]
pub fn check_name(name: &Token, cx: &Context) -> Result<()> {
    // A name that is too long for a keyword is none of them.
    if name.keyword() == Keyword::NONE { Ok(()) } else { check_short_name(name, cx) }
}

fn check_short_name(name: &Token, cx: &Context) -> Result<()> {
    if isa::is_reserved(name.keyword(), cx.cpu()) || ["asmpc", "adl", "c_line"].iter().any(|word| name.is_word(word)) {
        return Err(reserved_word(name, cx));
    }
    Ok(())
}

#[cold]
fn reserved_word(name: &Token, cx: &Context) -> Diagnostic {
    let error =
        Diagnostic::error(name.span, format!("{} is a reserved word, and cannot name a value", quoted(name.text)));
    let is_register = isa::is_register(name.keyword()) && cx.diagnostics().wants_hints();
    error.maybe_help(is_register.then(|| format!("it is a register's name {}", where_register_is(name))))
}

/// "on `kc160`", or "on every CPU".
pub fn where_register_is(word: &Token) -> String {
    let cpus = isa::cpus_with_register(word.keyword());
    match cpus.len() {
        0 => "on another CPU of the family".into(),
        count if count == Cpu::models().count() => "on every CPU".into(),
        _ => format!("on {}", isa::listed(&Vec::from_iter(cpus.iter().map(|cpu| format!("`{cpu}`"))), "and")),
    }
}
