//! The formats that hold a program as one stretch of memory, for both dialects.

use std::path::Path;

use crate::machines::z80::format::{Image, snapshot, tape};
use crate::machines::z80::{COM, TAP};
use crate::source::{Diagnostics, Result};
use crate::target::Format;

/// The file of `com`, `tap` or `sna`. Without an `entry`, the program starts at its lowest address.
pub fn whole_file(
    format: &Format,
    image: Image,
    entry: Option<u16>,
    path: &Path,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<u8>> {
    let bytes = if *format == COM {
        image.into_com()
    } else if *format == TAP {
        tape::with_loader(&image, entry, path)
    } else {
        snapshot::of_image(&image, entry, path, diagnostics)
    };
    bytes.map_err(|error| error.or_in(path))
}
