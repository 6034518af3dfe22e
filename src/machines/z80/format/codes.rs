//! The signatures and the numbers with a meaning in z88dk's object and library files.

pub const OBJECT_SIGNATURE: &[u8; 8] = b"Z80RMF18";
pub const LIBRARY_SIGNATURE: &[u8; 8] = b"Z80LMF18";

/// The offset of a part that is absent, and the mark after the last section or member.
pub const NONE: i32 = -1;
pub const ORIGIN_SPLIT: i32 = -2;
/// The range of a record that gives a symbol its value.
pub const ASSIGNMENT: i32 = 11;

// A symbol's scope.
pub const LOCAL: i32 = 1;
pub const PUBLIC: i32 = 2;

// A symbol's kind.
pub const CONSTANT: i32 = 1;
pub const ADDRESS: i32 = 2;
pub const DEFERRED: i32 = 3;
