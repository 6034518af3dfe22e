//! Instructions that do something other than they seem to.

use crate::machines::dcpu16::asm::grammar::split_operands;
use crate::machines::dcpu16::checks;
use crate::source::{Diagnostic, Span, quoted};
use crate::syntax::{Token, span_of, spell};

/// The first of `operands` is the literal.
#[cold]
pub fn discarded_write(operands: &[Token]) -> Diagnostic {
    let literal = split_operands(operands).next().unwrap_or(operands);
    let spelling = spell(literal);
    let message = format!("{} is a literal, so the result is not stored", quoted(&spelling));
    let help = format!("to store it at that address, write {}", quoted([b"[", spelling.as_slice(), b"]"].concat()));
    Diagnostic::named(&checks::DISCARDED_WRITE, span_of(literal), message).help(help)
}

#[cold]
pub fn wrong_way_stack(push: Span) -> Diagnostic {
    Diagnostic::named(&checks::WRONG_WAY_STACK, push, "an instruction's only operand cannot push: the CPU pops here")
        .help("to push, make room with `set push, 0` and then use `peek`; to pop, write `pop`")
}

#[cold]
pub fn register_as_name(register: &Token, definition: Span) -> Diagnostic {
    let message = format!("{} is read as the register here, and not as the name", quoted(register.text));
    Diagnostic::named(&checks::REGISTER_AS_NAME, register.span, message)
        .note(definition, "the name is defined here")
        .help("give the name another spelling")
}
