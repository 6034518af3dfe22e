//! The Nova's words, for the language server.

use super::keywords::DIRECTIVES;
use super::lexer;
use crate::machines::nova::isa::MNEMONICS;
use crate::syntax;
use crate::syntax::lexing::names_in;
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    Vocabulary {
        words: |text, file| names_in(text, |start, tokens| lexer::lex_line(text, start, file, tokens)),
        mnemonics: MNEMONICS.keys().map(|name| name.to_string().to_uppercase()).collect(),
        directives: DIRECTIVES.keys().chain(syntax::Directive::names()).map(|name| format!(".{name}")).collect(),
        ignores_case: true,
    }
}
