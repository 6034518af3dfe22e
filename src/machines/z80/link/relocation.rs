//! The words of a program that hold addresses, and the header that corrects them at run time.

use super::bind::Bound;
use super::kinds::Kinds;
use crate::link::Layout;
use crate::machines::z80::asm::assemble_built_in;
use crate::machines::z80::expression::ValueKind;
use crate::machines::z80::isa::{Class, Cpu};
use crate::machines::z80::object::{UNNAMED, section_of};
use crate::machines::z80::section_table::SectionTable;
use crate::object::{Address, Fixup};
use crate::source::{Diagnostic, Place, Result, Sources};

pub struct Relocation {
    /// An index into the section table.
    pub section: usize,
    pub address: Address,
}

/// Module by module, in the order of their object files.
pub fn find(bound: &Bound, table: &SectionTable, layout: &Layout, kinds: &mut Kinds) -> Vec<Relocation> {
    let mut relocations = Vec::new();
    for (module, details) in bound.details.iter_enumerated() {
        let (sections, fixups) = (&bound.modules[module].sections, &bound.modules[module].fixups);
        let mut words: Vec<_> = fixups.iter().filter(|fixup| fixup.field == Class::U16.field()).collect();
        let section = |word: &Fixup| table.index_of(sections[section_of(word.at)].name);
        words.sort_by_key(|word| if details.is_from_source { section(word) } else { 0 });
        for word in words.into_iter().filter(|word| kinds.of_expr(module, word.expr) == ValueKind::Address) {
            let address = layout.address_of(module, word.at);
            relocations.extend(address.map(|address| Relocation { section: section(word), address }));
        }
    }
    relocations
}

/// For a program that is linked at 0. Empty if it needs none.
pub fn header(relocations: &[Relocation], sources: &Sources) -> Result<Vec<u8>> {
    let (mut table, mut previous) = (Vec::new(), 0);
    for relocation in relocations {
        match ((relocation.address.0 - previous) as u16).to_le_bytes() {
            [near @ 1..=255, 0] => table.push(near),
            [low, high] => table.extend([0, low, high]),
        }
        previous = relocation.address.0;
    }
    let Ok(size @ 1..) = u16::try_from(table.len()) else {
        let too_many = Diagnostic::error(Place::Nowhere, "the table of relocations takes more than 65535 bytes");
        return if table.is_empty() { Ok(table) } else { Err(too_many) };
    };
    let routine = assemble_built_in("relocator.asm", include_str!("relocator.asm"), Cpu::Z80, false, sources);
    let counts = [relocations.len() as u16, size].map(u16::to_le_bytes);
    Ok([&routine.module.sections[UNNAMED].bytes, counts.as_flattened(), &table].concat())
}
