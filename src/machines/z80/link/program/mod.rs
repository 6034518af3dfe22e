//! Objects and libraries to a program.

mod arrange;
mod banks;
mod bind;
mod debug_info;
mod empty_output;
mod kinds;
mod memory_checks;
mod motion;
mod relocation;
mod search;

use std::cell::LazyCell;

use self::arrange::Arrangement;
use self::bind::Bound;
use self::kinds::Kinds;
use self::motion::{Motion, Motions};
use super::job::{LinkJob, LinkOptions, Placing, Reports};
use crate::link::{Closing, Layout, Linker};
use crate::machines::z80::format::{SymbolList, entries};
use crate::machines::z80::object::{ARITHMETIC, Object, SectionTable};
use crate::object::{Address, SymbolRef};
use crate::program::{DebugInfo, Program, Segment};
use crate::source::{Diagnostic, Diagnostics, Result};

/// `table` has the sections of `inputs`. `debug_info` is filled in even after an error, if the job wants it.
pub fn link<'s>(
    inputs: Vec<Object<'s>>,
    mut table: SectionTable<'s>,
    job: LinkJob<'_, 's>,
    debug_info: &mut Option<DebugInfo>,
    diagnostics: &mut Diagnostics<'s>,
) -> Result<(Program, Reports)> {
    let mut bound = Bound::default();
    for object in inputs {
        bound.add(object, diagnostics);
    }
    let first_pulled = bound.modules.next_idx();
    let search = search::pull_members(&mut bound, &mut table, &job, diagnostics)?;
    let pulled = first_pulled..bound.modules.next_idx();
    // No module is added from here on but the linker's own, so every size is known.
    let arrangement = Arrangement::new(&bound, &table, job.options.placing, job.variant.cpu, diagnostics);
    arrangement.check_size()?;
    if !diagnostics.has_errors() {
        memory_checks::check(&arrangement, &table, &job, diagnostics);
    }
    let (own_module, plan) = arrangement.plan(&table, job.filler, bound.modules.next_idx(), diagnostics.sources());
    bound.add(own_module, diagnostics);
    let remarks = LazyCell::new(|| search.remarks());
    bound.resolve(|name| (*remarks).get(name).cloned(), diagnostics);

    let linker = Linker { modules: &bound.modules, arithmetic: &ARITHMETIC };
    let layout = linker.place(&plan);
    let patched = linker.patch_with(|module| bound.fixups(module), &layout, diagnostics);
    bound.check_records(linker, &layout, diagnostics);
    bound.check_paddings(&layout, diagnostics);
    linker.check_assertions(&layout, diagnostics);
    banks::check_jumps(&bound, linker, &layout, &patched, &job, diagnostics);
    let closing = Closing {
        cpu: job.variant.cpu.name(),
        memory: arrangement.memory(),
        memory_map: job.memory_map,
        plan: &plan,
        resident: &plan,
        loaded: &plan,
        layout: &layout,
        patched: &patched,
        wanted: job.wanted,
    };
    let closed = linker.close(closing, diagnostics);
    *debug_info = closed.debug_info;
    if let Some(debug_info) = debug_info {
        debug_info::complete(debug_info, &bound, pulled, diagnostics.sources());
    }
    let mut program = closed.program.ok_or_else(Diagnostic::already_reported)?;
    arrangement.name_banks(&table, &mut program.segments);

    let reports = relocate_and_report(&mut program, &bound, &table, &layout, job.options, diagnostics)?;
    leave_out_ram(&mut program, &job);
    if job.options.warns_of_empty_output {
        diagnostics.extend(empty_output::check(&program, &table));
    }
    diagnostics.sources().host().discard((bound, layout));
    Ok((program, reports))
}

/// The main output stays, even if all of its bytes were in RAM.
fn leave_out_ram(program: &mut Program, job: &LinkJob) {
    job.memory_map.apply_to(program);
    if program.segments.first().is_none_or(|first| !first.bank.is_empty()) {
        program.segments.insert(0, Segment::new(Address(0), Vec::new()));
    }
}

/// The two steps that ask which values are addresses.
fn relocate_and_report(
    program: &mut Program,
    bound: &Bound,
    table: &SectionTable,
    layout: &Layout,
    options: &LinkOptions,
    diagnostics: &mut Diagnostics,
) -> Result<Reports> {
    let mut kinds = LazyCell::new(|| Kinds::new(bound, table));
    let mut reports = Reports::default();
    let mut header_length = 0;
    if options.placing == Placing::Relocatable {
        let moving = relocation::for_header(bound, table, layout, &mut kinds, diagnostics);
        if diagnostics.has_errors() {
            return Err(Diagnostic::already_reported());
        }
        let header = relocation::header(&moving, diagnostics.sources())?;
        header_length = header.len();
        put_header_first(header, program);
    } else if options.wants_relocations {
        let relocations = relocation::for_files(bound, table, layout, &mut kinds);
        reports.relocations = relocation::files(&relocations, &program.segments);
    }
    if options.wants_map || options.wants_definitions {
        let symbols = symbol_list(bound, layout, &mut kinds, header_length);
        reports.map = options.wants_map.then(|| symbols.map());
        reports.definitions = options.wants_definitions.then(|| symbols.definitions());
    }
    Ok(reports)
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
    let modules = &bound.modules;
    let mut all = Vec::new();
    let mut evaluator = Linker { modules, arithmetic: &ARITHMETIC }.evaluator();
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
