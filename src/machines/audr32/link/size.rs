//! `--size`, which gives the output a fixed length. A size of 0 is none.

use crate::machines::audr32::checks;
use crate::program::Program;
use crate::source::{Diagnostic, Diagnostics, Place, Result};

/// Refuses a program whose `length` is over its size. After another error, the length proves nothing.
pub fn check(length: u64, size: u32, diagnostics: &mut Diagnostics) {
    if size == 0 || length <= size.into() || diagnostics.has_errors() {
        return;
    }
    let message = format!("the program has {length} bytes, which is over its size of {size}");
    let help = "make the program smaller, or the size larger; with no size it is written as it is";
    diagnostics.push(Diagnostic::named(&checks::OVER_SIZE, Place::Nowhere, message).help(help));
}

/// Brings a program of `length` bytes up to its size.
pub fn pad(program: &mut Program, length: u64, size: u32) -> Result<()> {
    let Some(last) = program.segments.last_mut() else { return Ok(()) };
    let end = last.bytes.len();
    add_zeros(&mut last.bytes, u64::from(size).saturating_sub(length) as usize)?;
    if program.filler != 0 {
        last.bytes[end..].fill(program.filler as u8);
    }
    Ok(())
}

/// A program may be a gigabyte and its padding four, so neither is copied without need.
fn add_zeros(bytes: &mut Vec<u8>, padding: usize) -> Result<()> {
    let size = bytes.len() + padding;
    let no_room = |_| Diagnostic::error(Place::Nowhere, format!("there is no memory for a program of {size} bytes"));
    if padding <= bytes.len() {
        bytes.try_reserve_exact(padding).map_err(no_room)?;
        bytes.resize(size, 0);
        return Ok(());
    }
    // Fresh zeros take no memory until they are written to.
    // Asking for them cannot fail gently, so the room is tried first.
    Vec::<u8>::new().try_reserve_exact(size).map_err(no_room)?;
    let mut padded = vec![0; size];
    padded[..bytes.len()].copy_from_slice(bytes);
    *bytes = padded;
    Ok(())
}
