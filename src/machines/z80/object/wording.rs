//! Pieces of the messages about sections and addresses.

use crate::source::quoted;

pub fn describe_section(name: &[u8]) -> String {
    if name.is_empty() { "the unnamed section".into() } else { format!("the section {}", quoted(name)) }
}

pub fn section_overflow(name: &[u8], size: u64, limit: u32) -> String {
    let excess = size - u64::from(limit);
    format!("{} has {size} bytes, which is {excess} more than the most, {limit}", describe_section(name))
}

/// An address as a message shows it.
pub fn hex(address: i64) -> String {
    format!("{}${:04X}", if address < 0 { "-" } else { "" }, address.unsigned_abs())
}
