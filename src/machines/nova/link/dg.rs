//! The driver of `dg`: from sources to a program.

use index_vec::IndexVec;

use crate::link::{Closing, Linker, link_if_sound};
use crate::machines::nova::asm::dg::memory::Memory;
use crate::machines::nova::asm::dg::second_pass::{self, Start};
use crate::machines::nova::asm::dg::{GRAMMAR, entries, first_pass};
use crate::machines::nova::isa::Cpu;
use crate::machines::nova::isa::memory_map::MEMORY_WORDS;
use crate::machines::nova::{Nova, checks};
use crate::object::{Address, Modules};
use crate::program::{Artifact, Linked, Program};
use crate::source::{Diagnostic, Diagnostics, Place};
use crate::target::Job;

pub fn build<'s>(settings: &Nova, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
    let Some(files) = job.read_inputs(diagnostics) else { return Linked::default() };
    let nrel_start = settings.text_start(0).map_err(|why| Diagnostic::error(Place::Nowhere, why));
    let Some(nrel_start) = diagnostics.report(nrel_start) else { return Linked::default() };
    let cpu = settings.instruction_set().cpu;
    let mut memory = Memory::new(nrel_start);
    let mut drafts = first_pass::read(&files, cpu, job, &mut memory, diagnostics);

    // No name and no word is added from here on, so every address is final.
    link_if_sound(job.wanted, diagnostics, |diagnostics| {
        entries::bind(&mut drafts, diagnostics);
        let (modules, starts): (IndexVec<_, _>, Vec<_>) =
            drafts.into_iter().map(|draft| second_pass::finish(draft, diagnostics)).unzip();
        let entry =
            entry_point(starts.into_iter().flatten(), diagnostics).or(memory.first_stored(&job.memory_map.areas));
        close(&modules, &memory, cpu, entry, job, diagnostics)
    })
}

/// That of the last `.END` which names one.
fn entry_point(mut starts: impl Iterator<Item = Start>, diagnostics: &mut Diagnostics) -> Option<Address> {
    let first = starts.next()?;
    let mut last = first;
    for start in starts {
        if start.address != first.address {
            diagnostics.push(
                Diagnostic::named(&checks::DUPLICATE_ENTRY, start.span, "`.END` names a second entry point")
                    .note(first.span, "the first entry point")
                    .help("a program starts at one word: keep the operand that names it, and delete the other"),
            );
        }
        last = start;
    }
    Some(last.address)
}

/// The core's passes. Every word has its value, so these only gather the runs and the debug information.
fn close(
    modules: &Modules,
    memory: &Memory,
    cpu: Cpu,
    entry: Option<Address>,
    job: &Job,
    diagnostics: &mut Diagnostics,
) -> Linked {
    let linker = Linker { modules, arithmetic: &GRAMMAR.arithmetic };
    let plan = memory.plan();
    let layout = linker.place(&plan);
    let closing = Closing {
        cpu: cpu.name(),
        memory: MEMORY_WORDS.into(),
        memory_map: &job.memory_map,
        plan: &plan,
        resident: &plan,
        loaded: &memory.runs(),
        layout: &layout,
        patched: &linker.patch(&layout, diagnostics),
        wanted: job.wanted,
    };
    linker.close(closing, diagnostics).into_linked(|mut program| {
        job.memory_map.apply_to(&mut program);
        Some(Artifact::Program(Program { entry, ..program }))
    })
}
