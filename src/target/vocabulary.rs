//! A language's words, for the language server.

use std::fmt;

use crate::source::Span;
use crate::syntax::tagging::Tagged;

/// Gives every token and comment of a text, in order. The span is any in that text.
pub type Tag = Box<dyn Fn(&[u8], Span) -> Vec<Tagged>>;

/// Takes a mnemonic as it is spelt in a source.
pub type Summarize = Box<dyn Fn(&[u8]) -> Option<Summary>>;

/// What an editor needs to know of a language, beyond what debug information shows.
pub struct Vocabulary {
    /// Each word of a text that is outside comments and strings, and could be a name or one part of a scoped name.
    /// The span is any in that text.
    pub words: fn(&[u8], Span) -> Vec<Span>,
    pub tag: Tag,
    pub summarize: Summarize,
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

/// What an instruction does, in one line.
pub struct Summary {
    /// Whole sentences.
    pub effect: String,
    /// Those that it changes.
    pub flags: String,
}

impl Summary {
    /// From the first row of `table` that lists `mnemonic`. A row is `MNEMONICS | EFFECT | FLAGS`.
    pub fn find(table: &str, mnemonic: &[u8]) -> Option<Self> {
        table.lines().filter(|row| !row.starts_with('#')).find_map(|row| {
            let (mnemonics, rest) = row.split_once('|')?;
            mnemonics.split_whitespace().find(|listed| listed.as_bytes().eq_ignore_ascii_case(mnemonic))?;
            let (effect, flags) = rest.rsplit_once('|')?;
            Some(Self { effect: effect.trim().to_owned(), flags: flags.trim().to_owned() })
        })
    }

    /// Adds a sentence to the effect.
    pub fn add(&mut self, sentence: &str) {
        self.effect = format!("{} {sentence}", self.effect);
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} Flags: {}.", self.effect, self.flags)
    }
}
