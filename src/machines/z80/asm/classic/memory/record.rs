//! All that a pass has emitted, in the order of the source. Every output is made from this.

use std::ops::Range;

use super::device::Model;
use crate::machines::z80::asm::classic::names::SymbolId;
use crate::machines::z80::format::Image;
use crate::object::Content;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    Bytes,
    /// The zeros of a `DS` with no list, which later bytes may replace.
    Reserved,
    /// Memory keeps what it has.
    Gap,
}

/// A place in a device's memory.
#[derive(Clone, Copy)]
pub struct Paged {
    pub model: &'static Model,
    pub page: u16,
    pub offset: u32,
}

/// Bytes at consecutive addresses, in one page, that are alike in all else.
#[derive(Clone)]
pub struct Run {
    pub address: u32,
    /// In [`Record::stream`].
    pub bytes: Range<u32>,
    pub paged: Option<Paged>,
    pub fill: Fill,
    /// It goes on from the last run, with no `ORG` between them.
    pub runs_on: bool,
    /// Its `ORG` names a label or `$`.
    pub is_patch: bool,
    pub is_in_output: bool,
    /// How many directives have saved memory before it.
    pub saves_before: u32,
}

impl Run {
    pub fn addresses(&self) -> Range<u32> {
        self.address..self.address + self.bytes.len() as u32
    }

    /// `offsets` count from its first byte.
    pub fn part(&self, offsets: Range<u32>) -> Self {
        Self {
            address: self.address + offsets.start,
            bytes: self.bytes.start + offsets.start..self.bytes.start + offsets.end,
            paged: self.paged.map(|paged| Paged { offset: paged.offset + offsets.start, ..paged }),
            ..*self
        }
    }
}

/// A statement that takes room. Its bytes end where those of the next start.
pub struct Statement {
    pub span: Span,
    pub content: Content,
    /// In [`Record::stream`].
    pub start: u32,
    /// As labels count it.
    pub address: i32,
    /// Where it is stored, which differs under `DISP`.
    pub real_address: i32,
    pub page: Option<u16>,
}

/// An `ORG` that parts two bytes.
pub struct Parting {
    pub origin: Span,
    /// Those between the last byte and the `ORG`.
    pub labels: Vec<SymbolId>,
}

#[derive(Default)]
pub struct Record {
    /// With zeros for gaps, and nothing for an `ORG`.
    pub stream: Vec<u8>,
    pub runs: Vec<Run>,
    pub statements: Vec<Statement>,
    pub partings: Vec<Parting>,
    /// Each name in an instruction, after the place in the stream where that starts. Filled for debug information.
    pub operands: Vec<(u32, SymbolId)>,
}

impl Record {
    pub fn bytes_of(&self, run: &Run) -> &[u8] {
        &self.stream[run.bytes.start as usize..run.bytes.end as usize]
    }

    /// The index of the statement that has emitted a byte of the stream.
    pub fn statement_at(&self, offset: u32) -> usize {
        self.statements.partition_point(|statement| statement.start <= offset) - 1
    }

    /// The place of that statement.
    pub fn span_at(&self, offset: u32) -> Span {
        self.statements[self.statement_at(offset)].span
    }

    /// Memory by address, whatever the page. Of two bytes at one address, the later wins.
    pub fn image(&self, filler: u8) -> Image {
        let start = self.runs.iter().map(|run| run.address).min().unwrap_or(0);
        let end = self.runs.iter().map(|run| run.addresses().end).max().unwrap_or(0);
        let mut image = Image { start, bytes: vec![filler; (end - start) as usize], written: Vec::new() };
        for run in self.runs.iter().filter(|run| run.fill != Fill::Gap) {
            image.bytes[(run.address - start) as usize..][..run.bytes.len()].copy_from_slice(self.bytes_of(run));
            image.written.push(run.addresses());
        }
        image
    }
}
