//! The Nova's words, for the language server.

use super::keywords::{self, DIRECTIVES, Directive};
use super::lexer;
use crate::machines::nova::isa::spelling::mnemonic_names;
use crate::machines::nova::isa::{MNEMONICS, summarize};
use crate::syntax::lexing::{names_in, statement_of};
use crate::syntax::tagging::{LineTags, tag_lines};
use crate::syntax::{self, Token};
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    Vocabulary {
        words: |text, file| names_in(text, |start, tokens| lexer::lex_line(text, start, file, tokens)),
        tag: Box::new(|text, file| {
            tag_lines(text, file, |start, tokens| lexer::lex_line(text, start, file, tokens), tag_line)
        }),
        summarize: Box::new(summarize),
        mnemonics: mnemonic_names().collect(),
        directives: DIRECTIVES.keys().chain(syntax::Directive::names()).map(|name| format!(".{name}")).collect(),
        ignores_case: true,
    }
}

fn tag_line(line: &[Token], tags: &mut LineTags) {
    let statement @ [word, operands @ ..] = statement_of(line) else { return };
    match keywords::directive(word.text) {
        Some(Directive::Shared(directive)) => tags.directive(word, directive.edge()),
        Some(_) => tags.directive(word, None),
        None if MNEMONICS.get(word.keyword()).is_some() => tags.mnemonic(word),
        None => tags.closing_brace(statement),
    }
    tags.registers(operands, keywords::is_device_or_skip);
}
