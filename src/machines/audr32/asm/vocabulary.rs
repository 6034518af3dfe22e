//! Audr32's words, for the language server.

use super::faults::ignored_not::DroppedNots;
use super::keywords::{AFTER_DOT, AFTER_HASH};
use super::lexer;
use crate::machines::audr32::isa::INSTRUCTIONS;
use crate::syntax;
use crate::syntax::lexing::names_in;
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    let after_dot = AFTER_DOT.keys().chain(syntax::Directive::names()).map(|name| format!(".{name}"));
    let after_hash = AFTER_HASH.keys().map(|name| format!("#{name}"));
    Vocabulary {
        words: |text, file| {
            names_in(text, |start, tokens| lexer::lex_line(text, start, file, tokens, &mut DroppedNots::default()))
        },
        mnemonics: INSTRUCTIONS.iter().map(|instruction| instruction.name.to_owned()).collect(),
        directives: after_dot.chain(after_hash).collect(),
        ignores_case: false,
    }
}
