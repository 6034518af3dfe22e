//! The output formats that every machine has, and the writing of files.

mod depfile;
mod destination;
mod guard;
mod line_map;
mod listing;
mod map;
mod records;
mod symbols;
mod write;

pub use depfile::depfile;
pub use destination::{NOWHERE, STANDARD_OUTPUT, is_descriptor};
pub use guard::Guard;
pub use line_map::line_map;
pub use listing::listing;
pub use map::map;
pub use records::{intel_hex, s_records};
pub use symbols::symbol_list;
pub use write::{Output, make_folders, write_all};
