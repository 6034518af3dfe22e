//! Bounds on runaway input. All but `STEPS` and `SUB_NESTING` count over a whole build, sub-assemblies included.

use crate::source::limits::Limit;
use crate::source::{Result, Span};

pub const MACRO_TOKENS: Limit = Limit { max: 1 << 24, unit: "tokens from macros" };
pub const MACRO_BYTES: Limit = Limit { max: 512 << 20, unit: "bytes of tokens from macros" };
pub const SCOPED_BYTES: Limit = Limit { max: 256 << 20, unit: "bytes of names that are joined to their scope" };
pub const ENTRIES: Limit = Limit { max: 1 << 21, unit: "labels, macros, references, exports and items" };
pub const STEPS: Limit = Limit { max: 1 << 24, unit: "steps in a calculation" };
pub const TOTAL_STEPS: Limit = Limit { max: 1 << 28, unit: "steps in all calculations" };
pub const SUB_ASSEMBLIES: Limit = Limit { max: 1 << 16, unit: "sub-assemblies" };
pub const SUB_NESTING: Limit = Limit { max: 1_000, unit: "nested sub-assemblies" };
pub const ASSEMBLED_BYTES: Limit = Limit { max: 256 << 20, unit: "bytes from `[^ ]^` and sub-assemblies" };
pub const ERRORS: Limit = Limit { max: 100_000, unit: "faulty tokens" };
/// Going over this one only ends the printing.
pub const PRINTS: Limit = Limit { max: 10_000, unit: "messages from `D`" };

/// The running counts that every assembly adds to.
///
/// A method that is given a span checks its own limit. The others are called for tokens that may never need a span,
/// so they give the new total for the caller to check.
#[derive(Default)]
pub struct Budget {
    entries: u64,
    assembled_bytes: u64,
    scoped_bytes: u64,
    steps: u64,
    prints: u64,
}

impl Budget {
    /// Accounts for new entries in any table.
    #[inline]
    pub fn count_entries(&mut self, count: usize, span: Span) -> Result<()> {
        ENTRIES.spend(&mut self.entries, count as u64, span)
    }

    pub fn count_assembled_bytes(&mut self, count: usize, span: Span) -> Result<()> {
        ASSEMBLED_BYTES.spend(&mut self.assembled_bytes, count as u64, span)
    }

    pub fn add_scoped_bytes(&mut self, count: usize) -> u64 {
        self.scoped_bytes += count as u64;
        self.scoped_bytes
    }

    pub fn add_steps(&mut self, count: usize) -> u64 {
        self.steps += count as u64;
        self.steps
    }

    pub fn add_print(&mut self) -> u64 {
        self.prints += 1;
        self.prints
    }
}
