//! The output formats that every machine has, and the check that no output destroys a file.

mod depfile;
mod guard;
pub mod json;
mod line_map;
mod listing;
mod map;
mod octal_listing;
mod records;
mod symbols;

pub use depfile::depfile;
pub use guard::Guard;
pub use line_map::{LineMapEntry, line_map, read_line_map};
pub use listing::listing;
pub use map::map;
pub use records::RecordFormat;
pub use symbols::symbol_list;
