//! A `!` before a value, which the original assembler reads as a blank and C as an operator.
//!
//! The lexer drops it, but knows neither whether the line will be assembled, nor whether a value comes next. So it
//! notes where the `!` stood, and each expression is compared with those places.

use foldhash::HashSet;

use crate::machines::audr32::asm::grammar::ends_value;
use crate::machines::audr32::checks;
use crate::source::{Diagnostic, Diagnostics, quoted};
use crate::syntax::Token;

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
        let mut expects_value = true;
        for token in expression {
            // A macro's argument has its parameter's span, so a `!` before either of the two is found.
            let written = diagnostics.sources().spelling(token.span);
            if expects_value && [token.text, written].iter().any(|text| self.0.contains(&text.as_ptr().addr())) {
                let message = format!("the `!` before {} would be read as a blank", quoted(written));
                let help = "write `!(VALUE)` for the operator, or leave the `!` out";
                diagnostics.push(Diagnostic::named(&checks::IGNORED_NOT, token.span, message).help(help));
            }
            expects_value = !ends_value(token);
        }
    }
}
