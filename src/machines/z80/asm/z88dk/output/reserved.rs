//! The words that cannot name a value.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::isa::{self, Cpu};
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Keyword, Token};

/// Fails for a register's name, on any CPU, and for the few other reserved words.
#[inline]
pub fn check_name(name: &Token, cx: &Context) -> Result<()> {
    // A name that is too long for a keyword is none of them.
    if name.keyword() != Keyword::NONE && is_reserved(name, cx) { Err(reserved_word(name, cx)) } else { Ok(()) }
}

pub fn is_reserved(name: &Token, cx: &Context) -> bool {
    isa::is_reserved(name.keyword(), cx.cpu()) || name.is_word("asmpc") || name.is_word("c_line")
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
