//! The source, with final addresses, bytes and cycles beside it.
//!
//! Debug information holds only the statements that take room. The lines between them come from the files: the chain of
//! each statement says which includes and macro calls are open, and every open file remembers how far it has been
//! listed. Of a macro's body, only the lines that lead to bytes are shown.

use std::io::Write;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::octal_listing::octal_listing;
use crate::object::{Address, Content, Cycles};
use crate::program::{DebugInfo, Emitted, NameKind};
use crate::source::{ChainId, FileId, Place, Result, Sources, Span, limits};

const BYTES_IN_A_ROW: usize = 8;
const CYCLES_WIDTH: usize = "21/16".len();

pub fn listing(debug_info: &DebugInfo, sources: &Sources) -> Result<Vec<u8>> {
    if debug_info.style.is_octal {
        return octal_listing(debug_info, sources);
    }
    let mut lister = Lister::new(debug_info, sources);
    for statements in debug_info.lines.chunk_by(|first, second| share_a_row(first, second, debug_info, sources)) {
        lister.list(statements);
        limits::REPORT_SIZE.check(lister.page.text.len() as u64, statements[0].span)?;
    }
    lister.close_to(0);
    limits::REPORT_SIZE.check(lister.page.text.len() as u64, Place::Nowhere)?;
    Ok(lister.page.text)
}

/// A statement with cycles has a row of its own.
fn share_a_row(first: &Emitted, second: &Emitted, debug_info: &DebugInfo, sources: &Sources) -> bool {
    first.span.to(second.span).end > first.span.end
        && first.address + first.size(debug_info.unit) == second.address
        && first.omitted + second.omitted == 0
        && cycles_of(first).or(cycles_of(second)).is_none()
        && sources.line_around(first.span).1.contains(&(second.span.start as usize))
}

fn cycles_of(statement: &Emitted) -> Option<Cycles> {
    if let Content::Code(cycles) = statement.content { cycles } else { None }
}

/// One reading of a file, or one call of a macro.
type Reading = (FileId, ChainId);

struct Lister<'a> {
    sources: &'a Sources,
    page: Page<'a>,
    /// The place reached in each open reading, outermost first.
    open: Vec<Span>,
    /// For each reading of a file, the offset of the first line that has not been listed.
    listed: HashMap<Reading, usize>,
    /// The first label's address, by the offset of its line.
    labels: HashMap<(Reading, usize), Address>,
    /// The file that the last heading named.
    heading: Option<FileId>,
}

impl<'a> Lister<'a> {
    fn new(debug_info: &'a DebugInfo, sources: &'a Sources) -> Self {
        let labels = debug_info
            .names
            .iter()
            .rev()
            .filter(|name| name.kind == NameKind::Label && sources.has_text(name.definition));
        let labels = labels.filter_map(|label| {
            let line = sources.line_around(label.definition).1;
            Some(((reading(label.definition, sources), line.start), Address(label.value?)))
        });
        let page = Page::new(debug_info);
        let labels = labels.collect();
        Self { sources, page, open: Vec::new(), listed: HashMap::default(), labels, heading: None }
    }

    fn list(&mut self, statements: &[Emitted]) {
        let first = &statements[0];
        let sources = self.sources;
        // The way to the statement from the innermost reading that is open already.
        let mut way = Vec::new();
        let mut still_open = 0;
        for span in std::iter::once(first.span).chain(sources.chains.of(first.span).map(|via| via.span())) {
            way.push(span);
            let depth = sources.chains.depth(span) as usize;
            if self.open.get(depth).is_some_and(|&open| reading(open, sources) == reading(span, sources)) {
                still_open = depth + 1;
                break;
            }
        }
        self.close_to(still_open);
        for &call in way[1..].iter().rev() {
            if let Some(line) = self.reach(call) {
                self.text_row(call, line);
            }
        }
        let line = self.reach(first.span);
        let bytes: Vec<u8> = statements.iter().flat_map(|statement| &statement.bytes).copied().collect();
        self.page.byte_rows(first, &bytes, line);
    }

