//! The instructions in a system's memory, as text.

use super::source_map::SourceMap;
use crate::analysis::Reference;
use crate::object::Address;
use crate::target::decoder::Decoder;
use crate::target::system::System;

/// No instruction has more units.
pub const LONGEST_INSTRUCTION: u64 = 16;

/// So many units from an address on, or as many as memory has there. The high byte of a word comes first.
pub fn bytes_at(address: Address, units: u64, system: &dyn System) -> Vec<u8> {
    let unit = system.properties().unit;
    let values = (0..units).map_while(|offset| Some(system.peek(system.cell_of(address + offset)?)));
    values.flat_map(|value| value.to_be_bytes().into_iter().skip(2 - unit.bytes())).collect()
}

/// With its size in units. What is no instruction is one unit of data.
pub fn instruction_at(cell: u32, system: &dyn System, decoder: &dyn Decoder, map: &SourceMap) -> (String, u64) {
    let address = system.address_of(cell);
    instruction_in(&bytes_at(address, LONGEST_INSTRUCTION, system), address, decoder, map)
}

/// The same for bytes that have been read from `address`.
pub fn instruction_in(bytes: &[u8], address: Address, decoder: &dyn Decoder, map: &SourceMap) -> (String, u64) {
    let decoded = decoder.decode(bytes, address.0).and_then(|instruction| {
        let names = instruction.references.map(|reference| name_for(reference?, decoder, map));
        let text = decoder.instruction(bytes, address.0, names.each_ref().map(Option::as_deref))?;
        Some((text.replace('\n', " "), instruction.size as u64))
    });
    decoded.unwrap_or_else(|| {
        let first = Vec::from_iter(decoder.style().unit.values(bytes).take(1));
        (decoder.data(&first), 1)
    })
}

/// Nothing if the operand is best shown as the number that it is.
fn name_for(reference: Reference, decoder: &dyn Decoder, map: &SourceMap) -> Option<String> {
    let address = Address(reference.address());
    let needs_name = matches!(reference, Reference::Code(_)) && decoder.style().jumps_need_names;
    if needs_name || map.has_label_at(address) { Some(map.name_of(address)) } else { decoder.customary_name(address.0) }
}
