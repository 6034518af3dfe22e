//! From sources and objects to a program.

use super::aout::AOut;
use super::assembler::{Assembler, Input};
use super::assembly::Assembly;
use super::foresight::{Fact, Facts};
use super::isa::MNEMONICS;
use super::memory::{MEMORY_WORDS, Memory, Segment};
use super::settle::Settled;
use super::tape::{Run, Start, Tape, console_text};
use super::{AOUT, CONSOLE, GRAMMAR, Nova, RAW, STARTING_TAPE, TAPE, directive};
use crate::link::{Linker, Program};
use crate::machine::{Job, Machine, Product, Vocabulary};
use crate::object::{Address, Unit};
use crate::source::limits::Limit;
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Place, Result, Sources, Span};
use crate::syntax::Keyword;

const READINGS: Limit = Limit { max: 16, unit: "readings of the inputs to learn what their names mean" };

/// An input, and what it holds if it is an object.
type Inputs<'s> = Vec<(FileId, Option<AOut<'s>>)>;

impl Machine for Nova {
    fn build<'s>(&'s self, job: &'s Job, sources: &'s Sources, diagnostics: &mut Diagnostics<'s>) -> Product {
        let Some(inputs) = read_inputs(job, sources, diagnostics) else { return Product::default() };
        let largest_stack = inputs.iter().filter_map(|(_, object)| Some(object.as_ref()?.stack_pages)).max();
        let stack_pages = self.flags.stack_pages.or(largest_stack).unwrap_or(0);
        let Some(mut assembly) = diagnostics.report(self.assemble(&inputs, stack_pages, job, diagnostics)) else {
            return Product::default();
        };
        if assembly.diagnostics.has_fatal_error() {
            // Reading stopped early, so what seems wrong from here on may not be.
            diagnostics.append(std::mem::replace(&mut assembly.diagnostics, diagnostics.fork()));
            return if job.is_traced { link(&mut assembly, stack_pages, job) } else { Product::default() };
        }
        job.progress.start("link");
        let product = link(&mut assembly, stack_pages, job);
        diagnostics.append(assembly.diagnostics);
        product
    }

    fn vocabulary(&self) -> Vocabulary {
        super::vocabulary::vocabulary()
    }
}

fn read_inputs<'s>(job: &Job, sources: &'s Sources, diagnostics: &mut Diagnostics) -> Option<Inputs<'s>> {
    let open = |file| {
        let bytes = sources.bytes(file);
        // Big-endian UTF-16 starts with a zero, as an a.out does.
        let damaged = |fault| match sources.refuse_wide_text(file) {
            Err(error) if bytes[0] == 0 => error,
            _ => Diagnostic::error(sources.path(file), format!("the a.out is damaged: {fault}")),
        };
        Ok((file, AOut::is_one(bytes).then(|| AOut::read(bytes).map_err(damaged)).transpose()?))
    };
    let files = job.read_inputs(sources, diagnostics)?;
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
            let memory = Memory::new(text_start, Span::start_of(inputs[0].0, ChainId::ROOT), job.is_traced);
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
}

fn link(assembly: &mut Assembly, stack_pages: u8, job: &Job) -> Product {
    let settled = assembly.settle(*job.format == AOUT);
    let Assembly { memory, diagnostics, .. } = assembly;
    let linker = Linker { modules: memory.module.alone(), arithmetic: &GRAMMAR.arithmetic };
    let plan = memory.plan();
    let layout = linker.place(&plan);
    linker.check_assertions(&layout, diagnostics);
    if *job.format == AOUT {
        linker.check_comparisons_in_object(&layout, diagnostics);
    } else {
        linker.check_comparisons(&layout, diagnostics);
    }
    let patched = linker.patch(&layout, diagnostics);
    let trace = job.is_traced.then(|| linker.trace(&plan, &layout, &patched, MEMORY_WORDS.into()));
    let segments = diagnostics.report(patched.segments(&plan, &layout));
    let Some(mut segments) = segments.filter(|_| !diagnostics.has_errors()) else {
        return Product { trace, ..Product::default() };
    };

    segments.truncate(Segment::STORED.len());
    segments.retain(|segment| !segment.bytes.is_empty());
    let symbols = if job.symbol_file.is_some() { linker.labels(&layout) } else { Vec::new() };
    let first_of_text = (memory.length(Segment::Text) > 0).then_some(Segment::Text.at(0));
    let entry = settled.entry.named().or(first_of_text).map(|word| Address(memory.address_of(word).into()));
    let program = Program { unit: Unit::Word, segments, entry, symbols };
    let image = if *job.format == RAW {
        Some(program.memory_from(Address(0)))
    } else {
        image(assembly, &settled, stack_pages, job)
    };
    Product { program: Some(program), image, trace, ..Product::default() }
}

/// The formats that know of bss and the entry point.
fn image(assembly: &mut Assembly, settled: &Settled, stack_pages: u8, job: &Job) -> Option<Vec<u8>> {
    let memory = &assembly.memory;
    let entry_address = memory.address_of(settled.entry.named().unwrap_or(Segment::Text.at(0)));
    let runs = || -> Vec<Run> {
        let run =
            |segment: Segment| Run { address: memory.address_of(segment.at(0)) as u16, words: memory.words(segment) };
        Segment::ALL.into_iter().map(run).filter(|run| !run.words.is_empty()).collect()
    };
    if *job.format == TAPE || *job.format == STARTING_TAPE {
        let start = Start { address: entry_address as u16, halts: *job.format == TAPE };
        Some(Tape { runs: runs(), start: Some(start) }.write())
    } else if *job.format == CONSOLE {
        Some(console_text(&runs(), stack_pages > 0))
    } else {
        (*job.format == AOUT).then(|| assembly.make_object(settled, stack_pages, entry_address).write())
    }
}
