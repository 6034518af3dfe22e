//! Strings that span lines of skipped text. An apostrophe in prose opens one, which may swallow the `.else` below it.

use super::directive::Directive;
use crate::source::{Diagnostic, Diagnostics, Span, quoted, text};
use crate::syntax::tagging::Edge;
use crate::syntax::{Token, checks};

pub fn warn_of_stray_quotes(skipped_line: &[Token], diagnostics: &mut Diagnostics) {
    for string in skipped_line.iter().filter(|token| matches!(token.text, [b'"' | b'\'', ..])) {
        let Some(directive) = hidden_directive(string.text) else { continue };
        let message = format!("this quote opens a string, which hides the {} below it", quoted(directive));
        let warning =
            Diagnostic::named(&checks::STRAY_QUOTE, Span { end: string.span.start + 1, ..string.span }, message);
        diagnostics.push(warning.help("skipped text has strings too: if this is prose, put `;` before it"));
    }
}

/// The first directive in a string that would go on with a block outside the string, or end it.
fn hidden_directive(string: &[u8]) -> Option<&[u8]> {
    let mut depth = 0usize;
    for word in text::lines(string).skip(1).filter_map(first_word) {
        match Directive::named(word[1..].trim_ascii_start()).and_then(Directive::edge) {
            Some(Edge::Opens(_)) => depth += 1,
            Some(Edge::StartsBranch | Edge::Closes(_)) if depth == 0 => return Some(word),
            Some(Edge::Closes(_)) => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The word after a line's labels, if it starts with a directive's mark.
fn first_word(mut line: &[u8]) -> Option<&[u8]> {
    loop {
        line = line.trim_ascii_start();
        let name = if let [b'.' | b'#', rest @ ..] = line { rest.trim_ascii_start() } else { line };
        let letters = name.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        let (word, rest) = line.split_at(line.len() - name.len() + letters);
        match rest.trim_ascii_start() {
            [b':', statement @ ..] => line = statement,
            _ => return (name.len() < line.len()).then_some(word),
        }
    }
}
