//! The object that is being built, in four layers. Each owns the one before it, and adds its own state.
//!
//! | layer | what it knows |
//! | --- | --- |
//! | `Sections` | the object, the current section, `$`, `PHASE`, origins and alignments |
//! | `Symbols` | what each name means, and how it is declared |
//! | `Values` | the last expression, and its value so far |
//! | `Fields` | whether an operand is stored now or becomes a record |
//!
//! A directive is given the lowest layer that serves it.

mod counted_jumps;
mod evaluation;
mod faults;
mod fields;
mod local_names;
mod offset_check;
mod reserved;
mod sections;
mod symbols;
mod text_check;
mod values;

pub use evaluation::Evaluation;
pub use faults::{checked_literal, narrowed, near_symbol, not_known, within};
pub use fields::Fields;
pub use offset_check::Purpose;
pub use reserved::{check_name, is_reserved, where_register_is};
pub use sections::Sections;
pub use symbols::Symbols;
pub use text_check::{check_texts, report_misread_text};
pub use values::Values;
