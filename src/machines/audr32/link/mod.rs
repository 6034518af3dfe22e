//! The driver: from the inputs to a program.

mod banks;
mod size;
mod undefined;

use super::asm::{self, Assembled, GRAMMAR, Header};
use super::format::mf;
use super::isa::MEMORY_BYTES;
use super::{Audr32, MF, RAW, TARGET};
use crate::link::{Closing, Layout, Linker, Plan, Step, link_if_sound};
use crate::object::{Address, ModuleId, SymbolId, SymbolRef};
use crate::program::{Artifact, Linked};
use crate::source::{Diagnostics, limits};
use crate::target::{IMAGE, Job};

pub fn build<'s>(settings: &Audr32, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
    let Some(files) = job.read_inputs(diagnostics) else { return Linked::default() };
    let assembled = asm::assemble(&files, &assembler_options(settings, job), job, diagnostics);
    link_if_sound(job.wanted, diagnostics, |diagnostics| link(assembled, settings, job, diagnostics))
}

fn assembler_options(settings: &Audr32, job: &Job) -> asm::Options {
    let header = || Header { bytes: mf::header_without_entry(settings.base), entry_offset: mf::ENTRY_OFFSET };
    asm::Options { base: settings.base, header: (*job.format == MF).then(header) }
}

fn link(assembled: Assembled, settings: &Audr32, job: &Job, diagnostics: &mut Diagnostics) -> Linked {
    let Assembled { mut module, plan, length, ranges, main } = assembled;
    undefined::refuse(&mut module, diagnostics);

    let linker = Linker { modules: module.alone(), arithmetic: &GRAMMAR.arithmetic };
    let layout = linker.place(&plan);
    let patched = linker.patch(&layout, diagnostics);

    ranges.check_waiting(linker, &layout, diagnostics);
    linker.check_assertions(&layout, diagnostics);
    linker.check_comparisons(&layout, diagnostics);
    // The assembler has reported a program that is beyond the limit.
    if !limits::OUTPUT_SIZE.allows(length) {
        return Linked::default();
    }

    let memory_map = &job.memory_map;
    // Only the origins tell which bytes lie in RAM.
    let keeps_origins = job.format.follows_origins() || !memory_map.areas.is_empty();
    let loaded = if keeps_origins { plan.clone() } else { as_one_segment(&plan, settings.base) };
    let closing = Closing {
        cpu: TARGET.name,
        memory: MEMORY_BYTES,
        memory_map,
        plan: &plan,
        resident: &plan,
        loaded: &loaded,
        layout: &layout,
        patched: &patched,
        wanted: job.wanted,
    };
    let closed = linker.close(closing, diagnostics);
    if let Some(debug_info) = closed.debug_info.as_ref().filter(|_| memory_map.areas.has_banks()) {
        banks::check(debug_info, &memory_map.areas, diagnostics);
    }
    closed.into_linked(|mut program| {
        memory_map.apply_to(&mut program);
        if !job.format.follows_origins() {
            program.load_at(Address(settings.base.into()));
        }
        let length = program.segments.iter().map(|segment| segment.bytes.len() as u64).sum();
        size::check(length, settings.size, diagnostics);
        diagnostics.report(size::pad(&mut program, length, settings.size))?;
        // An image says nothing of `main`, and the machine starts it at its first byte.
        program.entry =
            main.filter(|_| ![RAW, IMAGE].contains(job.format)).and_then(|main| address_of(main, linker, &layout));
        Some(Artifact::Program(program))
    })
}

/// An image has no addresses in it, so all of its bytes are loaded at the base, whatever `#org` has said.
fn as_one_segment(plan: &[Step], base: u32) -> Plan {
    let start = Step::Segment(Some(Address(base.into())));
    std::iter::once(start).chain(Step::fragments(plan).map(Step::Put)).collect()
}

fn address_of(symbol: SymbolId, linker: Linker, layout: &Layout) -> Option<Address> {
    let value = layout.value_of(&mut linker.evaluator(), SymbolRef { module: ModuleId::new(0), symbol }).ok()?;
    Some(Address((value as u32).into()))
}
