//! What a build gives: an artifact, and debug information. Tools read these, and never ask which machine made them.

mod areas;
mod cycle_range;
mod debug_info;
mod notation;
mod style;

use std::ops::Range;
use std::path::PathBuf;

pub use self::areas::{Area, AreaKind, AreaUse, Areas, BANK_STEP, common_addresses, gaps_between};
pub use self::cycle_range::CycleRange;
pub use self::debug_info::{Claim, DebugInfo, Emitted, Extent, FILL_KEPT, Name, NameKind, Phase};
pub use self::notation::Notation;
pub use self::style::Style;
use crate::object::{Address, Unit};

/// The result of assembling and linking, beside the diagnostics.
#[derive(Default)]
pub struct Linked {
    /// None after an error.
    pub artifact: Option<Artifact>,
    pub main_file: MainFile,
    /// The files that the source has asked for by name.
    pub saved: Vec<Output>,
    /// What the job asked the linker to tell of its own work, such as the code that `--gc` removed.
    pub reports: Vec<Output>,
    /// Present if the job asks for it. After an error it holds all that could be worked out.
    pub debug_info: Option<DebugInfo>,
}

impl Linked {
    /// Whether the program got as far as the checks of memory areas. If so, its dialect was the right one.
    pub fn has_reached_areas(&self) -> bool {
        self.debug_info.as_ref().is_some_and(|debug_info| !debug_info.areas.is_empty())
    }
}

/// Where the bytes of a program's own file come from.
#[derive(Default)]
pub enum MainFile {
    /// The format's encoder makes them.
    #[default]
    Encoded,
    /// They depend on more than the program holds, such as the order of its source.
    Linked(Vec<u8>),
    /// There is none, since the source saves its own.
    Absent,
}

pub enum Artifact {
    Program(Program),
    /// Input for a later link.
    Object {
        bytes: Vec<u8>,
        symbols: Vec<ProgramSymbol>,
    },
    Library(Vec<u8>),
    /// What a replaced tool prints in place of a program.
    Report(Vec<u8>),
}

/// A file that is to be written.
#[derive(Clone, Debug)]
pub struct Output {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Output {
    pub fn new(path: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), bytes }
    }
}

/// All that a tool needs to write, show or run a finished program.
#[derive(Clone, Debug)]
pub struct Program {
    /// As `--cpu` names it, or the target's name where there is no choice.
    pub cpu: &'static str,
    pub unit: Unit,
    /// In the order of the output.
    pub segments: Vec<Segment>,
    /// Memory that starts as zeros, and that a raw image leaves out.
    pub zeroed: Vec<Range<Address>>,
    /// Memory that it uses, and that no output holds: its variables in RAM areas.
    pub reserved: Vec<Range<Address>>,
    /// The ROM areas, in the order of an image.
    pub rom: Vec<Range<Address>>,
    /// The unit for the gaps in a file that has no addresses.
    pub filler: u16,
    /// Where it starts to run, if it says.
    pub entry: Option<Address>,
    /// What the stack pointer is to start as, if the program has set room aside for a stack.
    pub stack: Option<Address>,
    /// The system that it is written for, if it says.
    pub system: Option<&'static str>,
    /// Filled only if the job asks for symbols.
    pub symbols: Vec<ProgramSymbol>,
    /// The images of the disks that it reads while it runs.
    pub disks: Vec<Output>,
}

/// Bytes that are loaded at consecutive addresses.
#[derive(Clone, Debug)]
pub struct Segment {
    /// The name of its bank, which is empty for the main one. Two banks may have bytes for one address.
    pub bank: Vec<u8>,
    pub address: Address,
    pub bytes: Vec<u8>,
    /// Its page is not one of those that are mapped at first, so a run does not load it.
    pub is_paged_out: bool,
}

impl Segment {
    /// In the main bank.
    pub fn new(address: Address, bytes: Vec<u8>) -> Self {
        Self { bank: Vec::new(), address, bytes, is_paged_out: false }
    }

    pub fn addresses(&self, unit: Unit) -> Range<Address> {
        self.address..self.address + unit.count(self.bytes.len()) as u64
    }

    /// It must have all of `addresses`.
    pub fn bytes_at(&self, addresses: &Range<Address>, unit: Unit) -> &[u8] {
        let offset = |address: Address| address.above(self.address) as usize * unit.bytes();
        &self.bytes[offset(addresses.start)..offset(addresses.end)]
    }
}

#[derive(Clone, Debug)]
pub struct ProgramSymbol {
    pub name: Vec<u8>,
    pub value: i64,
}

impl Program {
    pub fn new(cpu: &'static str, unit: Unit, segments: Vec<Segment>) -> Self {
        Self {
            cpu,
            unit,
            segments,
            zeroed: Vec::new(),
            reserved: Vec::new(),
            rom: Vec::new(),
            filler: 0,
            entry: None,
            stack: None,
            system: None,
            symbols: Vec::new(),
            disks: Vec::new(),
        }
    }

    /// A program that names no entry starts at its first byte.
    pub fn entry_or_start(&self) -> Address {
        let first = self.segments.iter().find(|segment| !segment.bytes.is_empty());
        self.entry.or(first.map(|segment| segment.address)).unwrap_or_default()
    }

    /// The segments end to end, whatever their addresses.
    pub fn into_concatenated(self) -> Vec<u8> {
        concatenate(self.segments)
    }

    /// Makes the segments one, as a file with no addresses is loaded at `start`.
    pub fn load_at(&mut self, start: Address) {
        let bytes = concatenate(std::mem::take(&mut self.segments));
        self.segments.push(Segment::new(start, bytes));
    }

    /// Memory from `start` to the last byte stored, with filler in the gaps. No segment lies below `start`.
    pub fn memory_from(&self, start: Address) -> Vec<u8> {
        let offset = |segment: &Segment| (segment.address.0 - start.0) as usize * self.unit.bytes();
        let length = self.segments.iter().map(|segment| offset(segment) + segment.bytes.len()).max();
        let mut memory = self.unit.bytes_of(self.filler).repeat(self.unit.count(length.unwrap_or(0)));
        for segment in &self.segments {
            memory[offset(segment)..][..segment.bytes.len()].copy_from_slice(&segment.bytes);
        }
        memory
    }
}

/// The first may be gigabytes, and is not copied.
fn concatenate(segments: Vec<Segment>) -> Vec<u8> {
    let mut parts = segments.into_iter().map(|segment| segment.bytes);
    let mut bytes = parts.next().unwrap_or_default();
    for part in parts {
        bytes.extend(part);
    }
    bytes
}
