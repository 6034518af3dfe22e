//! Bounds on runaway input. All but one count over a whole run, sub-assemblies included.

use crate::source::limits::Limit;

pub const MACRO_TOKENS: Limit = Limit { max: 1 << 24, unit: "tokens from macros" };
pub const MACRO_BYTES: Limit = Limit { max: 512 << 20, unit: "bytes of tokens from macros" };
pub const SCOPED_BYTES: Limit = Limit { max: 256 << 20, unit: "bytes of names that are joined to their scope" };
pub const ENTRIES: Limit = Limit { max: 1 << 22, unit: "labels, macros, references, exports and items" };
pub const STEPS: Limit = Limit { max: 1 << 24, unit: "steps in a calculation" };
pub const TOTAL_STEPS: Limit = Limit { max: 1 << 28, unit: "steps in all calculations" };
pub const SUB_ASSEMBLIES: Limit = Limit { max: 1 << 16, unit: "sub-assemblies" };
pub const SUB_NESTING: Limit = Limit { max: 1_000, unit: "nested sub-assemblies" };
pub const ASSEMBLED_BYTES: Limit = Limit { max: 256 << 20, unit: "bytes from `[^ ]^` and sub-assemblies" };
pub const ERRORS: Limit = Limit { max: 100_000, unit: "faulty tokens" };
/// Going over this one only ends the printing.
pub const PRINTS: Limit = Limit { max: 10_000, unit: "messages from `D`" };

/// How much of each limit is gone.
#[derive(Default)]
pub struct Spent {
    pub macro_tokens: u64,
    pub macro_bytes: u64,
    pub scoped_bytes: u64,
    pub entries: u64,
    pub steps: u64,
    pub assembled_bytes: u64,
    pub errors: u64,
    pub prints: u64,
}
