//! Uxntal's words, for the language server.

use std::ops::Range;

use bstr::ByteSlice;

use super::instruction::Form;
use crate::machines::uxn::isa::{MNEMONICS, MODES, spelling};
use crate::source::Span;
use crate::target::Vocabulary;

pub fn vocabulary() -> Vocabulary {
    let mut mnemonics = Vec::from_iter(MNEMONICS.map(String::from));
    for (letter, _) in MODES {
        // `LIT` has the keep bit set already, so `LITk` is not offered.
        let stems = mnemonics.iter().filter(|name| letter != b'k' || !name.starts_with("LIT"));
        mnemonics.extend(Vec::from_iter(stems.map(|name| format!("{name}{}", char::from(letter)))));
    }
    mnemonics.push("BRK".into());
    Vocabulary { words, mnemonics, directives: Vec::new(), ignores_case: false }
}

/// The span of each name in a text, outside its comments.
fn words(text: &[u8], file: Span) -> Vec<Span> {
    let mut words = Vec::new();
    let mut next = 0;
    let mut depth = 0_usize;
    let mut line_comment_end = 0;
    for token in text.split(|&byte| byte <= b' ') {
        let start = next;
        next += token.len() + 1;
        match token {
            _ if start < line_comment_end => {}
            b")" if depth > 0 => depth -= 1,
            [b'(', glued @ ..] if depth == 0 || glued.is_empty() => depth += 1,
            _ if depth > 0 => {}
            [b'\\', b'\\', ..] => {
                line_comment_end = text[start..].find_byte(b'\n').map_or(text.len(), |end| start + end)
            }
            _ => words.extend(parts(token).map(|part| file.at(start + part.start..start + part.end))),
        }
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
