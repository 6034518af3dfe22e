//! The DCPU-16's words, for the language server.

use super::{directive, isa, lexer};
use crate::syntax::lexing::names_in;
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    Vocabulary {
        words: |text, file| names_in(text, |start, tokens| lexer::lex_line(text, start, file, tokens)),
        mnemonics: isa::INSTRUCTIONS.iter().map(|(name, _)| name.to_string()).collect(),
        directives: directive::spellings().collect(),
        ignores_case: true,
    }
}
