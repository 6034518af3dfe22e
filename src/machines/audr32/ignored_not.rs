//! A `!` before a value, which the original assembler reads as a blank and C as an operator.
//!
//! The lexer drops it, and cannot tell whether the line will be assembled, or the next token be a value. So it notes
//! where the `!` stood, and each expression is compared with those places.

use foldhash::HashSet;

use super::{checks, lexer};
use crate::source::{Diagnostic, Diagnostics, quoted};
use crate::syntax::{Kind, Token};

/// The text that follows each dropped `!`, by its address in memory. A macro's argument keeps that, and not its span.
#[derive(Default)]
pub struct DroppedNots(HashSet<usize>);

impl DroppedNots {
    pub fn note(&mut self, next_token: &[u8]) {
        self.0.insert(next_token.as_ptr().addr());
    }

    #[inline]
    pub fn check(&self, expression: &[Token], diagnostics: &mut Diagnostics) {
        if !self.0.is_empty() {
            self.check_each(expression, diagnostics);
        }
    }

    fn check_each(&self, expression: &[Token], diagnostics: &mut Diagnostics) {
        let mut expects_term = true;
        for token in expression {
            // For an argument, this is the parameter.
            let written = diagnostics.sources().spelling(token.span);
            if expects_term && [token.text, written].iter().any(|text| self.0.contains(&text.as_ptr().addr())) {
                let message = format!("the `!` before {} would be read as a blank", quoted(written));
                let help = "write `!(VALUE)` for the operator, or leave the `!` out";
                diagnostics.push(Diagnostic::named(&checks::IGNORED_NOT, token.span, message).help(help));
            }
            expects_term = !(lexer::is_term(token) || token.kind == Kind::CloseParen);
        }
    }
}
