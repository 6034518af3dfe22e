//! The end of a source: what the assembler resolves itself, and what it leaves to the linker.
//!
//! The rules are z88dk's to the letter, odd as some are, since they decide the bytes of an object file.

mod assembled;
mod assignments;
mod names;
mod patch;

pub use assembled::Assembled;
pub use assignments::{assignments, report_cycles, resolve_assignments};
pub use names::{replace_retired_names, report_undefined, resolve_ambiguities};
pub use patch::patch_fields;
