//! A raw binary as an image for the disassembler.

use super::COM_ORIGIN;
use crate::machines::z80::isa::{Cpu, Z80Decoder};
use crate::machines::z80::{COM, checks};
use crate::target::decoder::{Image, Part, Setup, check_room};

pub fn load(bytes: &[u8], setup: Setup) -> Result<Image<'_>, String> {
    let cpu = setup.cpu.and_then(Cpu::named).unwrap_or(Cpu::Z80);
    let origin = i64::from(setup.origin.unwrap_or(if setup.format == Some(COM.name) { COM_ORIGIN } else { 0 }));
    check_room(bytes.len(), (1 << 31) - origin as u64, "bytes")?;
    let size = i64::from(cpu.address_space());
    let end = origin + bytes.len() as i64;
    let has_many_sections = end > origin + size;
    let mut image = Image::raw(Z80Decoder::new(cpu, origin, has_many_sections), bytes, origin);
    image.note_origin(origin, 0);
    image.vectors = cpu.vectors().collect();
    if end > (origin / size + 1) * size {
        // An `org` for each bank would give each a file of its own.
        image.flags += &format!(" --allow {}", checks::PAST_MEMORY.name);
    }
    image.parts = vec![Part::code(format!("org ${origin:04x}"), origin..end.min(origin + size))];
    // Sections with no origin follow each other in one file, so an image of many banks has a section for each.
    let bank = |(start, number): (i64, u32)| Part::code(format!("section bank_{number}"), start..end.min(start + size));
    image.parts.extend((origin + size..end).step_by(size as usize).zip(1..).map(bank));
    Ok(image)
}
