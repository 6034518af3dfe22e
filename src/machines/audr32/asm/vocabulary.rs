//! Audr32's words, for the language server.

use super::faults::ignored_not::DroppedNots;
use super::keywords::{self, AFTER_DOT, AFTER_HASH, Directive};
use super::lexer;
use crate::machines::audr32::isa::INSTRUCTIONS;
use crate::source::Span;
use crate::syntax::lexing::{names_in, statement_of};
use crate::syntax::tagging::{LineTags, tag_lines};
use crate::syntax::{self, Token};
use crate::target::{Summary, Vocabulary};

pub fn vocabulary() -> Vocabulary {
    let after_dot = AFTER_DOT.keys().chain(syntax::Directive::names()).map(|name| format!(".{name}"));
    let after_hash = AFTER_HASH.keys().map(|name| format!("#{name}"));
    Vocabulary {
        words: |text, file| names_in(text, line_lexer(text, file)),
        tag: Box::new(|text, file| tag_lines(text, file, line_lexer(text, file), tag_line)),
        summarize: Box::new(|mnemonic| Summary::find(include_str!("../isa/summaries.txt"), mnemonic)),
        mnemonics: INSTRUCTIONS.iter().map(|instruction| instruction.name.to_owned()).collect(),
        directives: after_dot.chain(after_hash).collect(),
        ignores_case: false,
    }
}

fn line_lexer<'s>(text: &'s [u8], file: Span) -> impl Fn(usize, &mut Vec<Token<'s>>) -> usize {
    move |start, tokens| lexer::lex_line(text, start, file, tokens, &mut DroppedNots::default())
}

fn tag_line(line: &[Token], tags: &mut LineTags) {
    let statement @ [word, operands @ ..] = statement_of(line) else { return };
    match keywords::directive(word) {
        Some(Directive::Shared(directive)) => tags.directive(word, directive.edge()),
        Some(_) => tags.directive(word, None),
        None if keywords::mnemonic(word).is_some() => tags.mnemonic(word),
        None => tags.closing_brace(statement),
    }
    tags.registers(operands, |operand| keywords::register(operand).is_some());
}
