//! Uxntal's words, for the language server.

use std::ops::Range;

use bstr::ByteSlice;

use super::dialect::Dialect;
use super::instruction::Form;
use super::lexer::Words;
use crate::machines::uxn::isa::{self, MNEMONICS, MODES, spelling};
use crate::source::Span;
use crate::syntax::tagging::{BlockKind, Edge, Role, Tagged};
use crate::target::{Summary, Vocabulary};

pub fn vocabulary(dialect: Dialect) -> Vocabulary {
    let mut mnemonics = Vec::from_iter(MNEMONICS.map(String::from));
    for (letter, _) in MODES {
        // `LIT` has the keep bit set already, so `LITk` is not offered.
        let stems = mnemonics.iter().filter(|name| letter != b'k' || !name.starts_with("LIT"));
        mnemonics.extend(Vec::from_iter(stems.map(|name| format!("{name}{}", char::from(letter)))));
    }
    mnemonics.push("BRK".into());
    Vocabulary {
        words,
        tag: Box::new(move |text, file| tag(text, file, dialect)),
        summarize: Box::new(summarize),
        mnemonics,
        directives: Vec::new(),
        ignores_case: false,
    }
}

fn summarize(word: &[u8]) -> Option<Summary> {
    isa::opcode(word)?;
    let (operation, modes) = word.split_at(3);
    let mut summary = Summary::find(include_str!("../isa/summaries.txt"), operation)?;
    for mode in modes {
        summary.add(match mode {
            b'2' => "With `2` the values are shorts.",
            b'k' => "With `k` the operands stay on the stack.",
            _ => "With `r` it works on the return stack.",
        });
    }
    Some(summary)
}

fn tag(text: &[u8], file: Span, dialect: Dialect) -> Vec<Tagged> {
    let mut all = Vec::new();
    let mut tokens = Words::new(text, 0, dialect).peekable();
    // A macro's block starts at its name, and so not at its brace.
    let mut awaits_body = false;
    while let Some(Range { start, mut end }) = tokens.next() {
        let token = &text[start..end];
        let tagged = match token {
            [b'(', ..] => {
                end = end_of_comment(text, &mut tokens).unwrap_or(text.len());
                let has_arrow =
                    text[start..end].split(u8::is_ascii_whitespace).any(|word| matches!(word, b"--" | b"->"));
                Tagged::new(file.at(start..end), if has_arrow { Role::StackEffect } else { Role::Comment })
            }
            [b'\\', b'\\', ..] => {
                let line_end = text[start..].find_byte(b'\n').map_or(text.len(), |length| start + length);
                while let Some(word) = tokens.next_if(|word| word.start < line_end) {
                    end = word.end;
                }
                Tagged::new(file.at(start..end), Role::Comment)
            }
            b"{" if awaits_body => {
                awaits_body = false;
                Tagged::new(file.at(start..end), Role::Mark)
            }
            _ => {
                awaits_body |= token[0] == b'%';
                Tagged { span: file.at(start..end), role: role_of(token), edge: edge_of(token) }
            }
        };
        all.push(tagged);
    }
    all
}

/// Only a lone `(` or `)` nests or closes.
fn end_of_comment(text: &[u8], tokens: &mut impl Iterator<Item = Range<usize>>) -> Option<usize> {
    let mut depth = 1_usize;
    let closer = tokens.find(|token| {
        depth += usize::from(text[token.clone()] == *b"(");
        depth -= usize::from(text[token.clone()] == *b")");
        depth == 0
    });
    closer.map(|closer| closer.end)
}

fn role_of(token: &[u8]) -> Role {
    match token {
        _ if isa::opcode(token).is_some() => Role::Mnemonic,
        _ if token[0] == b'#' || spelling::raw(token).is_some() => Role::Number,
        [b'"', ..] => Role::Text,
        [b'\\', b':' | b'@' | b'.' | b',' | b'*' | b'+', ..] => Role::Name,
        [b'\\' | b'~', ..] => Role::Directive,
        _ if parts(token).next().is_some() => Role::Name,
        [b'|' | b'$', ..] => Role::Directive,
        _ => Role::Mark,
    }
}

fn edge_of(token: &[u8]) -> Option<Edge> {
    Some(match *token {
        [b'%', ..] | [b'{'] => Edge::Opens(BlockKind::Body),
        [rune, b'{'] if Form::of_rune(rune).is_some() => Edge::Opens(BlockKind::Body),
        [b'}'] => Edge::Closes(Some(BlockKind::Body)),
        [b']', b'['] => Edge::StartsBranch,
        [b'[', _] => Edge::Opens(BlockKind::Condition),
        [b']', _] => Edge::Closes(Some(BlockKind::Condition)),
        [b'['] => Edge::Opens(BlockKind::Group),
        [b']'] => Edge::Closes(Some(BlockKind::Group)),
        _ => return None,
    })
}

/// The span of each name in a text, outside its comments.
fn words(text: &[u8], file: Span) -> Vec<Span> {
    let mut words = Vec::new();
    for Tagged { span, .. } in tag(text, file, Dialect::Modern).into_iter().filter(|token| !token.is_comment()) {
        let start = span.start as usize;
        words.extend(parts(&text[span.range()]).map(|part| file.at(start + part.start..start + part.end)));
    }
    words
}

/// The parts of the name in a token, between its slashes.
fn parts(token: &[u8]) -> impl Iterator<Item = Range<usize>> {
    // How many bytes come before the name. For a token with no name, that is all of them.
    let prefix = match *token {
        [b'|' | b'$', ref digits @ ..] if spelling::number(digits).is_some() => token.len(),
        [b'\\', b':' | b'@' | b'.' | b',' | b'*' | b'+', ..] => 2,
        [b'"' | b'#' | b'~' | b'[' | b']' | b'}', ..] => token.len(),
        [b'|' | b'$' | b'@' | b'%', ..] => 1,
        [rune, ..] if Form::of_rune(rune).is_some() => 1,
        _ if spelling::raw(token).is_some() => token.len(),
        // Any other token is a name. It may start with a backslash, since a source can turn that rune off.
        _ => 0,
    };
    let mut next = prefix + usize::from(token[prefix..].starts_with(b"&"));
    // `\*name` defines both `name` and `name^`, so the `^` is no part of the word.
    let name = token[next..].strip_suffix(b"^").unwrap_or(&token[next..]);
    name.split(|&byte| byte == b'/').filter_map(move |part| {
        let start = next;
        next += part.len() + 1;
        (!matches!(part, b"" | b"{")).then_some(start..start + part.len())
    })
}
