//! The Z80's files: raw binaries, z88dk's objects and libraries of version 18, and its lists of symbols.
//!
//! `docs/formats.md` gives the layout. An object is read in layers: `raw` checks every offset, and `read` makes an
//! `Object` of the fields.

mod binary;
mod codes;
mod describe;
mod library;
mod load;
mod order;
pub mod paths;
mod raw;
mod read;
mod symbol_files;
mod write;

pub use binary::{Binary, binaries};
pub use describe::describe;
pub use library::{Library, write_library};
pub use load::load;
pub use raw::RawObject;
pub use read::read_object;
pub use symbol_files::{SymbolList, entries};
pub use write::write_object;
