//! The symbol file of machines that have no customary one.

use crate::program::ProgramSymbol;

/// A line `ADDRESS NAME` for each symbol, by address.
pub fn symbol_list(symbols: &[ProgramSymbol]) -> Vec<u8> {
    let mut symbols: Vec<_> = symbols.iter().collect();
    symbols.sort_by_key(|symbol| symbol.value);
    let mut text = Vec::new();
    for symbol in symbols {
        text.extend_from_slice(format!("{:04x} ", symbol.value).as_bytes());
        text.extend_from_slice(&symbol.name);
        text.push(b'\n');
    }
    text
}
