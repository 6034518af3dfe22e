//! The driver of `dgnasm`: from sources and objects to a program, or to another object.
//!
//! Each input is appended, in order, to the four sections of one module. Whatever depends on a label waits in one list
//! of tasks, in source order. Those are done at the end, when it is also known which words an a.out must relocate.

mod inputs;
mod read_object;
mod relocate;
mod undefined;
mod write_object;

use self::inputs::Inputs;
use self::relocate::Relocated;
use self::write_object::ObjectParts;
use crate::link::{Closing, Linker, link_if_sound};
use crate::machines::nova::asm::dgnasm::assembly::Assembly;
use crate::machines::nova::asm::dgnasm::assembly::memory::Memory;
use crate::machines::nova::asm::dgnasm::{GRAMMAR, Options, warn_if_octal};
use crate::machines::nova::isa::memory_map::{MEMORY_WORDS, Section, ZERO_PAGE_WORDS};
use crate::machines::nova::{AOUT, Nova, Reading};
use crate::object::{Address, Location};
use crate::program::{Artifact, Linked, Program};
use crate::source::{Diagnostic, Diagnostics, Place};
use crate::target::Job;

pub fn build<'s>(settings: &Nova, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
    let Some(inputs) = Inputs::read(job, diagnostics) else { return Linked::default() };
    if settings.reading == Reading::Unchosen {
        inputs.sources().for_each(|file| warn_if_octal(file, diagnostics));
    }
    let stack_pages = settings.flags.stack_pages.unwrap_or(inputs.largest_stack());
    let text_start = settings.text_start(stack_pages).map_err(|why| Diagnostic::error(Place::Nowhere, why));
    let Some(text_start) = diagnostics.report(text_start) else { return Linked::default() };
    let options = Options {
        instruction_set: settings.instruction_set(),
        is_all_global: settings.flags.all_global,
        places: inputs.places(diagnostics.sources()),
    };
    let Some(assembly) = inputs.assemble(text_start, &options, job, diagnostics) else { return Linked::default() };
    link_if_sound(job.wanted, diagnostics, |diagnostics| link(assembly, stack_pages, &options, job, diagnostics))
}

/// No word is added from here on, so every address is final.
fn link(assembly: Assembly, stack_pages: u8, options: &Options, job: &Job, diagnostics: &mut Diagnostics) -> Linked {
    let Assembly { mut memory, mut symbol_list, tasks, evaluator, located, flow, expansions } = assembly;
    let places = &options.places;
    let makes_object = *job.format == AOUT;

    symbol_list.adopt_orphans(&mut memory.module);
    undefined::refuse_locals(&mut memory.module, places, diagnostics);
    diagnostics.extend(memory.overflows(places, Diagnostic::error));
    flow.finish(memory.length(Section::Text), diagnostics);

    let context = relocate::Context { located: &located, expansions: &expansions, places, makes_object };
    let Relocated { relocations, entry } = relocate::relocate(&tasks, &mut memory, evaluator, context, diagnostics);
    if !makes_object {
        undefined::refuse_globals(&relocations, &mut memory.module, places, diagnostics);
    }

    close(&memory, options, job, diagnostics, |program, diagnostics| {
        if !makes_object {
            return Some(Artifact::Program(finish_program(program, &memory, entry, stack_pages, job)));
        }
        let is_located = located.has_loc();
        let parts = ObjectParts {
            memory: &memory,
            symbol_list: &symbol_list,
            relocations: &relocations,
            entry,
            is_located,
            stack_pages,
        };
        let bytes = write_object::write(&parts, places, diagnostics)?;
        Some(Artifact::Object { bytes, symbols: program.symbols })
    })
}

/// The core's passes. The tasks have stored every value, so these only make the last checks and gather the words.
fn close(
    memory: &Memory,
    options: &Options,
    job: &Job,
    diagnostics: &mut Diagnostics,
    finish: impl FnOnce(Program, &mut Diagnostics) -> Option<Artifact>,
) -> Linked {
    let linker = Linker { modules: memory.module.alone(), arithmetic: &GRAMMAR.arithmetic };
    let plan = memory.plan();
    let layout = linker.place(&plan);
    linker.check_assertions(&layout, diagnostics);
    if *job.format == AOUT {
        linker.check_comparisons_in_object(&layout, diagnostics);
    } else {
        linker.check_comparisons(&layout, diagnostics);
    }
    let closing = Closing {
        cpu: options.instruction_set.cpu.name(),
        memory: MEMORY_WORDS.into(),
        memory_map: &job.memory_map,
        plan: &plan,
        resident: &plan,
        loaded: &plan,
        layout: &layout,
        patched: &linker.patch(&layout, diagnostics),
        wanted: job.wanted,
    };
    linker.close(closing, diagnostics).into_linked(|program| finish(program, diagnostics))
}

/// Turns bss into zeroed memory, and adds the entry and the stack.
fn finish_program(
    mut program: Program,
    memory: &Memory,
    entry: Option<Location>,
    stack_pages: u8,
    job: &Job,
) -> Program {
    let bss = program.segments.pop().expect("the plan ends with bss");
    if !bss.bytes.is_empty() {
        program.zeroed.push(bss.address..bss.address + memory.length(Section::Bss).into());
    }
    program.segments.retain(|segment| !segment.bytes.is_empty());
    job.memory_map.apply_to(&mut program);
    // A tape must name an entry, even if there is no text to start at. Records need not.
    if entry.is_some() || memory.length(Section::Text) > 0 || !job.format.is_records() {
        program.entry = Some(Address(memory.address_of(entry.unwrap_or(Section::Text.at(0))).into()));
    }
    program.stack = (stack_pages > 0).then_some(Address(ZERO_PAGE_WORDS.into()));
    program
}
