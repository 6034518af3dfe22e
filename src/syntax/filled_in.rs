//! A statement of a macro as a listing shows it: with the arguments of one call, and spaced as it is written.

use super::Token;
use crate::object::Event;
use crate::source::{Sources, Span};

/// `tokens` is what has become of the statement at `written`. An argument's tokens have their parameter's span.
pub fn filled_in(written: Span, tokens: &[Token], sources: &Sources) -> Event {
    let source = sources.text(written.file);
    let mut text = Vec::new();
    let mut reached = written.start as usize;
    for token in tokens {
        let is_in_place = token.span.file == written.file && token.span.end <= written.end;
        let gap = source.get(reached..token.span.start as usize).filter(|_| is_in_place);
        match gap {
            Some(blanks) if blanks.iter().all(|byte| b" \t".contains(byte)) => text.extend_from_slice(blanks),
            _ if token.is_spaced && !text.is_empty() => text.push(b' '),
            _ => {}
        }
        text.extend_from_slice(token.text);
        if is_in_place {
            reached = reached.max(token.span.end as usize);
        }
    }
    if text == sources.spelling(written) { Event::Read } else { Event::FilledIn(text.into()) }
}