    /// Lists all before the line of `span`. Gives that line, unless the last statement was further left on it.
    fn reach(&mut self, span: Span) -> Option<Line<'a>> {
        let depth = self.sources.chains.depth(span) as usize;
        let before = self.open.drain(depth..).next();
        self.open.push(span);
        let range = self.sources.line_around(span).1;
        if before.is_some_and(|before| (range.start as u32..span.start).contains(&before.start)) {
            return None;
        }
        if self.sources.chains.outermost_call(span).is_none() {
            self.catch_up(span, range.start, range.end);
        }
        Some(self.line(span))
    }

    fn close_to(&mut self, depth: usize) {
        for span in self.open.split_off(depth).into_iter().rev() {
            if self.sources.chains.outermost_call(span).is_none() {
                let end = self.sources.text(span.file).len();
                self.catch_up(span, end, end);
            }
        }
    }

    /// Lists the lines that start before `end`, and counts all before `next` as listed.
    fn catch_up(&mut self, within: Span, end: usize, next: usize) {
        let listed = self.listed.entry(reading(within, self.sources)).or_default();
        let mut start = std::mem::replace(listed, next.max(*listed));
        while start < end && self.page.text.len() as u64 <= limits::REPORT_SIZE.max {
            let span = within.at(start..start);
            let line = self.line(span);
            self.text_row(span, line);
            start = self.sources.line_around(span).1.end;
        }
    }

    /// The line of `span`, under a heading if the file is not that of the last one.
    fn line(&mut self, span: Span) -> Line<'a> {
        let file = self.sources.real(span.file);
        let is_expanded = self.sources.chains.outermost_call(span).is_some();
        if !is_expanded && self.heading.replace(file) != Some(file) {
            self.page.heading(&self.sources.name_in_outputs(file));
        }
        let (index, range) = self.sources.line_around(span);
        Line { number: (!is_expanded).then_some(index + 1), text: self.sources.text(file)[range].trim_ascii_end() }
    }

    fn text_row(&mut self, span: Span, line: Line) {
        let key = (reading(span, self.sources), self.sources.line_around(span).1.start);
        self.page.row(self.labels.get(&key).copied(), "", None, Some(line));
    }
}

fn reading(span: Span, sources: &Sources) -> Reading {
    (sources.real(span.file), span.chain)
}

struct Line<'a> {
    /// Absent in a macro.
    number: Option<usize>,
    text: &'a [u8],
}

/// The text so far, and its columns.
struct Page<'a> {
    debug_info: &'a DebugInfo,
    text: Vec<u8>,
    address_width: usize,
    bytes_width: usize,
    has_cycles: bool,
}

impl<'a> Page<'a> {
    fn new(debug_info: &'a DebugInfo) -> Self {
        Self {
            debug_info,
            text: Vec::new(),
            address_width: debug_info.address_digits(),
            bytes_width: debug_info.unit.hex(&[0; BYTES_IN_A_ROW]).len(),
            has_cycles: debug_info.lines.iter().any(|statement| cycles_of(statement).is_some()),
        }
    }

    fn heading(&mut self, path: &[u8]) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        _ = writeln!(self.text, "{gap}==> {} <==", path.as_bstr());
    }

    /// As in a hex dump, `*` stands for rows that repeat the one above, short of the last.
    fn byte_rows(&mut self, first: &Emitted, bytes: &[u8], mut line: Option<Line>) {
        let unit = self.debug_info.unit;
        let last = (bytes.len() - 1) / BYTES_IN_A_ROW;
        let mut cycles = cycles_of(first);
        let mut above: &[u8] = &[];
        let mut is_skipping = false;
        for (index, row) in bytes.chunks(BYTES_IN_A_ROW).enumerate() {
            let is_repeat = row == above && index < last;
            if !is_repeat {
                let offset = index * BYTES_IN_A_ROW + if index == last { first.omitted } else { 0 };
                let address = first.address + unit.count(offset) as u64;
                self.row(Some(address), &unit.hex(row), cycles.take(), line.take());
            } else if !is_skipping {
                self.text.extend_from_slice(b"*\n");
            }
            above = row;
            is_skipping = is_repeat;
            if !limits::REPORT_SIZE.allows(self.text.len() as u64) {
                return;
            }
        }
    }

    fn row(&mut self, address: Option<Address>, bytes: &str, cycles: Option<Cycles>, line: Option<Line>) {
        let start = self.text.len();
        let digits = self.address_width;
        let width = self.bytes_width;
        _ = match address {
            Some(Address(address)) => write!(self.text, "{address:0digits$x}  {bytes:width$}"),
            None => write!(self.text, "{:digits$}  {bytes:width$}", ""),
        };
        if self.has_cycles {
            _ = write!(self.text, " {:>CYCLES_WIDTH$}", cycles.map(|cycles| cycles.to_string()).unwrap_or_default());
        }
        if let Some(Line { number, text }) = line {
            _ = write!(self.text, " {:>5}", number.map_or("+".into(), |number| number.to_string()));
            // The source starts at a tab stop, so that its own tabs line up.
            let column = (self.text.len() - start + 2).next_multiple_of(8);
            self.text.resize(start + column, b' ');
            self.text.extend_from_slice(text);
        }
        self.text.truncate(start + self.text[start..].trim_ascii_end().len());
        self.text.push(b'\n');
    }
}
