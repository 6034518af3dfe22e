//! Uxntal's words, for the language server.

use std::ops::Range;

use bstr::ByteSlice;

use super::opcode::{self, MNEMONICS, MODES};
use super::references::Form;
use crate::source::Span;
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    let mut mnemonics = Vec::from_iter(MNEMONICS.map(String::from));
    for (letter, _) in MODES {
        // `LIT` always keeps.
        let takers = mnemonics.iter().filter(|name| letter != b'k' || !name.starts_with("LIT"));
        mnemonics.extend(Vec::from_iter(takers.map(|name| format!("{name}{}", char::from(letter)))));
    }
    mnemonics.push("BRK".into());
    Vocabulary { words, mnemonics, directives: Vec::new(), ignores_case: false }
}

fn words(text: &[u8], file: Span) -> Vec<Span> {
    let (mut words, mut depth, mut next, mut comment_end) = (Vec::new(), 0_usize, 0, 0);
    for token in text.split(|&byte| byte <= b' ') {
        let start = next;
        next += token.len() + 1;
        match token {
            _ if start < comment_end => {}
            b")" if depth > 0 => depth -= 1,
            [b'(', glued @ ..] if depth == 0 || glued.is_empty() => depth += 1,
            _ if depth > 0 => {}
            [b'\\', b'\\', ..] => comment_end = text[start..].find_byte(b'\n').map_or(text.len(), |end| start + end),
            _ => words.extend(parts(token).map(|part| file.at(start + part.start..start + part.end))),
        }
    }
    words
}

/// The parts of the name in a token, between its slashes.
fn parts(token: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let runes = match *token {
        [b'|' | b'$', ref digits @ ..] if opcode::number(digits).is_some() => token.len(),
        [b'\\', b':' | b'@' | b'.' | b',' | b'*' | b'+', ..] => 2,
        [b'"' | b'#' | b'~' | b'[' | b']' | b'}', ..] => token.len(),
        [b'|' | b'$' | b'@' | b'%', ..] => 1,
        [rune, ..] if Form::of_rune(rune).is_some() => 1,
        _ if opcode::raw(token).is_some() => token.len(),
        // Even with a backslash, since a source can turn that rune off and start names with it.
        _ => 0,
    };
    let mut next = runes + usize::from(token[runes..].starts_with(b"&"));
    // An item's page is its label with a `^`.
    let name = token[next..].strip_suffix(b"^").unwrap_or(&token[next..]);
    name.split(|&byte| byte == b'/').filter_map(move |part| {
        let start = next;
        next += part.len() + 1;
        (!matches!(part, b"" | b"{")).then_some(start..start + part.len())
    })
}
