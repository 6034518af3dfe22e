//! The text of a listing, and its columns.

use std::borrow::Cow;
use std::io::Write;

use bstr::ByteSlice;

use crate::object::{Address, Content, Cycles, Unit};
use crate::program::{CycleRange, DebugInfo, Emitted, Notation, Phase};
use crate::source::{Place, Result, limits};

const HEX_BYTES_IN_A_ROW: usize = 8;
const CYCLES_WIDTH: usize = " 21/16".len();
const GAP: usize = 2;
const TAB_STOP: usize = 8;

/// A line of source, and what it defines.
pub struct Row<'a> {
    /// Absent in a macro.
    pub number: Option<usize>,
    pub text: Cow<'a, [u8]>,
    pub is_skipped: bool,
    pub label: Option<Label>,
    /// Those of its constants.
    pub values: Vec<i64>,
}

#[derive(Clone, Copy)]
pub struct Label {
    pub position: Position,
    /// Those of its routine.
    pub cycles: Option<CycleRange>,
}

/// Where something is loaded, and where it runs if the source has set that apart.
#[derive(Clone, Copy)]
pub struct Position {
    load: Address,
    run: Option<Address>,
}

impl Position {
    pub fn new(address: Address, phase: Option<Phase>) -> Self {
        Self { load: phase.map_or(address, |phase| phase.load), run: phase.map(|phase| phase.run) }
    }

    fn after(self, units: u64) -> Self {
        Self { load: self.load + units, run: self.run.map(|run| run + units) }
    }
}

pub fn cycles_of(statement: &Emitted) -> Option<Cycles> {
    if let Content::Code(cycles) = statement.content { cycles } else { None }
}

/// Where the contents and the source start, and where the cycles and the line number end.
struct Columns {
    contents: usize,
    cycles: usize,
    number: usize,
    source: usize,
}

pub struct Page {
    text: Vec<u8>,
    unit: Unit,
    notation: Notation,
    bytes_in_a_row: usize,
    columns: Columns,
}

impl Page {
    pub fn new(debug_info: &DebugInfo) -> Self {
        let DebugInfo { unit, lines, style, .. } = debug_info;
        let notation = Notation::of(debug_info);
        let bytes_in_a_row = if style.is_octal { unit.bytes() } else { HEX_BYTES_IN_A_ROW };
        let phases = lines.iter().filter_map(|statement| statement.phase);
        let run_width = phases.map(|phase| " @".len() + notation.address(phase.run).len()).max().unwrap_or(0);
        let has_cycles = lines.iter().any(|statement| cycles_of(statement).is_some());

        let contents = notation.address_digits + run_width + GAP;
        let contents_end = contents + notation.units(&vec![0; bytes_in_a_row]).len();
        let cycles = contents_end + if has_cycles { CYCLES_WIDTH } else { 0 };
        let number = cycles + if style.is_octal { 7 } else { 6 };
        // Where there is room, the source starts at a tab stop, so that its own tabs line up.
        let source = if style.is_octal { number + GAP } else { (number + GAP).next_multiple_of(TAB_STOP) };
        let columns = Columns { contents, cycles, number, source };
        Self { text: Vec::new(), unit: *unit, notation, bytes_in_a_row, columns }
    }

    pub fn size(&self) -> u64 {
        self.text.len() as u64
    }

    pub fn check_size(&self, place: impl Into<Place>) -> Result<()> {
        limits::REPORT_SIZE.check(self.size(), place)
    }

    pub fn into_text(self) -> Vec<u8> {
        self.text
    }

    pub fn heading(&mut self, path: &[u8]) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        _ = writeln!(self.text, "{gap}==> {} <==", path.as_bstr());
    }

    /// A line that has no bytes.
    pub fn text_row(&mut self, row: Row) {
        let contents = match row.values.first() {
            _ if row.is_skipped => "skipped".into(),
            Some(&value) => self.value(value),
            None => String::new(),
        };
        self.write(row.label.map(|label| label.position), &contents, None, Some(&row));
        self.value_rows(row.values.get(1..).unwrap_or_default());
    }

    /// The statements follow each other in memory. As in a hex dump, `*` stands for rows that repeat the one above,
    /// short of the last.
    pub fn byte_rows(&mut self, statements: &[Emitted], row: Option<Row>) {
        let first = &statements[0];
        let bytes = Vec::from_iter(statements.iter().flat_map(|statement| &statement.bytes).copied());
        let start = Position::new(first.address, first.phase);
        let last = (bytes.len() - 1) / self.bytes_in_a_row;
        let mut cycles = cycles_of(first);
        let mut source = row.as_ref();
        let mut above: &[u8] = &[];
        let mut is_repeating = false;
        for (index, chunk) in bytes.chunks(self.bytes_in_a_row).enumerate() {
            let is_repeat = chunk == above && index < last;
            if !is_repeat {
                let offset = index * self.bytes_in_a_row + if index == last { first.omitted } else { 0 };
                let position = start.after(self.unit.count(offset) as u64);
                self.write(Some(position), &self.notation.units(chunk), cycles.take(), source.take());
            } else if !is_repeating {
                self.text.extend_from_slice(b"*\n");
            }
            above = chunk;
            is_repeating = is_repeat;
            if !limits::REPORT_SIZE.allows(self.size()) {
                return;
            }
        }
        if let Some(row) = row {
            self.value_rows(&row.values);
        }
    }

    fn value_rows(&mut self, values: &[i64]) {
        for &value in values {
            self.write(None, &self.value(value), None, None);
        }
    }

    fn value(&self, value: i64) -> String {
        format!("= {}", self.notation.value(value))
    }

    fn write(&mut self, position: Option<Position>, contents: &str, cycles: Option<Cycles>, source: Option<&Row>) {
        let start = self.text.len();
        if let Some(Position { load, run }) = position {
            self.text.extend_from_slice(self.notation.address(load).as_bytes());
            if let Some(run) = run {
                _ = write!(self.text, " @{}", self.notation.address(run));
            }
        }
        self.put(start + self.columns.contents, contents.as_bytes());
        if let Some(cycles) = cycles {
            self.put_before(start + self.columns.cycles, &cycles.to_string());
        }
        if let Some(Row { number, text, .. }) = source {
            self.put_before(start + self.columns.number, &number.map_or("+".into(), |number| number.to_string()));
            self.put(start + self.columns.source, text);
        }
        self.text.truncate(start + self.text[start..].trim_ascii_end().len());
        if let Some(cycles) = source.and_then(|row| row.label?.cycles) {
            _ = write!(self.text, "  [{cycles}]");
        }
        self.text.push(b'\n');
    }

    /// Adds a field at `offset`, or else after one blank, if the last has run over.
    fn put(&mut self, offset: usize, field: &[u8]) {
        self.text.resize(offset.max(self.text.len() + 1), b' ');
        self.text.extend_from_slice(field);
    }

    fn put_before(&mut self, end: usize, field: &str) {
        self.put(end.saturating_sub(field.len()), field.as_bytes());
    }
}
