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
use crate::link::{Closing, Layout, Linker, Wanted};
use crate::object::{Address, Modules, SymbolRef};
use crate::program::{DebugInfo, Program, Segment};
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
    pub accepted: Accepted,
    pub filler: u8,
    pub libraries: &'a [Library<'s>],
    pub wanted: Wanted,
}

/// `table` has the sections of `inputs`. `debug_info` is filled in even after an error, if the job wants it.
pub fn link<'s>(
    inputs: Vec<Object<'s>>,
    mut table: SectionTable<'s>,
    job: LinkJob<'_, 's>,
    debug_info: &mut Option<DebugInfo>,
    diagnostics: &mut Diagnostics<'s>,
) -> Result<(Program, Reports)> {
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
    let closing = Closing {
        cpu: job.accepted.cpu.name(),
        memory: arrangement.memory(),
        plan: &plan,
        loaded: &plan,
        layout: &layout,
        patched: &patched,
        wanted: job.wanted,
    };
    let closed = linker.close(closing, diagnostics);
    *debug_info = closed.debug_info;
    let mut program = closed.program.ok_or_else(Diagnostic::already_reported)?;
    arrangement.name_banks(&table, &mut program.segments);

    let options = job.options;
    let mut kinds = Kinds::new(&bound, &table);
    let mut reports = Reports::default();
    let mut header_length = 0;
    if options.placing == Placing::Relocatable {
        let moving = relocation::for_header(&bound, &table, &layout, &mut kinds, diagnostics);
        if diagnostics.has_errors() {
            return Err(Diagnostic::already_reported());
        }
        let header = relocation::header(&moving, diagnostics.sources())?;
        header_length = header.len();
        put_header_first(header, &mut program);
    } else if options.wants_relocations {
        let relocations = relocation::for_files(&bound, &table, &layout, &mut kinds);
        reports.relocations = relocation::files(&relocations, &program.segments);
    }
    if options.wants_map || options.wants_definitions {
        let symbols = symbol_list(&bound, &layout, &mut kinds, header_length);
        reports.map = options.wants_map.then(|| symbols.map());
        reports.definitions = options.wants_definitions.then(|| symbols.definitions());
    }
    Ok((program, reports))
}

/// A relocatable program is one run of bytes, whose labels follow the header.
fn put_header_first(mut header: Vec<u8>, program: &mut Program) {
    if header.is_empty() {
        return;
    }
    program.symbols.iter_mut().for_each(|symbol| symbol.value += header.len() as i64);
    header.extend(program.segments.drain(..).flat_map(|segment| segment.bytes));
    program.segments.push(Segment::new(Address(0), header));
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
