//! A finished program: all that the shared output formats know.

use super::{Layout, Linker};
use crate::object::{Address, Unit};

/// Bytes that are loaded at consecutive addresses.
#[derive(Clone, Debug)]
pub struct Segment {
    pub address: Address,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct ProgramSymbol {
    pub name: Vec<u8>,
    pub value: i64,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub unit: Unit,
    /// In the order of the output.
    pub segments: Vec<Segment>,
    /// Where it starts to run, if it says.
    pub entry: Option<Address>,
    /// Filled only if the job asks for symbols.
    pub symbols: Vec<ProgramSymbol>,
}

impl Program {
    /// A program that names no entry starts at its first byte.
    pub fn entry_or_start(&self) -> Address {
        let first = self.segments.iter().find(|segment| !segment.bytes.is_empty());
        self.entry.or(first.map(|segment| segment.address)).unwrap_or_default()
    }

    /// The segments end to end, whatever their addresses.
    pub fn concatenated(&self) -> Vec<u8> {
        self.segments.iter().map(|segment| segment.bytes.as_slice()).collect::<Vec<_>>().concat()
    }

    /// Memory from `start` to the last byte stored, with zeros in the gaps. No segment lies below `start`.
    pub fn memory_from(&self, start: Address) -> Vec<u8> {
        let offset = |segment: &Segment| (segment.address.0 - start.0) as usize * self.unit.bytes();
        let length = self.segments.iter().map(|segment| offset(segment) + segment.bytes.len()).max();
        let mut memory = vec![0; length.unwrap_or(0)];
        for segment in &self.segments {
            memory[offset(segment)..][..segment.bytes.len()].copy_from_slice(&segment.bytes);
        }
        memory
    }
}

impl Linker<'_, '_> {
    /// Every label that has an address, under the name that its source gives it.
    pub fn labels(self, layout: &Layout) -> Vec<ProgramSymbol> {
        let symbols = self.modules.iter_enumerated().flat_map(|(id, it)| it.symbols.iter().map(move |it| (id, it)));
        let labels = symbols.filter_map(|(module, symbol)| {
            let address = layout.address_of(module, symbol.value.location()?)?;
            Some(ProgramSymbol { name: symbol.name.to_vec(), value: address.0 })
        });
        labels.collect()
    }
}
