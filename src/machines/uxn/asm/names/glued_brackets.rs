//! Tokens such as `[LIT`, which the modern dialect drops whole.
//!
//! That is harmless for `[section`, and a silent loss of code for `[LIT`. The word after the bracket may be a label
//! that is defined further on, so the tokens are judged once the source has been read.

use super::namespace::Namespace;
use crate::machines::uxn::asm::context::{Context, Reporter};
use crate::machines::uxn::isa::spelling::{self, RUNES};
use crate::machines::uxn::{checks, isa};
use crate::source::{Diagnostic, Span, quoted};

#[derive(Default)]
pub struct GluedBrackets {
    dropped: Vec<Span>,
}

impl GluedBrackets {
    /// Notes that the current token is dropped.
    pub fn add(&mut self, context: &mut Context) {
        if context.reporter.first_time(&checks::GLUED_BRACKET, context.input.span_in_file()) {
            self.dropped.push(context.input.span());
        }
    }

    /// Refuses each dropped token that would have meant something without its bracket.
    pub fn review(&self, names: &Namespace, reporter: &mut Reporter) {
        for &span in &self.dropped {
            let (bracket, word) = reporter.sources().spelling(span).split_at(1);
            let Some(meaning) = meaning_of(word, names) else { continue };
            let message = reporter.about(span, &format!("is dropped whole, with the {meaning} after its bracket"));
            let spaced = quoted([bracket, b" ", word].concat());
            let help = format!("write {spaced} to assemble it, or the bracket alone to leave it out");
            reporter.push_lost_source(Diagnostic::named(&checks::GLUED_BRACKET, span, message).help(help));
        }
    }
}

fn meaning_of(word: &[u8], names: &Namespace) -> Option<&'static str> {
    let first = word[0];
    let has_rune = RUNES.contains(&first) && !b"[]".contains(&first) && !names.macros().runes_off().has(first);
    match word {
        _ if has_rune => Some("token"),
        _ if isa::opcode(word).is_some() => Some("opcode"),
        _ if spelling::raw(word).is_some() => Some("number"),
        _ if names.macros().contains(word) => Some("macro"),
        _ if names.labels().definition_of(word).is_some() => Some("call"),
        _ => None,
    }
}
