//! How this language writes what is spelt as in other assemblers.

use crate::source::{Edit, Hint, quoted};
use crate::syntax::{Flaw, Kind, Token, span_of, spell};

/// The `//` of a statement that has one. No other message about the statement is of any use.
pub fn slash_comment<'t, 's>(statement: &'t [Token<'s>]) -> Option<&'t Token<'s>> {
    statement.iter().find(|token| token.kind == Kind::Invalid(Flaw::SlashComment))
}

/// All of the tokens, unless a `//` follows some.
pub fn before_slash_comment<'t, 's>(tokens: &'t [Token<'s>]) -> &'t [Token<'s>] {
    match tokens.iter().position(|token| token.kind == Kind::Invalid(Flaw::SlashComment)) {
        Some(comment @ 1..) => &tokens[..comment],
        _ => tokens,
    }
}

/// The body of `NAME equ BODY` or `NAME = BODY`.
pub fn body_of_definition<'t, 's>(statement: &'t [Token<'s>]) -> Option<&'t [Token<'s>]> {
    let [_, word, body @ ..] = statement else { return None };
    (word.kind == Kind::Equal || word.is_word("equ") || word.is_word(".equ")).then_some(body)
}

/// For a statement whose first word is unknown.
pub fn hint(statement: &[Token]) -> Option<Hint> {
    let (word, operands) = statement.split_first()?;
    let operands = spell(operands);
    let spelling = match (body_of_definition(statement), word.text.to_ascii_lowercase().as_slice()) {
        (Some(body), _) => [b".equ ", word.text, b", ", &spell(body)].concat(),
        (_, b"ret" | b"rts" | b"return") => b"set pc, pop".to_vec(),
        (_, b"nop") => b"set a, a".to_vec(),
        (_, b"pop") if operands.is_empty() => b"add sp, 1".to_vec(),
        _ if operands.is_empty() => return None,
        (_, b"equ") => [&b".equ "[..], &operands].concat(),
        (_, b"call") => [&b"jsr "[..], &operands].concat(),
        (_, b"push") => [&b"set push, "[..], &operands].concat(),
        (_, b"pop") => [&b"set "[..], &operands, b", pop"].concat(),
        (_, b"mov") => [&b"set "[..], &operands].concat(),
        _ => return None,
    };
    let text = format!("on the DCPU-16 this is written {}", quoted(&spelling));
    Some(Hint::new(text, Edit::replace(span_of(statement), spelling)))
}
