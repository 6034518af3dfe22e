//! The form of an expression.

use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Grammar, Kind, Token};

pub const GRAMMAR: Grammar = Grammar::like_c(0xffff_ffff);

pub fn is_term(token: &Token) -> bool {
    matches!(token.kind, Kind::Number | Kind::Character | Kind::Name | Kind::Dollar)
}

/// After such a token comes an operator between two values. After any other comes a value.
pub fn ends_value(token: &Token) -> bool {
    is_term(token) || token.kind == Kind::CloseParen
}

/// Whether the tokens are a `-` and the digits that stand directly after it in the source.
pub fn is_signed_number(minus: &Token, digits: &Token) -> bool {
    minus.kind == Kind::Minus && digits.kind == Kind::Number && minus.text.as_ptr_range().end == digits.text.as_ptr()
}

/// Where a value is expected, `-` is part of a number, and the number has a lower bound.
pub fn check_signed_numbers(expression: &[Token]) -> Result<()> {
    let mut expects_value = true;
    for (token, next) in expression.iter().zip(&expression[1..]) {
        if expects_value && is_signed_number(token, next) && -next.value < i32::MIN.into() {
            let message = format!("the number {} is too small", quoted([token.text, next.text].concat()));
            return Err(Diagnostic::error(token.span.to(next.span), message).help("the least is -2147483648"));
        }
        expects_value = !ends_value(token);
    }
    Ok(())
}
