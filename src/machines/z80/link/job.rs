//! What a link or a merge is asked for, and the reports that it gives.

use std::path::PathBuf;

use crate::link::Wanted;
use crate::link::areas::MemoryMap;
use crate::machines::z80::format::{Library, RawObject};
use crate::machines::z80::isa::Cpu;
use crate::source::limits::Limit;

pub const PROGRAM_SIZE: Limit = Limit { max: 320 << 20, unit: "bytes in a linked program" };

/// What an object was assembled for, which decides whether it may join a link.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub cpu: Cpu,
    pub swaps_ix_iy: bool,
}

impl Variant {
    pub fn accepts(self, other: Self) -> bool {
        self.cpu.accepts(other.cpu) && self.swaps_ix_iy == other.swaps_ix_iy
    }

    /// Nothing if the CPU is unknown.
    pub fn of(object: &RawObject) -> Option<Self> {
        Some(Self { cpu: Cpu::numbered(object.cpu)?, swaps_ix_iy: object.swaps_ix_iy })
    }

    pub fn describe(self) -> String {
        format!("{}{}", self.cpu.name(), if self.swaps_ix_iy { " with -IXIY" } else { "" })
    }
}

/// How the sections are shared out among binaries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placing {
    /// A section with an origin starts a file.
    #[default]
    ByOrigins,
    /// So does every named section that has bytes.
    Split,
    /// One file, and only the unnamed section has an origin.
    OneFile,
    /// One file for address 0, after a header that moves it to wherever it is loaded.
    Relocatable,
}

#[derive(Clone, Debug, Default)]
pub struct LinkOptions {
    pub placing: Placing,
    /// Where z88dk's library of support routines is sought, besides the usual places.
    pub library_path: Vec<PathBuf>,
    pub wants_map: bool,
    pub wants_definitions: bool,
    pub wants_relocations: bool,
    pub warns_of_empty_output: bool,
}

/// The files that z80asm writes about a program or an object. Each is there if it was asked for.
#[derive(Default)]
pub struct Reports {
    pub symbols: Option<Vec<u8>>,
    pub map: Option<Vec<u8>>,
    pub definitions: Option<Vec<u8>>,
    /// The `.reloc` file of each bank.
    pub relocations: Vec<Vec<u8>>,
}

#[derive(Clone, Copy)]
pub struct LinkJob<'a, 's> {
    pub options: &'a LinkOptions,
    pub variant: Variant,
    pub filler: u8,
    pub memory_map: &'a MemoryMap,
    pub libraries: &'a [Library<'s>],
    pub wanted: Wanted,
}
