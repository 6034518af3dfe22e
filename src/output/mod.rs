//! The output formats that every machine has, and the check that no output destroys a file.

mod area_use;
mod depfile;
mod guard;
mod image;
pub mod json;
mod line_map;
mod listing;
mod map;
mod place;
mod records;
mod sizes;
mod symbols;
mod xref;

pub use area_use::area_summary;
pub use depfile::depfile;
pub use guard::Guard;
pub use image::{image, segments_of_image};
pub use line_map::{LineMapEntry, line_map, read_line_map};
pub use listing::listing;
pub use map::map;
pub use records::RecordFormat;
pub use sizes::routine_sizes;
pub use symbols::symbol_list;
pub use xref::xref;
