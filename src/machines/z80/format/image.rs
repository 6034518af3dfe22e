//! A program as one stretch of memory, which is what a `.com` file, a tape and a snapshot hold.

use std::ops::Range;

use tiny_sort::stable::sort_by_key;

use crate::object::{Address, Unit};
use crate::program::Program;
use crate::source::{Diagnostic, Place, Result};

/// Where CP/M loads a program.
pub const COM_ORIGIN: u32 = 0x100;
const MEMORY: i64 = 1 << 16;

/// From the lowest address that is written to the highest.
#[derive(Default)]
pub struct Image {
    pub start: u32,
    pub bytes: Vec<u8>,
    /// The addresses that are no gap.
    pub written: Vec<Range<u32>>,
}

impl Image {
    /// Refuses a program that has banks.
    pub fn of(program: &Program, filler: u8) -> Result<Self> {
        let mut segments = Vec::from_iter(program.segments.iter().filter(|segment| !segment.bytes.is_empty()));
        sort_by_key(&mut segments, |segment| segment.address);
        let mut image = Self { start: segments.first().map_or(0, |first| first.address.0 as u32), ..Self::default() };
        for segment in segments {
            let Range { start: Address(start), end: Address(end) } = segment.addresses(Unit::Byte);
            if start < image.end().into() || end > MEMORY {
                let message = format!("the bytes at {} are in another bank, and this format has one", segment.address);
                return Err(Diagnostic::error(Place::Nowhere, message).help("`--format raw` gives a file for each"));
            }
            image.bytes.resize(start as usize - image.start as usize, filler);
            image.bytes.extend(&segment.bytes);
            image.written.push(start as u32..end as u32);
        }
        Ok(image)
    }

    pub fn end(&self) -> u32 {
        self.start + self.bytes.len() as u32
    }

    pub fn bytes_at(&self, addresses: &Range<u32>) -> &[u8] {
        &self.bytes[(addresses.start - self.start) as usize..(addresses.end - self.start) as usize]
    }

    /// Refuses an image that is empty, or is not all in memory.
    pub fn check_fit(&self, format: &str) -> Result<()> {
        let fault = match i64::from(self.end()) {
            _ if self.bytes.is_empty() => "the program has no bytes",
            ..=MEMORY => return Ok(()),
            _ => "the program runs past $ffff",
        };
        Err(Diagnostic::error(Place::Nowhere, format!("{fault}, and so makes no `{format}` file")))
    }

    pub fn into_com(self) -> Result<Vec<u8>> {
        self.check_fit("com")?;
        if self.start != COM_ORIGIN {
            let message = format!("a `com` file starts at $0100, and this program at ${:04x}", self.start);
            return Err(Diagnostic::error(Place::Nowhere, message).help("write `org $100`, or leave `org` out"));
        }
        Ok(self.bytes)
    }
}
