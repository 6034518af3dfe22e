//! An object in memory: what the assembler makes, the files hold and the linker joins.
//!
//! The rules that the assembler and the linker both apply are here too: what an expression comes to, whether a value
//! suits its field, and how origins and alignments combine.

mod alignment;
mod contents;
mod kind;
mod placement;
mod range;
mod section_table;
mod symbol_table;
mod wording;

pub use alignment::{Packer, check_origin, common_alignment, occupied_sections};
pub use contents::{Details, Facts, Line, Object, Record, Target, Text, UNNAMED, location, section_of};
pub use kind::{ARITHMETIC, Calculator, Term, ValueKind, is_comparison, operand_count};
pub use placement::{Origin, Padding};
pub use range::{Slot, WrittenOperand, fits_32_bits, long_number};
pub use section_table::{Header, Provenance, SectionTable};
pub use symbol_table::SymbolTable;
pub use wording::{describe_section, hex, section_overflow};

/// The start of the names of a compiler's debugging records, which it may define more than once.
pub const DEBUG_RECORD: &[u8] = b"__CDBINFO__";
