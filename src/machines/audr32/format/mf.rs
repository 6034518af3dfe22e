//! The header of an `mf` file: four big-endian fields of 32 bits.
//!
//! They are a magic number, a reserved zero, the entry point and the base. The header is loaded at the base, and the
//! program follows it.

pub const HEADER_BYTES: usize = 16;
/// Where the entry point lies in the header.
pub const ENTRY_OFFSET: u32 = 8;
const MAGIC: u32 = 0x160f_106f;

/// The header of a program that is loaded at `base`. Its entry point is still 0.
pub fn header_without_entry(base: u32) -> Vec<u8> {
    [MAGIC, 0, 0, base].into_iter().flat_map(u32::to_be_bytes).collect()
}

/// A field is absent if the file ends before it.
pub struct Header {
    pub reserved: Option<u32>,
    pub entry: Option<u32>,
    pub base: Option<u32>,
}

impl Header {
    /// Nothing if the file does not start with the magic number.
    pub fn read(file: &[u8]) -> Option<Self> {
        let field = |index: usize| file.as_chunks().0.get(index).copied().map(u32::from_be_bytes);
        (field(0)? == MAGIC).then(|| Self { reserved: field(1), entry: field(2), base: field(3) })
    }
}
