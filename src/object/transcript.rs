//! The statements of a source in the order in which they were read. Only a listing needs this.

use crate::source::{Result, Span, limits};

/// About what a statement adds to a listing, beside its text.
const ROW_SIZE: u64 = 32;

#[derive(Clone, Debug, Default)]
pub struct Transcript {
    entries: Vec<Entry>,
    /// An estimate of the listing's. Past the limit for that, nothing more is kept.
    size: u64,
}

/// One reading of a statement. A macro or a repeat gives one each time.
#[derive(Clone, Debug)]
pub struct Entry {
    /// As it is written.
    pub span: Span,
    pub event: Event,
    /// How many statements had taken room by then.
    pub emitted_before: usize,
    /// What it gave to a name that may change.
    pub value: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Read,
    /// It was read as this text, since arguments took the place of parameters.
    FilledIn(Box<[u8]>),
    Skipped,
    /// No statement: an input starts here, which may have been read before.
    StartOfInput,
}

impl Transcript {
    pub fn add(&mut self, span: Span, event: Event, emitted_before: usize) {
        if !self.is_full() {
            self.size += ROW_SIZE + event.text_size();
            self.entries.push(Entry { span, event, emitted_before, value: None });
        }
    }

    /// Changes what became of the last statement.
    pub fn amend(&mut self, event: Event) {
        if let Some(last) = self.entries.last_mut() {
            self.size += event.text_size();
            last.event = event;
        }
    }

    /// Notes that the last statement has given `value` to a name.
    pub fn note_value(&mut self, value: i64) {
        if let Some(last) = self.entries.last_mut() {
            last.value = Some(value);
        }
    }

    /// Adds that of another module. `renumber` turns its counts of statements into those of the program.
    pub fn append(&mut self, other: &Self, renumber: impl Fn(usize) -> usize) {
        let renumbered = |entry: &Entry| Entry { emitted_before: renumber(entry.emitted_before), ..entry.clone() };
        if !self.is_full() {
            self.entries.extend(other.entries.iter().map(renumbered));
            self.size += other.size;
        }
    }

    pub fn is_full(&self) -> bool {
        !limits::REPORT_SIZE.allows(self.size)
    }

    /// An error if there were too many to keep.
    pub fn entries(&self) -> Result<&[Entry]> {
        if let Some(last) = self.entries.last() {
            limits::REPORT_SIZE.check(self.size, last.span)?;
        }
        Ok(&self.entries)
    }
}

impl Event {
    fn text_size(&self) -> u64 {
        if let Self::FilledIn(text) = self { text.len() as u64 } else { 0 }
    }
}
