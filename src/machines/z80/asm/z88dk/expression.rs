//! The spelling of z80asm's expressions: their grammar, and the text that objects store.

use super::lexer::{Lexer, literal};
use crate::machines::z80::object::ARITHMETIC;
use crate::object::BinaryOp;
use crate::source::Span;
use crate::syntax::{Grammar, Kind, Token};

pub const GRAMMAR: Grammar =
    Grammar { binary: operator, brackets_group: true, has_choice: true, arithmetic: ARITHMETIC };

#[inline]
fn operator(kind: Kind) -> Option<(BinaryOp, u8)> {
    use BinaryOp::*;
    Some(match kind {
        Kind::StarStar => (Power, 9),
        Kind::Star => (Multiply, 8),
        Kind::Slash => (Divide, 8),
        Kind::Percent => (Remainder, 8),
        Kind::Plus => (Add, ADDITIVE),
        Kind::Minus => (Subtract, ADDITIVE),
        Kind::ShiftLeft => (ShiftLeft, 6),
        Kind::ShiftRight => (ShiftRight, 6),
        Kind::Equal | Kind::EqualEqual => (Equal, 5),
        Kind::NotEqual => (NotEqual, 5),
        Kind::Less => (Less, 5),
        Kind::LessEqual => (LessOrEqual, 5),
        Kind::Greater => (Greater, 5),
        Kind::GreaterEqual => (GreaterOrEqual, 5),
        Kind::Amp => (BitAnd, 4),
        Kind::Pipe => (BitOr, 3),
        Kind::Caret => (BitXor, 3),
        Kind::AmpAmp => (And, 2),
        Kind::PipePipe => (Or, 1),
        _ => return None,
    })
}

pub fn is_operator(kind: Kind) -> bool {
    precedence(kind).is_some()
}

/// How tightly `+` and `-` bind.
pub const ADDITIVE: u8 = 7;

/// How tightly a binary operator or a `?` binds.
#[inline]
pub fn precedence(kind: Kind) -> Option<u8> {
    if kind == Kind::Question { Some(0) } else { operator(kind).map(|(_, precedence)| precedence) }
}

/// The index of each token outside all brackets that follows a value, as a binary operator does.
pub fn outer_operators(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (1..tokens.len()).filter(move |&index| {
        let before = tokens[index - 1].kind;
        depth += before.nesting();
        depth == 0 && ends_value(before)
    })
}

/// The precedence of the loosest of those.
pub fn loosest_precedence(tokens: &[Token]) -> Option<u8> {
    outer_operators(tokens).filter_map(|index| precedence(tokens[index].kind)).min()
}

#[inline]
pub fn is_here(token: &Token) -> bool {
    token.kind == Kind::Dollar || token.is_word("asmpc")
}

#[inline]
pub fn ends_value(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Name | Number | Real | Character | Dollar | CloseParen | CloseBracket)
}

/// Adds an expression to `text` as an object stores it. `name` writes a name or `$`.
#[inline]
pub fn store_text<'s>(tokens: &[Token<'s>], text: &mut Vec<u8>, mut name: impl FnMut(&Token<'s>, &mut Vec<u8>)) {
    let mut follows_value = false;
    for token in tokens {
        match token.kind {
            Kind::Name | Kind::Dollar => name(token, text),
            Kind::Number | Kind::Character => store_number(literal(token), text),
            Kind::Plus if !follows_value => {}
            _ => text.extend_from_slice(stored_operator(token)),
        }
        follows_value = ends_value(token.kind);
    }
}

pub fn stored_operator<'s>(token: &Token<'s>) -> &'s [u8] {
    match token.kind {
        Kind::EqualEqual => b"=",
        Kind::NotEqual => b"!=",
        // Before a 0 or a 1 it would start a number.
        Kind::Percent => b"% ",
        _ => token.text,
    }
}

pub fn store_number(value: i64, text: &mut Vec<u8>) {
    // 2147483648 reads back as the negative number itself, so it takes a second sign.
    let sign = if value == i64::from(i32::MIN) { "-" } else { "" };
    text.extend_from_slice(sign.as_bytes());
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Stored text with some of its names replaced.
pub fn rename<'n>(text: &[u8], span: Span, new_name: impl Fn(&[u8]) -> Option<&'n [u8]>) -> Vec<u8> {
    let mut tokens = Vec::new();
    Lexer::tokens_of(text, span, &mut tokens);
    let mut renamed = Vec::new();
    for token in &tokens {
        match token.kind {
            Kind::Name if let Some(name) = new_name(token.text) => renamed.extend_from_slice(name),
            _ => renamed.extend_from_slice(stored_operator(token)),
        }
    }
    renamed
}
