//! The source, with final addresses, bytes and cycles beside it.
//!
//! Two lists are merged: the statements that take room, and the transcript of all that was read or skipped. The lines
//! that neither has, such as comments, come from the files. The chain of each place says which includes and macro calls
//! are open, and every open file remembers how far it has been listed. So a language with neither arguments nor
//! conditions needs no transcript.

mod definitions;
mod lines;
mod page;

use foldhash::HashMap;

use self::definitions::Definitions;
use self::lines::{Line, LineKey, Reading, key_of, reading};
use self::page::{Page, Row, cycles_of};
use crate::program::{DebugInfo, Emitted};
use crate::source::{FileId, Place, Result, Sources, Span, limits};

pub fn listing(debug_info: &DebugInfo, sources: &Sources) -> Result<Vec<u8>> {
    let lines = lines::of(debug_info.transcript.entries()?, sources);
    let mut lines = lines.iter().peekable();
    let mut lister = Lister::new(debug_info, sources);
    let mut emitted = 0;
    for statements in debug_info.lines.chunk_by(|first, second| share_a_row(first, second, debug_info, sources)) {
        while let Some(line) = lines.next_if(|line| line.emitted_before <= emitted) {
            lister.list_line(line)?;
        }
        lister.list_bytes(statements)?;
        emitted += statements.len();
    }
    lines.try_for_each(|line| lister.list_line(line))?;
    lister.close_to(0);
    lister.page.check_size(Place::Nowhere)?;
    Ok(lister.page.into_text())
}

/// A statement with cycles has a row of its own.
fn share_a_row(first: &Emitted, second: &Emitted, debug_info: &DebugInfo, sources: &Sources) -> bool {
    first.span.to(second.span).end > first.span.end
        && first.address + first.size(debug_info.unit) == second.address
        && first.omitted + second.omitted == 0
        && first.phase.or(second.phase).is_none()
        && cycles_of(first).or(cycles_of(second)).is_none()
        && sources.line_around(first.span).1.contains(&(second.span.start as usize))
}

/// How far a reading of a file has been listed.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// The offset of the first line that has not been.
    next: usize,
    /// The last line that was listed is skipped, and so are any comments below it.
    is_skipping: bool,
}

struct Lister<'a> {
    sources: &'a Sources,
    page: Page,
    definitions: Definitions,
    /// The place reached in each open reading, outermost first.
    open: Vec<Span>,
    progress: HashMap<Reading, Progress>,
    /// The last time so far that the transcript has each line.
    latest: HashMap<LineKey, &'a Line<'a>>,
    /// The last line reached, while it waits for any bytes.
    waiting: Option<(LineKey, Row<'a>)>,
    /// The file that the last heading named.
    heading: Option<FileId>,
}

impl<'a> Lister<'a> {
    fn new(debug_info: &'a DebugInfo, sources: &'a Sources) -> Self {
        Self {
            sources,
            page: Page::new(debug_info),
            definitions: Definitions::new(debug_info, sources),
            open: Vec::new(),
            progress: HashMap::default(),
            latest: HashMap::default(),
            waiting: None,
            heading: None,
        }
    }

    fn list_line(&mut self, line: &'a Line<'a>) -> Result<()> {
        if line.starts_input {
            self.close_to(0);
            self.progress.remove(&reading(line.span, self.sources));
            self.heading = None;
        } else {
            self.latest.insert(key_of(line.span, self.sources), line);
            self.go_to(line);
        }
        self.page.check_size(line.span)
    }

    fn list_bytes(&mut self, statements: &[Emitted]) -> Result<()> {
        let span = statements[0].span;
        let key = key_of(span, self.sources);
        let row = match self.latest.get(&key) {
            // The bytes have come long after their line, as those of a pool of literals do.
            Some(&line) if self.place_on_line(span).is_none() => {
                self.flush();
                Some(self.bare_row(line))
            }
            Some(_) => self.take_waiting(key),
            None => {
                self.go_to(&Line::at(span));
                self.take_waiting(key)
            }
        };
        self.page.byte_rows(statements, row);
        self.page.check_size(span)
    }

