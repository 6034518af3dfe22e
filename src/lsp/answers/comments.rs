//! The comments that describe a definition.

use bstr::ByteSlice;

use crate::lsp::page::Page;
use crate::source::{Span, text};
use crate::syntax::tagging::{Role, Tagged};

const LINES_SHOWN: usize = 30;

/// The lines of the comment beside a definition, and then of those straight above it.
pub fn of_definition(definition: Span, page: Page) -> Vec<String> {
    let tokens = &page.outline().tokens;
    let Some(index) = page.outline().token_at(definition) else { return Vec::new() };
    let line = page.line_of(definition);
    let comments = beside(&tokens[index + 1..], line, page).into_iter().chain(above(&tokens[..index], line, page));
    comments.flat_map(|comment| prose(comment, page)).take(LINES_SHOWN).collect()
}

/// A stack effect may stand on the next line too.
fn beside<'t>(after: &'t [Tagged], line: usize, page: Page) -> Option<&'t Tagged> {
    let rest_of_line = after.iter().take_while(|token| page.line_of(token.span) == line && !page.is_definition(token));
    let mut candidates = after.first().filter(|next| next.role == Role::StackEffect).into_iter().chain(rest_of_line);
    candidates.find(|token| token.is_comment())
}

/// Those that have their lines to themselves, with no blank line between. They describe the line's first name.
fn above<'t>(before: &'t [Tagged], mut line: usize, page: Page) -> &'t [Tagged] {
    let (earlier, same_line) = before.split_at(before.partition_point(|token| page.line_of(token.span) < line));
    if same_line.iter().any(|token| token.role == Role::Name) {
        return &[];
    }
    let mut first = earlier.len();
    while let [rest @ .., comment] = &earlier[..first]
        && comment.is_comment()
        && page.last_line_of(comment.span) + 1 >= line
        && rest.last().is_none_or(|other| page.last_line_of(other.span) < page.line_of(comment.span))
    {
        line = page.line_of(comment.span);
        first -= 1;
    }
    &earlier[first..]
}

/// Without the marks that make it a comment, and without rules of dashes. A stack effect stays as it is written.
fn prose(comment: &Tagged, page: Page) -> Vec<String> {
    let inside = match &page.text()[comment.span.range()] {
        whole if comment.role == Role::StackEffect => whole,
        [b'(', inside @ .., b')'] | [b'/', b'*', inside @ .., b'*', b'/'] => inside,
        whole => whole.trim_start_with(|mark| ";/*\\".contains(mark)),
    };
    let says_something = |line: &&[u8]| comment.role == Role::StackEffect || line.chars().any(char::is_alphanumeric);
    text::lines(inside).filter(says_something).map(|line| line.trim_ascii().to_str_lossy().into_owned()).collect()
}
