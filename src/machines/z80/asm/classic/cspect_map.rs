//! The list of symbols that the emulator CSpect reads.

use std::io::Write;

use bstr::ByteSlice;

use super::names::{SymbolKind, Symbols};

/// A line has a symbol's value, its place in the device's memory, its kind and its name.
pub fn cspect_map(symbols: &Symbols, page_size: usize) -> Vec<u8> {
    let mut defined = Vec::from_iter(symbols.defined());
    defined.sort_by_cached_key(|(symbol, _)| symbol.name.to_ascii_lowercase());
    let mut text = Vec::new();
    for (symbol, definition) in defined {
        let kind = match definition.kind {
            SymbolKind::Numbered => continue,
            SymbolKind::Label => 0,
            SymbolKind::Constant => 1,
            SymbolKind::Variable => 2,
            SymbolKind::Structure => 4,
        };
        let value = usize::from(definition.value.number as u16);
        let page = definition.page.filter(|_| definition.kind == SymbolKind::Label);
        let place = usize::from(page.unwrap_or(0)) * page_size + value % page_size;
        let mut name = symbol.name.to_ascii_uppercase();
        if let Some(dot) = end_of_owner(symbol.name, symbols).or(symbol.tail.map(|tail| tail as usize)) {
            name[dot] = b'@';
        }
        _ = write!(text, "{value:08X} {place:08X} {kind:02X} ");
        text.extend(name);
        text.push(b'\n');
    }
    text
}

/// CSpect takes a name as local to the longest defined name that it starts with, however the source spelt it.
fn end_of_owner(name: &[u8], symbols: &Symbols) -> Option<usize> {
    name.rfind_byte(b'.').filter(|&dot| symbols.is_defined(&name[..dot]))
}
