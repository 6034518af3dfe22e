//! The output formats that every machine has, and the writing of files.

mod depfile;
mod line_map;
mod listing;
mod map;
mod records;
mod symbols;
mod write;

pub use depfile::depfile;
pub use line_map::line_map;
pub use listing::listing;
pub use map::map;
pub use records::{intel_hex, s_records};
pub use symbols::symbol_list;
pub use write::{NOWHERE, Output, STANDARD_OUTPUT, is_descriptor, refuse_clashes, write_all};
