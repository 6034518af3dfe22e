//! Pieces of messages. Text from a source or a file's name is not trusted, and reaches a terminal only through here.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::Path;

use bstr::ByteSlice;

/// "1 word", "2 words".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Source bytes between backquotes, safe to print and of a readable length.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 200;
    let text = text.as_ref();
    match text.char_indices().nth(LONGEST) {
        Some((cut, ..)) => format!("`{}...`", escaped(&text[..cut])),
        None => format!("`{}`", escaped(text)),
    }
}

/// Text or a file's name, with nothing in it that moves a terminal's cursor or cannot be seen.
pub fn escaped(text: &[u8]) -> Cow<'_, str> {
    if text.iter().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_str_lossy();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || is_invisible(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// A path between backquotes.
pub fn quoted_path(path: &Path) -> String {
    quoted(path.as_os_str().as_encoded_bytes())
}

/// A path as a message shows it.
pub fn shown(path: &Path) -> Cow<'_, str> {
    escaped(path.as_os_str().as_encoded_bytes())
}

/// What text from a web page or a word processor brings along unseen, such as a no-break space.
pub fn is_invisible(character: char) -> bool {
    (character.is_whitespace() && character != ' ')
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// A line of source for an excerpt. Unlike in [`escaped`], what is unsafe takes one column, so a caret stays under it.
pub fn printable(bytes: &[u8]) -> Cow<'_, str> {
    if bytes.iter().all(|byte| matches!(byte, b' '..=b'~')) {
        return bytes.to_str_lossy();
    }
    let mut text = String::with_capacity(bytes.len());
    for character in bytes.chars() {
        match character {
            '\t' => text.push_str("    "),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => text.push(char::REPLACEMENT_CHARACTER),
            _ if character.is_control() => text.push(char::REPLACEMENT_CHARACTER),
            _ => text.push(character),
        }
    }
    text.into()
}

/// The hint for a value that is outside its range: "that is 3 too high; the range is 0 to 255".
/// `show` writes a number of the range's kind, such as an address in hex.
pub fn range_hint(value: i64, range: &RangeInclusive<i64>, show: fn(i64) -> String) -> String {
    let side = if value > *range.end() { "high" } else { "low" };
    let excess = value.abs_diff(value.clamp(*range.start(), *range.end()));
    format!("that is {excess} too {side}; the range is {} to {}", show(*range.start()), show(*range.end()))
}

pub fn decimal(value: i64) -> String {
    value.to_string()
}
