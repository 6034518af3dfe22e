//! A ROM, as the disassembler and the emulator take it.

use crate::machines::uxn::TARGET;
use crate::machines::uxn::isa::decoder::Uxntal;
use crate::machines::uxn::isa::{PAGE, RESET};
use crate::object::{Address, Unit};
use crate::program::{Program, Segment};
use crate::target::decoder::{Holds, Image, Part, Setup};

const START: i64 = RESET as i64;
const MEMORY: i64 = PAGE as i64;

pub fn decode(rom: Vec<u8>) -> Program {
    Program::new(TARGET.name, Unit::Byte, vec![Segment::new(Address(START), rom)])
}

pub fn load(rom: &[u8], setup: Setup) -> Result<Image<'_>, String> {
    let mut image = Image::raw(Uxntal, rom, START);
    image.has_fixed_start = true;
    // The modern dialect would drop the zeros at the end, in every format but `raw`.
    if matches!(setup.format, Some("ihex" | "srec")) && rom.ends_with(&[0]) {
        image.flags += " --dialect classic";
    }
    // An item of expanded memory is assembled in ordinary memory and then moved out, so the items must come first.
    let end = START + rom.len() as i64;
    let item = |start: i64| Part {
        opening: "|0100 [^".into(),
        addresses: start..end.min(start + MEMORY - START),
        holds: Holds::Data,
        closing: "]^",
    };
    image.parts = (MEMORY..end).step_by((MEMORY - START) as usize).map(item).collect();
    image.parts.push(Part::code("|0100", START..end.min(MEMORY)));
    Ok(image)
}
