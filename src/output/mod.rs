//! The output formats that every machine has, and the check that no output destroys a file.

mod depfile;
mod guard;
pub mod json;
mod line_map;
mod listing;
mod map;
mod place;
mod records;
mod sizes;
mod symbols;
mod xref;

pub use depfile::depfile;
pub use guard::Guard;
pub use line_map::line_map;
pub use listing::listing;
pub use map::map;
pub use records::RecordFormat;
pub use symbols::symbol_list;
pub use xref::xref;
