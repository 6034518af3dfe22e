//! From sources and objects to a program.

use super::aout::AOut;
use super::assembler::{Assembler, Input};
use super::assembly::Assembly;
use super::foresight::{Fact, Facts};
use super::isa::MNEMONICS;
use super::memory::{MEMORY_WORDS, Memory, Segment, ZERO_PAGE_WORDS};
use super::settle::Settled;
use super::{AOUT, Cpu, GRAMMAR, Nova, directive};
use crate::link::{Closing, Linker, link_if_sound};
use crate::object::Address;
use crate::program::{Artifact, Linked};
use crate::source::limits::Limit;
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Place, Result, Span};
use crate::syntax::Keyword;
use crate::target::{Job, Machine, Vocabulary};

const READINGS: Limit = Limit { max: 16, unit: "readings of the inputs to learn what their names mean" };

/// An input, and what it holds if it is an object.
type Inputs<'s> = Vec<(FileId, Option<AOut<'s>>)>;

impl Machine for Nova {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        let Some(inputs) = read_inputs(job, diagnostics) else { return Linked::default() };
        let largest_stack = inputs.iter().filter_map(|(_, object)| Some(object.as_ref()?.stack_pages)).max();
        let stack_pages = self.flags.stack_pages.or(largest_stack).unwrap_or(0);
        let Some(mut assembly) = diagnostics.report(self.assemble(&inputs, stack_pages, job, diagnostics)) else {
            return Linked::default();
        };
        diagnostics.append(std::mem::replace(&mut assembly.diagnostics, diagnostics.fork()));
        link_if_sound(job.wanted, diagnostics, |diagnostics| {
            let settled = assembly.settle(*job.format == AOUT);
            diagnostics.append(std::mem::replace(&mut assembly.diagnostics, diagnostics.fork()));
            self.link_assembly(&mut assembly, &settled, stack_pages, job, diagnostics)
        })
    }

    fn vocabulary(&self) -> Vocabulary {
        super::vocabulary::vocabulary()
    }
}

fn read_inputs<'s>(job: &Job, diagnostics: &mut Diagnostics<'s>) -> Option<Inputs<'s>> {
    let sources = diagnostics.sources();
    let open = |file| {
        let bytes = sources.bytes(file);
        let damaged = |fault| {
            let error = Diagnostic::error(sources.path(file), format!("the a.out is damaged: {fault}"));
            // An a.out starts with a zero byte, and so does big-endian UTF-16.
            error.help("if it is a source in UTF-16, save it as UTF-8")
        };
        Ok((file, AOut::is_one(bytes).then(|| AOut::read(bytes).map_err(damaged)).transpose()?))
    };
    let files = job.read_inputs(diagnostics)?;
    let inputs: Vec<_> = files.into_iter().map(|file| diagnostics.report(open(file))).collect();
    inputs.into_iter().collect()
}

impl Nova {
    /// Reads the inputs until a reading brings no new fact. Most programs have none, and few need more than two.
    fn assemble<'s>(
        &'s self,
        inputs: &Inputs<'s>,
        stack_pages: u8,
        job: &'s Job,
        diagnostics: &Diagnostics<'s>,
    ) -> Result<Assembly<'s>> {
        let text_start = self.text_start(stack_pages).map_err(|why| Diagnostic::error(Place::Nowhere, why))?;
        let (mut facts, mut readings) = (Facts::default(), 0);
        loop {
            READINGS.spend(&mut readings, 1, Place::Nowhere)?;
            let memory = Memory::new(text_start, Span::start_of(inputs[0].0, ChainId::ROOT), job.wanted.debug_info);
            let (mut assembly, known) = (Assembly::new(memory, diagnostics.fork()), facts.len());
            for (index, (file, object)) in inputs.iter().enumerate() {
                match object {
                    Some(object) => assembly.append_object(object, *file, self.flags.all_global),
                    None => {
                        Assembler::new(self, job, Input { index, file: *file }, &mut assembly, &mut facts).assemble(job)
                    }
                }
                if assembly.diagnostics.has_fatal_error() {
                    return Ok(assembly);
                }
            }
            let is_keyword =
                |name: &&[u8]| MNEMONICS.get(Keyword::of(name)).is_some() || directive::spelt(name).is_some();
            facts.extend(assembly.scope.global_names().filter(is_keyword).map(Fact::Global));
            if facts.len() == known {
                return Ok(assembly);
            }
        }
    }

    fn link_assembly(
        &self,
        assembly: &mut Assembly,
        settled: &Settled,
        stack_pages: u8,
        job: &Job,
        diagnostics: &mut Diagnostics,
    ) -> Linked {
        let memory = &assembly.memory;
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
            cpu: self.chosen_cpu().unwrap_or(Cpu::Nova4).name(),
            memory: MEMORY_WORDS.into(),
            plan: &plan,
            loaded: &plan,
            layout: &layout,
            patched: &linker.patch(&layout, diagnostics),
            wanted: job.wanted,
        };
        let closed = linker.close(closing, diagnostics);
        let entry = memory.address_of(settled.entry.named().unwrap_or(Segment::Text.at(0)));
        // A tape must name an entry, even if there is no text to start at. Records need not.
        let has_entry = settled.entry.named().is_some() || memory.length(Segment::Text) > 0 || !job.format.is_records();
        closed.into_linked(|mut program| {
            if *job.format == AOUT {
                let bytes = assembly.make_object(settled, stack_pages, entry).write();
                return Some(Artifact::Object { bytes, symbols: program.symbols });
            }
            let bss = program.segments.pop().expect("the plan ends with bss");
            let bss_end = bss.address + program.unit.count(bss.bytes.len()) as u64;
            program.zeroed.extend((bss_end > bss.address).then_some(bss.address..bss_end));
            program.segments.retain(|segment| !segment.bytes.is_empty());
            program.entry = has_entry.then_some(Address(entry.into()));
            program.stack = (stack_pages > 0).then_some(Address(ZERO_PAGE_WORDS.into()));
            Some(Artifact::Program(program))
        })
    }
}
