//! The Z80's files: raw binaries, tapes and snapshots, z88dk's objects and libraries of version 18, and its lists of
//! symbols.
//!
//! `docs/formats.md` gives the layout. An object is read in layers: `raw` checks every offset, and `read` makes an
//! `Object` of the fields.

pub mod amsdos;
mod binary;
mod codes;
mod describe;
mod image;
mod library;
mod load;
pub mod nex;
mod order;
pub mod paths;
mod raw;
mod read;
pub mod snapshot;
pub mod spectrum;
mod symbol_files;
pub mod tape;
mod write;
mod writer;

pub use binary::{Binary, binaries};
pub use describe::describe;
pub use image::{COM_ORIGIN, Image};
pub use library::{Library, write_library};
pub use load::load;
pub use raw::RawObject;
pub use read::read_object;
pub use symbol_files::{Entry, SymbolList, entries};
pub use write::write_object;
