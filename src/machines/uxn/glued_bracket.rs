//! Tokens such as `[LIT`, which the modern dialect drops whole.

use super::assembly::Assembly;
use super::tokens::RUNES;
use super::{checks, opcode};
use crate::source::{Diagnostic, Span, quoted};

impl Assembly<'_, '_> {
    /// Drops the current token. It may name a label further on, so it is judged at the end.
    pub fn drop_glued_bracket(&mut self) {
        if self.run.is_first_message(&checks::GLUED_BRACKET, self.input.spot()) {
            self.glued_brackets.push(self.input.span());
        }
    }

    /// Refuses each dropped token that would have meant something without its bracket.
    pub fn review_glued_brackets(&mut self) {
        for span in std::mem::take(&mut self.glued_brackets) {
            let (bracket, word) = self.run.sources.spelling(span).split_at(1);
            if let Some(meaning) = self.meaning_of(word) {
                self.refuse_glued_bracket(span, [bracket, b" ", word].concat(), meaning);
            }
        }
    }

    fn meaning_of(&self, word: &[u8]) -> Option<&'static str> {
        let has_rune = RUNES.contains(&word[0]) && !b"[]".contains(&word[0]) && !self.runes_off.has(word[0]);
        match word {
            _ if has_rune => Some("token"),
            _ if opcode::opcode(word).is_some() => Some("opcode"),
            _ if opcode::raw(word).is_some() => Some("number"),
            _ if self.macros.contains_key(word) => Some("macro"),
            _ if self.labels.definition_of(word).is_some() => Some("call"),
            _ => None,
        }
    }

    fn refuse_glued_bracket(&mut self, span: Span, spaced: Vec<u8>, meaning: &str) {
        let message = self.about(span, &format!("is dropped whole, with the {meaning} after its bracket"));
        let help = format!("write {} to assemble it, or the bracket alone to leave it out", quoted(spaced));
        self.run.report_lost_source(Diagnostic::named(&checks::GLUED_BRACKET, span, message).help(help));
    }
}
