//! From the statements of a transcript to lines, since a line may hold several.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::object::{Entry, Event};
use crate::source::{ChainId, FileId, Sources, Span};

/// One reading of a file, or one call of a macro.
pub type Reading = (FileId, ChainId);

/// A reading, and the offset of a line in it.
pub type LineKey = (Reading, usize);

pub fn reading(span: Span, sources: &Sources) -> Reading {
    (sources.real(span.file), span.chain)
}

pub fn key_of(span: Span, sources: &Sources) -> LineKey {
    (reading(span, sources), sources.line_around(span).1.start)
}

/// One time that a line was read.
pub struct Line<'a> {
    /// That of its first statement.
    pub span: Span,
    pub emitted_before: usize,
    /// It is no line, but the start of an input.
    pub starts_input: bool,
    /// All of its statements are.
    pub is_skipped: bool,
    /// What it gave to names that may change.
    pub values: Vec<i64>,
    /// The statements that were filled in, from left to right, each with its text.
    pub filled: Vec<(Span, &'a [u8])>,
}

impl Line<'_> {
    /// As it is written.
    pub fn at(span: Span) -> Self {
        Self { span, emitted_before: 0, starts_input: false, is_skipped: false, values: Vec::new(), filled: Vec::new() }
    }

    pub fn text<'s>(&self, sources: &'s Sources) -> Cow<'s, [u8]> {
        let source = sources.text(self.span.file);
        let range = sources.line_around(self.span).1;
        if self.filled.is_empty() {
            return source[range].into();
        }
        let mut text = Vec::new();
        let mut copied = range.start;
        for &(span, filled) in &self.filled {
            text.extend_from_slice(source.get(copied..span.start as usize).unwrap_or_default());
            text.extend_from_slice(filled);
            copied = span.end as usize;
        }
        // A statement may go on below its first line.
        text.extend_from_slice(source.get(copied..range.end).unwrap_or_default());
        text.into()
    }
}

/// In the order in which they were started.
pub fn of<'a>(entries: &'a [Entry], sources: &Sources) -> Vec<Line<'a>> {
    let mut lines: Vec<Line> = Vec::new();
    // For each reading, its last statement and the index of that one's line.
    let mut reached: HashMap<Reading, (Span, usize)> = HashMap::default();
    for &Entry { span, ref event, emitted_before, value } in entries {
        if *event == Event::StartOfInput {
            reached.clear();
            lines.push(Line { emitted_before, starts_input: true, ..Line::at(span) });
            continue;
        }
        let is_left_of_this =
            |last: Span| (sources.line_around(span).1.start..span.start as usize).contains(&(last.start as usize));
        let index = match reached.get(&reading(span, sources)) {
            Some(&(last, index)) if is_left_of_this(last) => index,
            _ => {
                lines.push(Line { emitted_before, is_skipped: true, ..Line::at(span) });
                lines.len() - 1
            }
        };
        reached.insert(reading(span, sources), (span, index));
        let line = &mut lines[index];
        line.is_skipped &= *event == Event::Skipped;
        line.values.extend(value);
        if let Event::FilledIn(text) = event {
            line.filled.push((span, text));
        }
    }
    lines
}