    /// Lists all before a line, and leaves that waiting. Does nothing if the last place was further left on it.
    fn go_to(&mut self, line: &Line) {
        let sources = self.sources;
        // The way to the line from the innermost reading that is open already.
        let mut way = Vec::new();
        let mut still_open = 0;
        for span in std::iter::once(line.span).chain(sources.chains.of(line.span).map(|via| via.span())) {
            way.push(span);
            let depth = sources.chains.depth(span) as usize;
            if self.open.get(depth).is_some_and(|&open| reading(open, sources) == reading(span, sources)) {
                still_open = depth + 1;
                break;
            }
        }
        if still_open < self.open.len() {
            self.close_to(still_open);
        }
        for &call in way[1..].iter().rev() {
            let is_listed = self.place_on_line(call).is_some();
            self.reach(&Line::at(call), is_listed);
        }
        let is_listed = self.place_on_line(line.span).is_some_and(|before| before.start < line.span.start);
        self.reach(line, is_listed);
    }

    /// The place that the reading of `span` has reached, if that is on the same line.
    fn place_on_line(&self, span: Span) -> Option<Span> {
        let open = *self.open.get(self.sources.chains.depth(span) as usize)?;
        (key_of(open, self.sources) == key_of(span, self.sources)).then_some(open)
    }

    fn reach(&mut self, line: &Line, is_listed: bool) {
        let span = line.span;
        self.open.truncate(self.sources.chains.depth(span) as usize);
        self.open.push(span);
        if is_listed {
            return;
        }
        self.flush();
        if !self.is_in_macro(span) {
            let range = self.sources.line_around(span).1;
            self.catch_up(span, range.start, Progress { next: range.end, is_skipping: line.is_skipped });
        }
        self.waiting = Some((key_of(span, self.sources), self.row(line)));
    }

    fn close_to(&mut self, depth: usize) {
        self.flush();
        for span in self.open.split_off(depth).into_iter().rev() {
            if !self.is_in_macro(span) {
                let end = self.sources.text(span.file).len();
                self.catch_up(span, end, Progress { next: end, is_skipping: false });
            }
        }
    }

    /// Lists the lines of a file that start before `end`, and notes the progress `after`. Only a repeat lists a line again.
    fn catch_up(&mut self, within: Span, end: usize, after: Progress) {
        let progress = self.progress.entry(reading(within, self.sources)).or_default();
        let before = std::mem::replace(progress, Progress { next: after.next.max(progress.next), ..after });
        let mut start = before.next;
        while start < end && limits::REPORT_SIZE.allows(self.page.size()) {
            let span = within.at(start..start);
            let row = self.row(&Line { is_skipped: before.is_skipping || after.is_skipping, ..Line::at(span) });
            self.page.text_row(row);
            start = self.sources.line_around(span).1.end;
        }
    }

    /// The waiting line's row, if it is that line's. Any other gets no bytes.
    fn take_waiting(&mut self, key: LineKey) -> Option<Row<'a>> {
        let own = self.waiting.take_if(|(waiting, _)| *waiting == key);
        self.flush();
        own.map(|(_, row)| row)
    }

    fn flush(&mut self) {
        if let Some((_, row)) = self.waiting.take() {
            self.page.text_row(row);
        }
    }

    /// With what the line defines.
    fn row(&mut self, line: &Line) -> Row<'a> {
        let mut row = self.bare_row(line);
        if !line.is_skipped {
            let key = key_of(line.span, self.sources);
            row.label = self.definitions.next_label(key);
            row.values = if line.values.is_empty() { self.definitions.next_values(key) } else { line.values.clone() };
        }
        row
    }

    /// Writes a heading first, if the file is not that of the last one.
    fn bare_row(&mut self, line: &Line) -> Row<'a> {
        let file = self.sources.real(line.span.file);
        let is_in_macro = self.is_in_macro(line.span);
        if !is_in_macro && self.heading.replace(file) != Some(file) {
            self.page.heading(&self.sources.name_in_outputs(file));
        }
        Row {
            number: (!is_in_macro).then(|| self.sources.line_around(line.span).0 + 1),
            text: line.text(self.sources),
            is_skipped: line.is_skipped,
            label: None,
            values: Vec::new(),
        }
    }

    fn is_in_macro(&self, span: Span) -> bool {
        self.sources.chains.outermost_call(span).is_some()
    }
}
