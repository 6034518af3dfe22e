//! How a module is to be assembled.

use super::emitter::Grain;
use crate::machines::dcpu16::Dialect;
use crate::target::Define;

#[derive(Clone, Copy)]
pub struct Options<'s> {
    pub dialect: Dialect,
    pub grain: Grain,
    pub has_short_literals: bool,
    pub is_relaxed: bool,
    /// The format has no addresses, so each word is loaded just after the one before.
    pub is_raw: bool,
    /// Each statement is recorded for a report.
    pub keeps_entries: bool,
    pub defines: &'s [Define],
}
