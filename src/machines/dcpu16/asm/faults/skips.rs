//! A test that stands before a macro call, and skips only the start of it.

use crate::machines::dcpu16::checks;
use crate::source::{ChainId, Diagnostic, Diagnostics, Span, quoted};

/// What the last instructions have to do with skipping. A test that fails skips any tests after it, and one more
/// instruction.
#[derive(Clone, Copy)]
pub enum Skipping {
    None,
    /// The last instructions are tests.
    Tests {
        first_test: Span,
    },
    /// The last instruction is the one that the tests before it skip.
    Skipped {
        first_test: Span,
        skipped: Span,
    },
}

impl Skipping {
    #[inline]
    pub fn note_instruction(&mut self, span: Span, is_test: bool, diagnostics: &mut Diagnostics) {
        if is_test || !matches!(self, Self::None) {
            self.advance(span, is_test, diagnostics);
        }
    }

    #[inline(never)]
    fn advance(&mut self, span: Span, is_test: bool, diagnostics: &mut Diagnostics) {
        match *self {
            Self::None => *self = Self::Tests { first_test: span },
            Self::Tests { .. } if is_test => {}
            Self::Tests { first_test } => *self = Self::Skipped { first_test, skipped: span },
            Self::Skipped { first_test, skipped } => {
                if span.chain != ChainId::ROOT {
                    warn_if_one_call(first_test, [skipped, span], diagnostics);
                }
                *self = if is_test { Self::Tests { first_test: span } } else { Self::None };
            }
        }
    }

    /// Data after a test may be an instruction in numbers, which takes the skip.
    #[inline]
    pub fn note_data(&mut self) {
        if let Self::Tests { .. } = self {
            *self = Self::None;
        }
    }
}

#[cold]
fn warn_if_one_call(test: Span, instructions: [Span; 2], diagnostics: &mut Diagnostics) {
    let sources = diagnostics.sources();
    let Some(call) = sources.chains.call_that_gave(instructions, test) else { return };
    let name = quoted(sources.spelling(call));
    let message = format!("{name} gives several instructions, and a test that fails does not skip them all");
    let warning = Diagnostic::named(&checks::SKIPS_ONE, call, message)
        .note(test, "the test")
        .help("to skip the whole macro, reverse the test and jump over the call");
    diagnostics.push(warning);
}
