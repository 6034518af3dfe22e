//! What the command line says to every source.

use std::path::PathBuf;

use super::listing::ListingStyle;
use crate::machines::z80::asm::FloatFormat;
use crate::machines::z80::isa::{Cpu, Mode};
use crate::target::Define;

#[derive(Clone, Debug)]
pub struct Options {
    pub mode: Mode,
    /// The object says so if IX and IY are swapped.
    pub marks_swap: bool,
    pub defines: Vec<Define>,
    pub include_path: Vec<PathBuf>,
    pub filler: u8,
    pub float_format: FloatFormat,
    pub folds_case: bool,
    pub has_raw_strings: bool,
    /// Add a label for each source line, for debuggers.
    pub labels_lines: bool,
    pub listing: Option<ListingStyle>,
    pub wants_debug_info: bool,
    pub wants_transcript: bool,
    /// That of the unnamed section, if the command line gives one to a link or a merge.
    pub origin: Option<u32>,
    /// The same call links the object, so an `ASSERT` can wait for addresses. No object file keeps one.
    pub is_linked: bool,
}

impl Options {
    pub fn new(cpu: Cpu) -> Self {
        Self {
            mode: Mode::new(cpu),
            marks_swap: false,
            defines: Vec::new(),
            include_path: Vec::new(),
            filler: 0,
            float_format: FloatFormat::DEFAULT,
            folds_case: false,
            has_raw_strings: false,
            labels_lines: false,
            listing: None,
            wants_debug_info: false,
            wants_transcript: false,
            origin: None,
            is_linked: false,
        }
    }

    /// Whether a listing or debug information wants each statement's tokens and bytes.
    pub fn notes_statements(&self) -> bool {
        self.listing.is_some() || self.wants_debug_info
    }
}
