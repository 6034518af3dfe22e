//! A raw image or an `mf` file, for `polyasm dis`.

use super::mf::{HEADER_BYTES, Header};
use crate::machines::audr32::isa::decoder::Audr32Decoder;
use crate::machines::audr32::isa::{BOOT_ROM, MEMORY_BYTES};
use crate::target::decoder::{Decoder, Holds, Image, Part, Setup, check_room};

pub fn load(file: &[u8], setup: Setup) -> Result<Image<'_>, String> {
    let may_be_mf = matches!(setup.format, None | Some("mf"));
    let header = Header::read(file).filter(|header| may_be_mf && header.base.is_some());
    let base = header.as_ref().and_then(|header| header.base);
    let origin = setup.origin.or(base).unwrap_or(BOOT_ROM);
    check_room(file.len(), MEMORY_BYTES - u64::from(origin), "bytes")?;
    let mut image = Image::raw(Audr32Decoder, file, origin.into());
    image.note_origin(origin.into(), BOOT_ROM.into());
    if let Some(entry) = header.and_then(|header| header.entry) {
        split_off_header(&mut image, entry.into());
    }
    Ok(image)
}

/// The header is shown as data, so that it comes back whatever its fields hold.
fn split_off_header(image: &mut Image, entry: i64) {
    let code = image.origin + HEADER_BYTES as i64..image.parts[0].addresses.end;
    let header = Part { holds: Holds::Data, ..Part::code("", image.origin..code.start) };
    image.parts = vec![header, Part::code("", code)];
    image.entries = vec![entry];
    image.symbols.extend(Audr32Decoder.entry_symbol(entry));
}
