//! The closing steps that all drivers share, from patched bytes to a program and its debug information.

use super::areas::{MemoryMap, check_overlaps};
use super::{Layout, Linker, Patched, Step};
use crate::host::Phase;
use crate::object::Unit;
use crate::program::{AreaUse, Artifact, DebugInfo, Linked, Program, ProgramSymbol};
use crate::source::Diagnostics;

/// What a job wants beside the program's bytes. Each costs time, so a plain build asks for none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted {
    pub symbols: bool,
    pub debug_info: bool,
    /// The part of the debug information that only a listing reads.
    pub transcript: bool,
}

/// Runs `link`, unless a fatal error has cut the reading short: what seems wrong after that may not be. If debug
/// information is wanted, it then runs only for that, and its messages are dropped.
pub fn link_if_sound<'s>(
    wanted: Wanted,
    diagnostics: &mut Diagnostics<'s>,
    link: impl FnOnce(&mut Diagnostics<'s>) -> Linked,
) -> Linked {
    if !diagnostics.has_fatal_error() {
        diagnostics.sources().host().progress.start(Phase::Link);
        link(diagnostics)
    } else if wanted.debug_info {
        Linked { debug_info: link(&mut diagnostics.fork()).debug_info, ..Linked::default() }
    } else {
        Linked::default()
    }
}

/// A link whose addresses are final.
pub struct Closing<'a> {
    pub cpu: &'static str,
    /// How many addresses the program may fill.
    pub memory: u64,
    pub memory_map: &'a MemoryMap,
    pub plan: &'a [Step],
    /// The steps that take room in memory from the start. They are the whole plan, unless some bytes wait on a disk.
    pub resident: &'a [Step],
    /// Those of them whose bytes go into the program.
    pub loaded: &'a [Step],
    pub layout: &'a Layout,
    pub patched: &'a Patched<'a, 'a>,
    pub wanted: Wanted,
}

pub struct Closed {
    /// None after an error.
    pub program: Option<Program>,
    pub debug_info: Option<DebugInfo>,
}

impl Closed {
    /// `finish` adds what only the machine knows, such as the entry.
    pub fn into_linked(self, finish: impl FnOnce(Program) -> Option<Artifact>) -> Linked {
        Linked { artifact: self.program.and_then(finish), debug_info: self.debug_info, ..Linked::default() }
    }
}

impl Linker<'_, '_> {
    /// A driver calls this after its last check.
    pub fn close(self, closing: Closing, diagnostics: &mut Diagnostics) -> Closed {
        let areas = self.check_areas(&closing, diagnostics);
        let Closing { cpu, memory, plan, loaded, layout, patched, wanted, .. } = closing;
        let debug_info =
            wanted.debug_info.then(|| DebugInfo { areas, ..self.debug_info(plan, layout, patched, memory) });
        if diagnostics.has_errors() {
            return Closed { program: None, debug_info };
        }
        let program = diagnostics.report(patched.segments(loaded, layout)).map(|segments| Program {
            symbols: if wanted.symbols { self.labels(layout) } else { Vec::new() },
            ..Program::new(cpu, self.unit(), segments)
        });
        Closed { program, debug_info }
    }

    fn check_areas(self, closing: &Closing, diagnostics: &mut Diagnostics) -> Vec<AreaUse> {
        // A statement that failed has no bytes, so the addresses after it prove nothing.
        if !closing.memory_map.is_checked() || diagnostics.has_unnamed_errors() {
            return Vec::new();
        }
        let pieces = self.pieces(closing);
        if closing.memory_map.is_image {
            check_overlaps(&pieces, self.unit(), diagnostics);
        }
        closing.memory_map.check(&pieces, self.unit(), diagnostics)
    }

    pub(super) fn unit(self) -> Unit {
        self.modules.first().map_or(Unit::Byte, |module| module.unit)
    }

    /// Every label that has an address, under the name that its source gives it.
    fn labels(self, layout: &Layout) -> Vec<ProgramSymbol> {
        let mut labels = Vec::new();
        for (id, module) in self.modules.iter_enumerated() {
            for symbol in &module.symbols {
                if let Some(address) = symbol.value.location().and_then(|location| layout.address_of(id, location)) {
                    labels.push(ProgramSymbol { name: symbol.name.to_vec(), value: address.0 });
                }
            }
        }
        labels
    }
}
