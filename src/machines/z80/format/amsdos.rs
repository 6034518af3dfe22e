//! The header that the Amstrad CPC's disk system puts before a file.

const HEADER_SIZE: usize = 128;
const KIND: usize = 0x12;
const LOAD_ADDRESS: usize = 0x15;
const LOGICAL_LENGTH: usize = 0x18;
const ENTRY: usize = 0x1a;
const REAL_LENGTH: usize = 0x40;
const CHECKSUM: usize = 0x43;
pub const BINARY: u8 = 2;

pub fn with_header(bytes: &[u8], start: u16, entry: u16, kind: u8) -> Vec<u8> {
    let mut file = vec![0; HEADER_SIZE];
    file[KIND] = kind;
    let length = bytes.len() as u16;
    for (offset, word) in [(LOAD_ADDRESS, start), (LOGICAL_LENGTH, length), (ENTRY, entry), (REAL_LENGTH, length)] {
        file[offset..][..2].copy_from_slice(&word.to_le_bytes());
    }
    let checksum: u16 = file.iter().copied().map(u16::from).sum();
    file[CHECKSUM..][..2].copy_from_slice(&checksum.to_le_bytes());
    file.extend(bytes);
    file
}
