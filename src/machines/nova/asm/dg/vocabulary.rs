//! The dialect's words, for the language server.

use super::keywords::{DIRECTIVES, mnemonic_names};
use super::lexer::Dg;
use super::text::{self, Piece};
use crate::source::Span;
use crate::syntax::lexing::{lex_line, names_in};
use crate::syntax::{Kind, Token};
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    Vocabulary {
        words: |source, file| names_in(source, |start, tokens| lex_with_texts(source, start, file, tokens)),
        mnemonics: mnemonic_names().collect(),
        directives: DIRECTIVES.keys().map(|name| name.to_string()).collect(),
        ignores_case: true,
    }
}

/// The tokens of a line, with those that stand between `<` and `>` in its text.
fn lex_with_texts<'s>(source: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
    let next = lex_line(&mut Dg, source, start, file, tokens);
    if let Some(index) = tokens.iter().position(|token| token.kind == Kind::String) {
        let after = tokens.split_off(index + 1);
        // A faulty text has its words too, up to the fault.
        _ = text::read(source, tokens[index].span, |piece| {
            if let Piece::Expression(range) = piece {
                lex_line(&mut Dg, &source[..range.end], range.start, file, tokens);
            }
        });
        tokens.extend(after);
    }
    next
}
