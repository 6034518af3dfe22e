//! Audr32's words, for the language server.

use super::ignored_not::DroppedNots;
use super::{directive, isa, lexer};
use crate::syntax::lexing::names_in;
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    Vocabulary {
        words: |text, file| {
            names_in(text, |start, tokens| lexer::lex_line(text, start, file, tokens, &mut DroppedNots::default()))
        },
        mnemonics: isa::INSTRUCTIONS.iter().map(|instruction| instruction.name.to_owned()).collect(),
        directives: directive::spellings().collect(),
        ignores_case: false,
    }
}
