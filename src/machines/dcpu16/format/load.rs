//! A raw image, for `polyasm dis`.

use crate::machines::dcpu16::isa::MEMORY_WORDS;
use crate::machines::dcpu16::isa::decoder::Dcpu16Decoder;
use crate::target::decoder::{Image, Setup, words_of};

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
