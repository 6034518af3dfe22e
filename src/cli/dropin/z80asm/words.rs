//! What z80asm does to a word before it reads it.

use std::env;

use bstr::ByteSlice;

/// Replaces each `${NAME}` with that environment variable.
pub fn with_variables(mut word: &[u8]) -> Vec<u8> {
    let mut expanded = Vec::new();
    while let Some((before, (name, after))) =
        word.split_once_str("${").and_then(|(before, rest)| Some((before, rest.split_once_str("}")?)))
    {
        expanded.extend_from_slice(before);
        expanded.extend(env::var_os(name.to_os_str_lossy()).unwrap_or_default().into_encoded_bytes());
        word = after;
    }
    expanded.extend_from_slice(word);
    expanded
}

/// The length of the quoted text at the start, with its quotes.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let (quote, rest) = text.split_first().filter(|(quote, _)| b"\"'".contains(quote))?;
    Some(rest.find_byte(*quote)? + 2)
}

/// Removes each pair of quotes.
pub fn unquoted(mut word: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    while !word.is_empty() {
        let length = quoted_length(word);
        plain.extend_from_slice(length.map_or(&word[..1], |length| &word[1..length - 1]));
        word = &word[length.unwrap_or(1)..];
    }
    plain
}

/// Cuts at the blanks outside quotes, and stops at a comment.
pub fn split(mut text: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::new();
    loop {
        text = text.trim_ascii_start();
        let mut length = 0;
        while text.get(length).is_some_and(|byte| !byte.is_ascii_whitespace()) {
            length += quoted_length(&text[length..]).unwrap_or(1);
        }
        match text.split_off(..length) {
            None | Some([] | [b';' | b'#', ..]) => return words,
            Some(word) => words.push(word),
        }
    }
}

pub fn is_option(word: &[u8]) -> bool {
    matches!(word, [b'-' | b'+', ..])
}
