//! Bounds that turn runaway input into a quick error. `docs/limits.md` lists them for users.

use std::fmt;

use super::{Diagnostic, Place, Result};

pub struct Limit {
    pub max: u64,
    /// What is counted, as it reads after the number.
    pub unit: &'static str,
}

pub const FILE_SIZE: Limit = Limit { max: 256 << 20, unit: "bytes in a file" };
pub const LINES: Limit = Limit { max: 50_000_000, unit: "lines in a source file" };
pub const RECORDS_SIZE: Limit = Limit { max: 512 << 20, unit: "bytes of Intel HEX or S-records" };
pub const OUTPUT_SIZE: Limit = Limit { max: 1280 << 20, unit: "bytes in a program" };
pub const REPORT_SIZE: Limit = Limit { max: 256 << 20, unit: "bytes in a listing, a line map or a cross-reference" };
pub const INCLUDES: Limit = Limit { max: 1_000_000, unit: "includes in a module" };
pub const REREAD_BYTES: Limit = Limit { max: 64 << 20, unit: "bytes of source that a module includes again" };
pub const INCLUDED_BYTES: Limit = Limit { max: 512 << 20, unit: "included bytes in a module" };

impl Limit {
    #[inline]
    pub fn allows(&self, count: u64) -> bool {
        // A fuzzer finds runaway input all the time, and must not spend seconds on each.
        count <= if cfg!(fuzzing) { self.max.min(100_000) } else { self.max }
    }

    #[inline]
    pub fn check(&self, count: u64, place: impl Into<Place>) -> Result<()> {
        if self.allows(count) { Ok(()) } else { Err(Diagnostic::fatal(place, self.to_string())) }
    }

    /// Adds to a running count, and checks it.
    #[inline]
    pub fn spend(&self, count: &mut u64, more: u64, place: impl Into<Place>) -> Result<()> {
        *count = count.saturating_add(more);
        self.check(*count, place)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "over the limit of {} {}", self.max, self.unit)
    }
}
