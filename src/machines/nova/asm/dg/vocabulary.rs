//! The dialect's words, for the language server.

use super::keywords::{DIRECTIVES, Directive};
use super::lexer::Dg;
use super::text::{self, Piece};
use crate::machines::nova::isa::spelling::{device_or_skip, mnemonic_names};
use crate::machines::nova::isa::{MNEMONICS, summarize};
use crate::source::Span;
use crate::syntax::lexing::{Language, lex_line, names_in};
use crate::syntax::tagging::{BlockKind, Edge, LineTags, tag_lines};
use crate::syntax::{Kind, Token};
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    Vocabulary {
        words: |source, file| names_in(source, |start, tokens| lex_with_texts(source, start, file, tokens)),
        tag: Box::new(|source, file| {
            tag_lines(source, file, |start, tokens| lex_for_tags(source, start, file, tokens), tag_line)
        }),
        summarize: Box::new(summarize),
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

/// The tokens of a line as a reader sees them: a text is apart from its directive, and a `#` belongs to its mnemonic.
fn lex_for_tags<'s>(source: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
    let next = lex_line(&mut Dg, source, start, file, tokens);
    if let Some(index) = tokens.iter().position(|token| token.kind == Kind::String) {
        let whole = tokens[index].span.range();
        let middle = whole.start + Dg::name(tokens[index].text).length;
        let directive = Token::name(&source[whole.start..middle], file.at(whole.start..middle));
        let text = source[middle..whole.end].trim_ascii_start();
        let text = Token::new(Kind::String, text, file.at(whole.end - text.len()..whole.end), 0);
        tokens.splice(index..=index, [directive, text].into_iter().filter(|token| !token.text.is_empty()));
    }
    tokens.dedup_by(|mark, word| {
        let span = word.span.to(mark.span);
        let joined = Token::name(&source[span.range()], span);
        let is_one_word = mark.kind == Kind::Hash && MNEMONICS.get(joined.keyword()).is_some();
        if is_one_word {
            *word = joined;
        }
        is_one_word
    });
    next
}

/// A mnemonic may stand anywhere, since it is a value too.
fn tag_line(line: &[Token], tags: &mut LineTags) {
    for word in line.iter().filter(|token| token.kind == Kind::Name) {
        if let Some(directive) = Directive::of(word) {
            tags.directive(word, edge_of(directive));
        } else if MNEMONICS.get(word.keyword()).is_some() {
            tags.mnemonic(word);
        }
    }
    tags.registers(line, |word| device_or_skip(word.keyword()).is_some());
}

fn edge_of(directive: Directive) -> Option<Edge> {
    match directive {
        Directive::If(_) => Some(Edge::Opens(BlockKind::Condition)),
        Directive::EndIf => Some(Edge::Closes(Some(BlockKind::Condition))),
        Directive::End | Directive::EndOfTape => Some(Edge::EndsSource),
        _ => None,
    }
}
