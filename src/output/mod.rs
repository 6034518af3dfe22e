//! The output formats that every machine has, and the writing of files.

mod depfile;
mod records;
mod symbols;
mod write;

pub use depfile::depfile;
pub use records::{intel_hex, s_records};
pub use symbols::symbol_list;
pub use write::{Output, STANDARD_OUTPUT, refuse_clashes, write_all};
