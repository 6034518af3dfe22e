//! The lines that a build has passed over, from its transcript.

use foldhash::HashSet;

use crate::lsp::page::Page;
use crate::object::{Entry, Event};
use crate::syntax::tagging::Edge;

/// The indices of those in branches that are never taken, and of those after the end of the source. A line of a macro
/// counts only if every call skips it.
pub fn unassembled_lines(page: Page) -> HashSet<usize> {
    let transcript = page.index.debug_info.as_ref().and_then(|debug_info| debug_info.transcript.entries().ok());
    let lines_of = |entry: &Entry| {
        let place = page.build.place(entry.span).filter(|place| place.file == page.file.file)?;
        Some(page.line_of(place)..=page.last_line_of(place))
    };
    let entries = transcript.unwrap_or_default().iter().filter(|entry| entry.event != Event::StartOfInput);
    let skipped = entries.clone().filter(|entry| entry.event == Event::Skipped);
    let read = entries.filter(|entry| entry.event != Event::Skipped).filter_map(lines_of).flatten();

    let mut lines = HashSet::from_iter(skipped.filter_map(lines_of).flatten());
    let ends = page.outline().tokens.iter().filter(|token| token.edge == Some(Edge::EndsSource));
    let ends = Vec::from_iter(ends.map(|token| page.line_of(token.span)));
    if lines.is_empty() && ends.is_empty() {
        return lines;
    }
    let mut last_read = None;
    for line in read {
        lines.remove(&line);
        last_read = last_read.max(Some(line));
    }
    if let Some(end) = last_read.filter(|line| ends.contains(line)) {
        lines.extend(end + 1..=page.last_line_of(page.file.at(0..page.text().len())));
    }
    lines
}
