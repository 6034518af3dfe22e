//! z80asm's words, for the language server.

use bstr::ByteSlice;

use super::directive::{Branch, DIRECTIVES, Directive, Early};
use super::lexer::Lexer;
use super::statement::{Parts, statement_length};
use crate::machines::z80::isa::{self, Cpu};
use crate::source::Span;
use crate::syntax::lexing::names_in;
use crate::syntax::tagging::{BlockKind, Edge, LineTags, tag_lines};
use crate::syntax::{Kind, Token};
use crate::target::Vocabulary;

pub fn vocabulary(cpu: Cpu, has_raw_strings: bool) -> Vocabulary {
    Vocabulary {
        words,
        tag: Box::new(move |text, file| {
            let lexer = Lexer { text, file, has_raw_strings };
            tag_lines(
                text,
                file,
                |start, tokens| lexer.line(start, tokens).next,
                |line, tags| tag_line(line, cpu, tags),
            )
        }),
        summarize: Box::new(move |mnemonic| isa::summarize(mnemonic, cpu)),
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

fn tag_line(mut line: &[Token], cpu: Cpu, tags: &mut LineTags) {
    while !line.is_empty() {
        let (statement, rest) = line.split_at(statement_length(line));
        if !statement.is_empty() {
            tag_statement(&Parts::of(statement, false), cpu, tags);
        }
        line = rest.get(1..).unwrap_or_default();
    }
}

fn tag_statement(parts: &Parts, cpu: Cpu, tags: &mut LineTags) {
    let [first, operands @ ..] = parts.body else { return };
    if let Some(directive) = parts.directive {
        if first.kind == Kind::Hash {
            tags.directive(first, None);
        }
        tags.directive(parts.operands.previous(), edge_of(directive));
        tags.registers(parts.operands.rest(), |operand| isa::is_register(operand.keyword()));
        return;
    }
    tags.registers(operands, |operand| isa::is_operand_word(operand.keyword(), cpu));
    let prefixes = parts.body.iter().take_while(|word| isa::is_prefix(word.keyword())).count();
    for word in parts.body.iter().take(prefixes + 1).filter(|word| isa::is_mnemonic(word.keyword())) {
        tags.mnemonic(word);
    }
}

fn edge_of(directive: Directive) -> Option<Edge> {
    Some(match directive {
        Directive::Condition(Branch::If(_)) => Edge::Opens(BlockKind::Condition),
        Directive::Condition(Branch::ElseIf(_) | Branch::Else) => Edge::StartsBranch,
        Directive::Condition(Branch::End) => Edge::Closes(Some(BlockKind::Condition)),
        Directive::Early(Early::Macro | Early::Repeat(_)) => Edge::Opens(BlockKind::Body),
        Directive::Early(Early::EndMacro | Early::EndRepeat) => Edge::Closes(Some(BlockKind::Body)),
        _ => return None,
    })
}
