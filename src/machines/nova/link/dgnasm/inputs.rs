//! The inputs of the command line, and the readings that make one assembly of them.

use super::read_object;
use crate::machines::nova::asm::dgnasm::assembly::Assembly;
use crate::machines::nova::asm::dgnasm::assembly::memory::Memory;
use crate::machines::nova::asm::dgnasm::assembly::places::Places;
use crate::machines::nova::asm::dgnasm::{self, Facts, Options, Source};
use crate::machines::nova::format::aout::AOut;
use crate::source::limits::Limit;
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Place, Result, Sources, Span};
use crate::target::Job;

const READINGS: Limit = Limit { max: 16, unit: "readings of the inputs to learn what their names mean" };

/// There is at least one.
pub struct Inputs<'s>(Vec<Input<'s>>);

struct Input<'s> {
    file: FileId,
    /// Absent for a source.
    object: Option<AOut<'s>>,
}

impl<'s> Input<'s> {
    fn open(file: FileId, sources: &'s Sources) -> Result<Self> {
        let bytes = sources.bytes(file);
        if !AOut::is_one(bytes) {
            return Ok(Self { file, object: None });
        }
        let object = AOut::read(bytes).map_err(|fault| {
            let error = Diagnostic::error(sources.path(file), format!("the a.out is damaged: {fault}"));
            // An a.out starts with a zero byte, and so does big-endian UTF-16.
            error.help("if it is a source in UTF-16, save it as UTF-8")
        })?;
        Ok(Self { file, object: Some(object) })
    }
}

impl<'s> Inputs<'s> {
    /// All of the inputs, or else none, with an error for each that cannot be read.
    pub fn read(job: &Job, diagnostics: &mut Diagnostics<'s>) -> Option<Self> {
        let sources = diagnostics.sources();
        let files = job.read_inputs(diagnostics)?;
        let mut inputs = Vec::new();
        for &file in &files {
            inputs.extend(diagnostics.report(Input::open(file, sources)));
        }
        (inputs.len() == files.len()).then_some(Self(inputs))
    }

    /// Those that are not objects.
    pub fn sources(&self) -> impl Iterator<Item = FileId> {
        self.0.iter().filter(|input| input.object.is_none()).map(|input| input.file)
    }

    /// The most stack pages that an object asks for.
    pub fn largest_stack(&self) -> u8 {
        self.0.iter().filter_map(|input| Some(input.object.as_ref()?.stack_pages)).max().unwrap_or(0)
    }

    pub fn places(&self, sources: &'s Sources) -> Places<'s> {
        let objects = self.0.iter().filter(|input| input.object.is_some());
        Places::new(sources, objects.map(|input| input.file).collect())
    }

    /// Reads the inputs until a reading brings no new fact, and keeps the messages of that one. Most programs have no
    /// facts, and few need more than two readings.
    pub fn assemble(
        &self,
        text_start: u32,
        options: &Options<'s>,
        job: &'s Job,
        diagnostics: &mut Diagnostics<'s>,
    ) -> Option<Assembly<'s>> {
        let mut facts = Facts::new(self.0.len());
        let mut readings = 0;
        loop {
            diagnostics.report(READINGS.spend(&mut readings, 1, Place::Nowhere))?;
            let known_facts = facts.count();
            let mut messages = diagnostics.fork();
            let assembly = self.read_once(text_start, options, job, &mut facts, &mut messages);
            facts.note_globals(assembly.symbol_list.global_names());
            if facts.count() == known_facts || messages.has_fatal_error() {
                diagnostics.append(messages);
                return Some(assembly);
            }
        }
    }

    fn read_once(
        &self,
        text_start: u32,
        options: &Options<'s>,
        job: &'s Job,
        facts: &mut Facts<'s>,
        diagnostics: &mut Diagnostics<'s>,
    ) -> Assembly<'s> {
        let start = Span::start_of(self.0[0].file, ChainId::ROOT);
        let mut assembly = Assembly::new(Memory::new(text_start, start, job.wanted.debug_info));
        for (index, &Input { file, ref object }) in self.0.iter().enumerate() {
            match object {
                Some(object) => read_object::append(object, file, options, &mut assembly, diagnostics),
                None => dgnasm::assemble(Source { index, file }, options, job, &mut assembly, facts, diagnostics),
            }
            if diagnostics.has_fatal_error() {
                break;
            }
        }
        assembly
    }
}
