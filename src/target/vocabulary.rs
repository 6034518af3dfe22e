//! A language's words, for the language server.

use crate::source::Span;

/// What an editor needs to know of a language, beyond what debug information shows.
pub struct Vocabulary {
    /// Each word of a text that is outside comments and strings, and could be a name or one part of a scoped name.
    /// The span is any in that text.
    pub words: fn(&[u8], Span) -> Vec<Span>,
    pub mnemonics: Vec<String>,
    pub directives: Vec<String>,
    /// Of mnemonics and directives.
    pub ignores_case: bool,
}

impl Vocabulary {
    pub fn keywords(&self) -> impl Iterator<Item = &String> {
        self.mnemonics.iter().chain(&self.directives)
    }
}
