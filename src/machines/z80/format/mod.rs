//! Raw binaries, and z88dk's object and library files, version 18. `docs/z80-linking.md` gives the layout.

mod binary;
mod describe;
mod library;
mod raw;
mod read;
mod write;

pub use binary::{Binary, binaries};
pub use describe::describe;
pub use library::{Library, write_library};
pub use raw::RawObject;
pub use read::read_object;
pub use write::write_object;

const OBJECT_SIGNATURE: &[u8; 8] = b"Z80RMF18";
const LIBRARY_SIGNATURE: &[u8; 8] = b"Z80LMF18";

/// The offset of a part that is absent, and the mark after the last section or member.
const NONE: i32 = -1;
const ORIGIN_SPLIT: i32 = -2;
/// The range of a record that gives a symbol its value.
const ASSIGNMENT: i32 = 11;

const LOCAL: i32 = 1;
const PUBLIC: i32 = 2;

const CONSTANT: i32 = 1;
const ADDRESS: i32 = 2;
const DEFERRED: i32 = 3;
