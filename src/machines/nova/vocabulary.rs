//! The Nova's words, for the language server.

use super::{directive, isa, lexer};
use crate::syntax::lexing::names_in;
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    Vocabulary {
        words: |text, file| names_in(text, |start, tokens| lexer::lex_line(text, start, file, tokens)),
        mnemonics: isa::MNEMONICS.keys().map(|name| name.to_string().to_uppercase()).collect(),
        directives: directive::spellings().collect(),
        ignores_case: true,
    }
}
