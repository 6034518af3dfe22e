//! Objects and libraries to binaries.

mod arrange;
mod bind;
mod deferred;
mod kinds;
mod memory_checks;
mod motion;
mod relocation;
mod search;

use std::cell::LazyCell;
use std::path::PathBuf;

use index_vec::IndexVec;

use self::arrange::Arrangement;
use self::bind::Bound;
use self::kinds::Kinds;
use self::motion::{Motion, Motions};
use super::expression::GRAMMAR;
use super::format::Library;
use super::isa::Cpu;
use super::object::Object;
use super::section_table::SectionTable;
use super::symbol_files::{SymbolList, entries};
use crate::link::{Layout, Linker, Program, Segment, Trace};
use crate::object::{Address, Modules, SymbolRef, Unit};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Result};

pub const PROGRAM_SIZE: Limit = Limit { max: 320 << 20, unit: "bytes in a linked program" };

/// The code that a call takes.
#[derive(Clone, Copy, Debug)]
pub struct Accepted {
    pub cpu: Cpu,
    pub swaps_ix_iy: bool,
}

impl Accepted {
    pub fn takes(self, cpu: Cpu, swaps_ix_iy: bool) -> bool {
        self.cpu.accepts(cpu) && self.swaps_ix_iy == swaps_ix_iy
    }

    pub fn describe(cpu: Cpu, swaps_ix_iy: bool) -> String {
        format!("{}{}", cpu.name(), if swaps_ix_iy { " with -IXIY" } else { "" })
    }
}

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
}

pub struct Binary {
    /// The one that starts it; empty for the main binary.
    pub section: Vec<u8>,
    pub bytes: Vec<u8>,
    /// The `.reloc` file, if it was asked for.
    pub relocations: Option<Vec<u8>>,
}

pub struct Linked {
    /// The main binary first. The others may be empty, and are then not to be written.
    pub binaries: Vec<Binary>,
    pub program: Program,
    pub map: Option<Vec<u8>>,
    pub definitions: Option<Vec<u8>>,
}

#[derive(Clone, Copy)]
pub struct LinkJob<'a, 's> {
    pub options: &'a LinkOptions,
    pub accepted: Accepted,
    pub filler: u8,
    pub libraries: &'a [Library<'s>],
}

/// `table` has the sections of `inputs`. `trace` is filled in even after an error.
pub fn link<'s>(
    inputs: Vec<Object<'s>>,
    mut table: SectionTable<'s>,
    job: LinkJob<'_, 's>,
    trace: Option<&mut Option<Trace>>,
    diagnostics: &mut Diagnostics<'s>,
) -> Result<Linked> {
    let mut bound = Bound::default();
    inputs.into_iter().for_each(|object| bound.add(object, diagnostics));
    let search = search::pull_members(&mut bound, &mut table, &job, diagnostics)?;
    // No module is added from here on but the linker's own, so every size is known.
    let arrangement = Arrangement::new(&bound, &table, job.options.placing, job.accepted.cpu, diagnostics);
    arrangement.check_size()?;
    if !diagnostics.has_errors() {
        memory_checks::check(&arrangement, &table, job.options.placing, diagnostics);
    }
    let (own_module, plan) = arrangement.plan(&table, job.filler, bound.modules.next_idx(), diagnostics.sources());
    bound.add(own_module, diagnostics);
    let remarks = LazyCell::new(|| search.remarks());
    bound.resolve(|name| (*remarks).get(name).cloned(), diagnostics);

    let linker = Linker { modules: &bound.modules, arithmetic: &GRAMMAR.arithmetic };
    let layout = linker.place(&plan);
    let patched = linker.patch(&layout, diagnostics);
    bound.check_records(linker, &layout, diagnostics);
    bound.check_paddings(&layout, diagnostics);
    if let Some(trace) = trace {
        *trace = Some(linker.trace(&plan, &layout, &patched, arrangement.memory()));
    }
    if diagnostics.has_errors() {
        return Err(Diagnostic::already_reported());
    }

    let (options, mut kinds) = (job.options, Kinds::new(&bound, &table));
    let mut segments = patched.segments(&plan, &layout)?;
    let mut header = Vec::new();
    let mut relocations = None;
    if options.placing == Placing::Relocatable {
        let moving = relocation::for_header(&bound, &table, &layout, &mut kinds, diagnostics);
        if diagnostics.has_errors() {
            return Err(Diagnostic::already_reported());
        }
        header = relocation::header(&moving, diagnostics.sources())?;
    } else if options.wants_relocations {
        relocations = Some(relocation::for_files(&bound, &table, &layout, &mut kinds));
    }
    let mut binaries = arrangement.binaries(&table, &segments, relocations.as_ref());
    if !header.is_empty() {
        binaries[0].bytes.splice(..0, header.iter().copied());
        segments = vec![Segment { address: Address(0), bytes: binaries[0].bytes.clone() }];
    }
    let symbols = (options.wants_map || options.wants_definitions)
        .then(|| symbol_list(&bound, &layout, &mut kinds, header.len()));
    Ok(Linked {
        binaries,
        program: Program { unit: Unit::Byte, segments, entry: None, symbols: Vec::new() },
        map: symbols.as_ref().filter(|_| options.wants_map).map(SymbolList::map),
        definitions: symbols.as_ref().filter(|_| options.wants_definitions).map(SymbolList::definitions),
    })
}

/// Addresses, heads and tails count the `header` bytes that stand before the program.
fn symbol_list<'a>(bound: &'a Bound, layout: &Layout, kinds: &mut Kinds, header: usize) -> SymbolList<'a> {
    let (modules, mut all): (&Modules, _) = (&bound.modules, Vec::new());
    let mut evaluator = Linker { modules, arithmetic: &GRAMMAR.arithmetic }.evaluator();
    let mut motions = Motions::new(modules);
    for (id, module) in modules.iter_enumerated() {
        let details = (id != modules.last_idx()).then(|| &bound.details[id]);
        all.extend(entries(module, details, |symbol| {
            let at = SymbolRef { module: id, symbol };
            let kind = kinds.of_symbol(at);
            let is_moved = header > 0 && motions.of_symbol(at) == Motion::Times(1);
            (layout.value_of(&mut evaluator, at).unwrap_or(0) + if is_moved { header as i64 } else { 0 }, kind)
        }));
    }
    SymbolList::new(all)
}

type PerModule<T> = IndexVec<crate::object::ModuleId, T>;
