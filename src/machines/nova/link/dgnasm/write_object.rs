//! The program as an a.out.

use foldhash::HashMap;
use tiny_sort::stable::sort_by_key;

use super::relocate::{Relocation, Relocations};
use crate::machines::nova::asm::dgnasm::assembly::memory::Memory;
use crate::machines::nova::asm::dgnasm::assembly::places::Places;
use crate::machines::nova::asm::dgnasm::assembly::symbol_list::{Listed, SymbolList};
use crate::machines::nova::asm::dgnasm::value::definition;
use crate::machines::nova::format::aout::{AOut, Entry, SYMBOL_NUMBERS, Symbol, SymbolKind};
use crate::machines::nova::isa::memory_map::Section;
use crate::object::{Location, SymbolId, Visibility};
use crate::source::{Diagnostic, Diagnostics, Place, quoted};

/// All that goes into an a.out.
pub struct ObjectParts<'a, 's> {
    pub memory: &'a Memory<'s>,
    pub symbol_list: &'a SymbolList<'s>,
    pub relocations: &'a Relocations,
    /// The word that `.ent` names.
    pub entry: Option<Location>,
    /// Page zero has a `.loc`.
    pub is_located: bool,
    pub stack_pages: u8,
}

/// Nothing after an error.
pub fn write(parts: &ObjectParts, places: &Places, diagnostics: &mut Diagnostics) -> Option<Vec<u8>> {
    let &ObjectParts { memory, relocations, entry, is_located, stack_pages, .. } = parts;
    let table = SymbolTable::new(parts);
    let mut entries: [Vec<Entry>; 3] = Default::default();
    for relocation in relocations.iter() {
        let &Relocation { at, kind, is_byte_pointer, span, .. } = relocation;
        let symbol = table.number_for(relocation);
        if symbol >= SYMBOL_NUMBERS && kind.is_undefined() {
            diagnostics.push(beyond_reach(table.symbols[symbol].name, symbol, places.of(span)));
        }
        entries[Section::of(at) as usize].push(Entry { offset: at.offset as u16, symbol, kind, is_byte_pointer });
    }
    for of_section in &mut entries {
        sort_by_key(of_section, |entry| entry.offset);
    }
    let object = AOut {
        stack_pages,
        entry_address: memory.address_of(entry.unwrap_or(Section::Text.at(0))),
        names_entry: entry.is_some(),
        is_located,
        images: Section::STORED.map(|section| memory.words(section)),
        entries,
        bss_words: memory.length(Section::Bss),
        symbols: table.symbols,
    };
    (!diagnostics.has_errors()).then(|| object.write())
}

fn beyond_reach(name: &[u8], number: usize, place: Place) -> Diagnostic {
    let name = quoted(name);
    let message = format!(
        "the undefined name {name} is symbol {number}, and an a.out can refer only to the first {SYMBOL_NUMBERS}"
    );
    Diagnostic::error(place, message).help("name it earlier, with `.glob`")
}

/// The symbol list, with each symbol only at the earliest of its places.
#[derive(Default)]
struct SymbolTable<'s> {
    symbols: Vec<Symbol<'s>>,
    number_of_name: HashMap<SymbolId, usize>,
    /// For each place of the list. Only those of files are looked up.
    number_of_place: Vec<usize>,
}

impl<'s> SymbolTable<'s> {
    fn new(parts: &ObjectParts<'_, 's>) -> Self {
        let module = &parts.memory.module;
        let mut table = Self::default();
        for &listed in parts.symbol_list.as_slice() {
            let number = table.symbols.len();
            table.number_of_place.push(number);
            table.symbols.push(match listed {
                Listed::File { path, text_before } => {
                    Symbol { name: path, kind: SymbolKind::File, is_global: false, value: text_before }
                }
                Listed::Name(id) => {
                    let id = definition(module, id);
                    let earliest = *table.number_of_name.entry(id).or_insert(number);
                    if earliest < number {
                        continue;
                    }
                    let symbol = &module.symbols[id];
                    let place = symbol.value.location();
                    Symbol {
                        name: symbol.name,
                        kind: parts.relocations.kind_of(place, Some(id)),
                        is_global: symbol.visibility == Visibility::Public,
                        value: place.map_or(0, |place| place.offset),
                    }
                }
            });
        }
        table
    }

    /// An entry names its label if that is listed, and otherwise its file.
    fn number_for(&self, relocation: &Relocation) -> usize {
        let listed = relocation.symbol.and_then(|symbol| self.number_of_name.get(&symbol).copied());
        listed.unwrap_or(self.number_of_place[relocation.file])
    }
}
