//! The words of a program that hold addresses, and the header that corrects them at run time.

use super::bind::Bound;
use super::kinds::Kinds;
use super::motion::{Motion, Motions};
use crate::link::Layout;
use crate::machines::z80::asm::z88dk::assemble_built_in;
use crate::machines::z80::checks;
use crate::machines::z80::isa::{Class, Cpu};
use crate::machines::z80::object::{SectionTable, UNNAMED, ValueKind, section_of};
use crate::object::{Address, Fixup, ModuleId};
use crate::program::Segment;
use crate::source::{Diagnostic, Diagnostics, Place, Result, Sources};

pub struct Relocation {
    /// An index into the section table.
    pub section: usize,
    pub address: Address,
}

/// What `.reloc` files list: each word that z88dk takes for an address.
pub fn for_files(bound: &Bound, table: &SectionTable, layout: &Layout, kinds: &mut Kinds) -> Vec<Relocation> {
    find(bound, table, layout, |module, fixup| {
        is_word(fixup) && kinds.of_expr(module, fixup.expr) == ValueKind::Address
    })
}

/// What the header must correct: each word that moves with the program. No other field may change.
pub fn for_header(
    bound: &Bound,
    table: &SectionTable,
    layout: &Layout,
    kinds: &mut Kinds,
    diagnostics: &mut Diagnostics,
) -> Vec<Relocation> {
    let mut motions = Motions::new(&bound.modules);
    find(bound, table, layout, |module, fixup| {
        // A relative jump is counted from its own address, which moves too.
        let own = i64::from(fixup.field.is_relative);
        match motions.of_expr(module, fixup.expr) {
            Motion::Times(times) if times == own => false,
            Motion::Times(1) if is_word(fixup) => true,
            _ => {
                let error = Diagnostic::named(
                    &checks::UNRELOCATABLE,
                    fixup.span,
                    "this value depends on where the program is loaded, and the header cannot correct it",
                );
                diagnostics.push(error.help(
                    "it corrects only whole addresses in 16-bit words: load one into a pair, and compute from that",
                ));
                is_word(fixup) && kinds.of_expr(module, fixup.expr) == ValueKind::Address
            }
        }
    })
}

fn is_word(fixup: &Fixup) -> bool {
    fixup.field == Class::U16.field()
}

/// Module by module, in the order of their object files.
fn find(
    bound: &Bound,
    table: &SectionTable,
    layout: &Layout,
    mut is_listed: impl FnMut(ModuleId, &Fixup) -> bool,
) -> Vec<Relocation> {
    let mut relocations = Vec::new();
    for (id, module) in bound.modules.iter_enumerated() {
        let mut words = Vec::from_iter(bound.fixups(id).filter(|fixup| is_listed(id, fixup)));
        let section = |word: &Fixup| table.index_of(module.sections[section_of(word.at)].name);
        if bound.details[id].is_from_source {
            words.sort_by_key(section);
        }
        for word in words {
            let address = layout.address_of(id, word.at);
            relocations.extend(address.map(|address| Relocation { section: section(&word), address }));
        }
    }
    relocations
}

/// For a program that is linked at 0. Empty if it needs none.
pub fn header(relocations: &[Relocation], sources: &Sources) -> Result<Vec<u8>> {
    if relocations.is_empty() {
        return Ok(Vec::new());
    }
    let mut table = Vec::new();
    let mut previous = 0;
    for relocation in relocations {
        match ((relocation.address.0 - previous) as u16).to_le_bytes() {
            [near @ 1..=255, 0] => table.push(near),
            [low, high] => table.extend([0, low, high]),
        }
        previous = relocation.address.0;
    }
    let Ok(size) = u16::try_from(table.len()) else {
        return Err(Diagnostic::error(Place::Nowhere, "the table of relocations takes more than 65535 bytes"));
    };
    let routine = assemble_built_in("relocator.asm", include_str!("relocator.asm"), Cpu::Z80, false, sources);
    let counts = [relocations.len() as u16, size].map(u16::to_le_bytes);
    Ok([&routine.module.sections[UNNAMED].bytes, counts.as_flattened(), &table].concat())
}

/// The `.reloc` file of each bank: the offset of each relocation in its binary, in 16 bits.
pub fn files(relocations: &[Relocation], segments: &[Segment]) -> Vec<Vec<u8>> {
    let mut in_segments = vec![Vec::new(); segments.len()];
    for relocation in relocations {
        in_segments[relocation.section].push(relocation.address);
    }
    let mut in_segments = in_segments.into_iter();
    let file_of = |bank: &[Segment]| {
        let mut file = Vec::new();
        let mut start = 0;
        for (segment, addresses) in bank.iter().zip(&mut in_segments) {
            let offsets = addresses.into_iter().map(|address| (start + address.0 - segment.address.0) as u16);
            file.extend(offsets.flat_map(u16::to_le_bytes));
            start += segment.bytes.len() as i64;
        }
        file
    };
    segments.chunk_by(|first, second| first.bank == second.bank).map(file_of).collect()
}
