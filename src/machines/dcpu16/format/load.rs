//! A raw image, for `polyasm dis` and `polyasm run`.

use crate::machines::dcpu16::isa::MEMORY_WORDS;
use crate::machines::dcpu16::isa::decoder::Dcpu16Decoder;
use crate::machines::dcpu16::{RAW_LOW_FIRST, TARGET};
use crate::object::{Address, Unit};
use crate::program::{Program, Segment};
use crate::target::Format;
use crate::target::decoder::{Image, Setup, words_of};

pub fn decode(file: &[u8], format: &Format, origin: u32) -> Result<Program, String> {
    let words = words_of(file, MEMORY_WORDS.saturating_sub(origin.into()))?;
    let to_bytes = if *format == RAW_LOW_FIRST { u16::to_le_bytes } else { u16::to_be_bytes };
    let segment = Segment::new(Address(origin.into()), words.flat_map(to_bytes).collect());
    Ok(Program::new(TARGET.name, Unit::Word, vec![segment]))
}

pub fn load(file: &[u8], setup: Setup) -> Result<Image<'_>, String> {
    let origin = setup.origin.unwrap_or(0);
    // This refuses a file that is not whole words, or does not fit in memory.
    _ = words_of(file, MEMORY_WORDS - u64::from(origin))?;
    let decoder = Dcpu16Decoder::new(file, origin.into());
    let flags = if decoder.has_short_literals() { " --loader none --short-literals" } else { " --loader none" };
    let mut image = Image::raw(decoder, file, origin.into());
    image.flags += flags;
    image.note_origin(origin.into(), 0);
    Ok(image)
}
