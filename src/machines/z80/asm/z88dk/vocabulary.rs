//! z80asm's words, for the language server.

use bstr::ByteSlice;

use super::directive::DIRECTIVES;
use super::lexer::Lexer;
use crate::machines::z80::isa::{self, Cpu};
use crate::source::Span;
use crate::syntax::lexing::names_in;
use crate::target::Vocabulary;

pub fn vocabulary(cpu: Cpu) -> Vocabulary {
    Vocabulary {
        words,
        mnemonics: isa::mnemonics(cpu).map(|name| name.to_string()).collect(),
        directives: DIRECTIVES.keys().map(|name| name.to_string()).collect(),
        ignores_case: true,
    }
}

/// `owner@local` is two words.
fn words(text: &[u8], file: Span) -> Vec<Span> {
    let lexer = Lexer { text, file, has_raw_strings: false };
    let parts = |name: Span| {
        let middle = name.start + text[name.range()].find_byte(b'@').unwrap_or(0) as u32;
        [Span { end: middle, ..name }, Span { start: middle, ..name }]
    };
    let names = names_in(text, |start, tokens| lexer.line(start, tokens).next);
    names.into_iter().flat_map(parts).filter(|word| word.start < word.end).collect()
}
