//! Where each module's part of a section starts, so that its `ALIGN`s hold.
//!
//! An object has one number for each section: the least common multiple of the module's `ALIGN`s there. The module has
//! padded its offsets, so its part must start at a multiple of that. A link and a merge both put filler before it.

use index_vec::IndexVec;

use super::contents::section_of;
use super::placement::Placement;
use super::wording::{describe_section, hex};
use crate::object::{Module, SectionId};
use crate::source::{Diagnostic, Result, Span};

/// The least alignment that meets both, unless an object cannot hold that.
pub fn common_alignment(first: u32, second: u32) -> Option<u32> {
    let mut divisor = first;
    let mut remainder = second;
    while remainder != 0 {
        let next = divisor % remainder;
        divisor = remainder;
        remainder = next;
    }
    (first / divisor).checked_mul(second).filter(|&multiple| i32::try_from(multiple).is_ok())
}

/// The first bytes of a section stand at its origin, so no filler can help them.
pub fn check_origin(section: &[u8], origin: u32, alignment: u32, span: Span) -> Result<()> {
    if origin.is_multiple_of(alignment) {
        return Ok(());
    }
    let section = describe_section(section);
    let origin = hex(origin.into());
    Err(Diagnostic::error(
        span,
        format!("{section} has the origin {origin}, which is no multiple of its alignment, {alignment}"),
    ))
}

/// For each section, whether the module has a byte or a label there. Otherwise there is nothing to align.
pub fn occupied_sections(module: &Module) -> IndexVec<SectionId, bool> {
    let mut occupied: IndexVec<SectionId, bool> =
        module.sections.iter().map(|section| !section.bytes.is_empty()).collect();
    for location in module.symbols.iter().filter_map(|symbol| symbol.value.location()) {
        occupied[section_of(location)] = true;
    }
    occupied
}

/// Puts the parts of one section end to end.
#[derive(Clone, Copy, Default)]
pub struct Packer {
    /// Without one, the section will start at a multiple of every alignment.
    origin: Option<u32>,
    /// With the filler.
    pub size: u64,
    has_bytes: bool,
}

impl Packer {
    pub fn new(origin: Option<u32>) -> Self {
        Self { origin, ..Self::default() }
    }

    /// Adds a part of `size` bytes that has a byte or a label, and gives the length of the filler before it.
    pub fn add(&mut self, section: &[u8], size: usize, placement: Placement) -> Result<u64> {
        let is_first = size > 0 && !self.has_bytes;
        self.has_bytes |= size > 0;
        let address = u64::from(self.origin.unwrap_or(0)) + self.size;
        let filler = address.next_multiple_of(placement.alignment.into()) - address;
        self.size += size as u64;
        if let Some(origin) = self.origin.filter(|_| is_first) {
            check_origin(section, origin, placement.alignment, placement.span)?;
        }
        self.size += filler;
        Ok(filler)
    }
}
