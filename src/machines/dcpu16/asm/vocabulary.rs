//! The DCPU-16's words, for the language server.

use super::keywords::{BARE, MARKED};
use super::lexer;
use crate::machines::dcpu16::isa::INSTRUCTIONS;
use crate::syntax;
use crate::syntax::lexing::names_in;
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    let marked = MARKED.keys().chain(syntax::Directive::names()).map(|name| format!(".{name}"));
    Vocabulary {
        words: |text, file| names_in(text, |start, tokens| lexer::lex_line(text, start, file, tokens)),
        mnemonics: INSTRUCTIONS.iter().map(|(name, _)| name.to_string()).collect(),
        directives: marked.chain(BARE.keys().map(|name| name.to_string())).collect(),
        ignores_case: true,
    }
}
