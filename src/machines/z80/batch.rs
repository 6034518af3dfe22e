//! One call's work: every input becomes an object, and then they become a library, a program or one object.
//! `polyasm build` and the `z80asm` front door both come here.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use super::asm::{Assembled, Headers, Options, Relay, Source, assemble};
use super::consolidate::consolidate;
use super::format::{Library, read_object, write_library, write_object};
use super::isa::{Cpu, Mode};
use super::link::{Accepted, LinkJob, LinkOptions, Placing, Reports, link};
use super::object::Object;
use super::section_table::{Provenance, SectionTable};
use super::symbol_files::SymbolList;
use crate::host::Phase;
use crate::link::Wanted;
use crate::program::{Artifact, DebugInfo};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, FileId, Place, Result, Sources};

const CALL_SIZE: Limit = Limit { max: 320 << 20, unit: "bytes from all sources" };

#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Source(&'a Path),
    /// A source that is not read from its file.
    Text(FileId),
    Object(&'a Path),
    /// The object is up to date, and is used if it is sound and for this CPU.
    Either {
        source: &'a Path,
        object: &'a Path,
    },
}

#[derive(Clone, Debug)]
pub enum Goal {
    /// Nothing beyond each source's object.
    Objects,
    /// The object of the only input; or all merged, as a module of this name.
    OneObject(Vec<u8>),
    Library {
        for_every_cpu: bool,
    },
    Program,
}

pub struct Batch<'a, 's> {
    pub inputs: Vec<Input<'a>>,
    pub libraries: Vec<Library<'s>>,
    pub goal: Goal,
    pub options: &'a Options,
    pub link: &'a LinkOptions,
    pub origin: Option<u32>,
    /// Each object lists the sections of the inputs before it.
    pub shares_sections: bool,
    pub wants_objects: bool,
    /// A `.sym` file for each object.
    pub wants_symbols: bool,
    pub wanted: Wanted,
    pub threads: Option<NonZero<usize>>,
}

/// What is written beside a source. It stands or falls with that source alone.
#[derive(Default)]
pub struct SourceFiles {
    pub object: Option<Vec<u8>>,
    pub symbols: Option<Vec<u8>>,
    pub listing: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Made {
    /// For each input that was assembled, its index, and its files unless it failed.
    pub sources: Vec<(usize, Option<SourceFiles>)>,
    /// Nothing after an error, or if the goal is only the objects.
    pub artifact: Option<Artifact>,
    pub reports: Reports,
    pub debug_info: Option<DebugInfo>,
}

/// An input on its way to the goal.
struct Unit<'s> {
    provenance: Provenance,
    /// Kept only where the goal, a shared section table or the debug information needs it.
    object: Option<Object<'s>>,
    bytes: Option<Cow<'s, [u8]>>,
    files: SourceFiles,
    diagnostics: Diagnostics<'s>,
}

enum Opened<'s> {
    Source(FileId),
    Object(Box<Object<'s>>, &'s [u8]),
}

impl<'s> Batch<'_, 's> {
    pub fn run(self, diagnostics: &mut Diagnostics<'s>) -> Made {
        if let Goal::Library { for_every_cpu: true } = self.goal {
            return self.for_every_cpu(diagnostics);
        }
        let origin = self.origin.filter(|_| self.joins_sections() && self.link.placing != Placing::Relocatable);
        let units = self.units(&Options { origin, ..self.options.clone() }, &Relay::default(), diagnostics);
        let Some(mut units) = diagnostics.report(units) else { return Made::default() };
        let mut table = SectionTable::new(self.origin);
        let needs_bytes = match self.goal {
            Goal::Objects | Goal::Library { .. } => true,
            Goal::OneObject(_) => self.wants_objects || units.len() == 1,
            Goal::Program => self.wants_objects,
        };
        for unit in units.iter_mut().filter(|_| self.joins_sections()) {
            let Some(object) = &unit.object else { continue };
            unit.diagnostics.extend(table.add(object, unit.provenance));
            if needs_bytes && unit.bytes.is_none() && !unit.diagnostics.has_errors() {
                unit.bytes = Some(write_object(object, &table).into());
            }
        }
        let failed: Vec<bool> = units.iter_mut().map(|unit| unit.hand_over_messages(diagnostics)).collect();
        let mut debug_info = None;
        diagnostics.sources().host().progress.start(Phase::Link);
        let goal = self.reach_goal(&mut units, table, &mut debug_info, diagnostics);
        let (artifact, reports) = diagnostics.report(goal).flatten().unzip();
        Made { sources: self.source_files(units, &failed), artifact, reports: reports.unwrap_or_default(), debug_info }
    }

    fn accepted(&self) -> Accepted {
        Accepted { cpu: self.options.mode.cpu, swaps_ix_iy: self.options.marks_swap }
    }

    fn open(&self, input: Input, sources: &'s Sources) -> Result<Opened<'s>> {
        let open_object = |path: &Path| {
            let bytes = sources.bytes(sources.read_input(path)?);
            let object = read_object(bytes, path, sources)?;
            let (accepted, cpu, is_swapped) = (self.accepted(), object.details.cpu, object.details.swaps_ix_iy);
            if !accepted.takes(cpu, is_swapped) && !matches!(self.goal, Goal::Library { for_every_cpu: true }) {
                let (theirs, ours) =
                    (Accepted::describe(cpu, is_swapped), Accepted::describe(accepted.cpu, accepted.swaps_ix_iy));
                return Err(Diagnostic::error(path, format!("the object is for {theirs}, and this build for {ours}")));
            }
            Ok(Opened::Object(Box::new(object), bytes))
        };
        match input {
            Input::Text(file) => Ok(Opened::Source(file)),
            Input::Source(path) => sources.read_input(path).map(Opened::Source),
            Input::Object(path) => open_object(path),
            Input::Either { source, object } => {
                sources.register_input(source);
                open_object(object).or_else(|_| sources.read_input(source).map(Opened::Source))
            }
        }
    }

    /// One for each input.
    fn units(&self, options: &Options, relay: &Relay, diagnostics: &Diagnostics<'s>) -> Result<Vec<Unit<'s>>> {
        let sources = diagnostics.sources();
        let opened = sources
            .host()
            .map_in_parallel(self.threads, self.inputs.len(), |index| self.open(self.inputs[index], sources));
        let source = |(index, opened): (usize, &Result<Opened>)| match opened {
            Ok(Opened::Source(file)) => Some(Source { file: *file, is_first: index == 0 }),
            _ => None,
        };
        let files = Vec::from_iter(opened.iter().enumerate().filter_map(source));
        let mut assembled = self.assemble_all(&files, options, relay, diagnostics)?.into_iter();
        let unit = |(opened, input): (Result<Opened<'s>>, &Input)| {
            let provenance = if let Input::Source(_) = input { Provenance::Source } else { Provenance::File };
            let mut unit = Unit {
                provenance,
                object: None,
                bytes: None,
                files: SourceFiles::default(),
                diagnostics: diagnostics.fork(),
            };
            match unit.diagnostics.report(opened) {
                Some(Opened::Source(_)) => return assembled.next().expect("each source has been assembled"),
                Some(Opened::Object(object, bytes)) => {
                    (unit.object, unit.bytes) = (self.keeps_object(true).then_some(*object), Some(bytes.into()))
                }
                None => {}
            }
            unit
        };
        Ok(opened.into_iter().zip(&self.inputs).map(unit).collect())
    }

    fn assemble_all(
        &self,
        files: &[Source],
        options: &Options,
        relay: &Relay,
        diagnostics: &Diagnostics<'s>,
    ) -> Result<Vec<Unit<'s>>> {
        let headers = Headers::default();
        let first_turn = relay.next_turn();
        let total_size = AtomicU64::new(0);
        let host = diagnostics.sources().host();
        let units = host.map_in_parallel(self.threads, files.len(), |index| {
            let counters = relay.counters(first_turn + index);
            if !CALL_SIZE.allows(total_size.load(Ordering::Relaxed)) {
                return None;
            }
            let assembled = assemble(files[index], options, counters, &headers, diagnostics.fork());
            total_size.fetch_add(assembled.object.size(), Ordering::Relaxed);
            host.progress.count_file();
            Some(self.unit_of_source(assembled))
        });
        // Which sources came in time depends on the threads, so none of them counts.
        CALL_SIZE.check(total_size.into_inner(), Place::Nowhere)?;
        Ok(units.into_iter().flatten().collect())
    }

    fn joins_sections(&self) -> bool {
        self.shares_sections || matches!(self.goal, Goal::Program | Goal::OneObject(_))
    }

    fn keeps_object(&self, is_sound: bool) -> bool {
        self.options.wants_debug_info || (is_sound && self.joins_sections())
    }

    fn unit_of_source(&self, Assembled { object, listing, diagnostics }: Assembled<'s>) -> Unit<'s> {
        let is_sound = !diagnostics.has_errors();
        let symbols = (is_sound && self.wants_symbols).then(|| SymbolList::before_linking(&object).sym());
        let bytes =
            (is_sound && !self.joins_sections()).then(|| write_object(&object, &SectionTable::of(&object)).into());
        let object = self.keeps_object(is_sound).then_some(object);
        Unit {
            provenance: Provenance::Source,
            object,
            bytes,
            files: SourceFiles { object: None, symbols, listing },
            diagnostics,
        }
    }

    fn reach_goal(
        &self,
        units: &mut [Unit<'s>],
        table: SectionTable<'s>,
        debug_info: &mut Option<DebugInfo>,
        diagnostics: &mut Diagnostics<'s>,
    ) -> Result<Option<(Artifact, Reports)>> {
        let objects: Vec<Object> = units.iter_mut().filter_map(|unit| unit.object.take()).collect();
        let job = LinkJob {
            options: self.link,
            accepted: self.accepted(),
            filler: self.options.filler,
            libraries: &self.libraries,
            wanted: Wanted { debug_info: self.wanted.debug_info && !objects.is_empty(), ..self.wanted },
        };
        if job.wanted.debug_info && (diagnostics.has_errors() || !matches!(self.goal, Goal::Program)) {
            *debug_info = self.trial_link(objects.clone(), job, diagnostics.fork());
        }
        if diagnostics.has_errors() {
            return Ok(None);
        }
        let members: Vec<&[u8]> = units.iter().filter_map(|unit| unit.bytes.as_deref()).collect();
        Ok(match &self.goal {
            Goal::Objects => None,
            Goal::Library { .. } => Some((Artifact::Library(write_library(&members)?), Reports::default())),
            Goal::Program => {
                let (program, reports) = link(objects, table, job, debug_info, diagnostics)?;
                Some((Artifact::Program(program), reports))
            }
            Goal::OneObject(_) if units.len() == 1 => Some(self.one_object(&objects[0], members[0].to_vec())),
            Goal::OneObject(name) => {
                let merged = consolidate(&objects, &table, name.clone(), job, diagnostics)?;
                (!diagnostics.has_errors()).then(|| self.one_object(&merged, write_object(&merged, &table)))
            }
        })
    }

    /// A link that only shows what is inside the objects. Its faults are beside the point.
    fn trial_link(
        &self,
        objects: Vec<Object<'s>>,
        job: LinkJob<'_, 's>,
        mut dropped: Diagnostics<'s>,
    ) -> Option<DebugInfo> {
        let mut table = SectionTable::new(self.origin);
        for object in &objects {
            _ = table.add(object, Provenance::Source);
        }
        let mut debug_info = None;
        _ = link(objects, table, job, &mut debug_info, &mut dropped);
        debug_info.map(|debug_info| DebugInfo { is_final: false, ..debug_info })
    }

    fn one_object(&self, object: &Object, bytes: Vec<u8>) -> (Artifact, Reports) {
        let list = LazyCell::new(|| SymbolList::before_linking(object));
        let reports = Reports {
            symbols: self.wants_symbols.then(|| list.sym()),
            map: self.link.wants_map.then(|| list.map()),
            definitions: self.link.wants_definitions.then(|| list.definitions()),
            relocations: Vec::new(),
        };
        (Artifact::Object { bytes, symbols: Vec::new() }, reports)
    }

    /// A source is assembled in every round, and an object joins the rounds of its own CPU.
    fn for_every_cpu(mut self, diagnostics: &mut Diagnostics<'s>) -> Made {
        self.shares_sections = false;
        let relay = Relay::default();
        let mut members = Vec::new();
        let mut last = Vec::new();
        let mut failed = vec![false; self.inputs.len()];
        for (cpu, is_swapped) in Cpu::ROUNDS.into_iter().flat_map(|cpu| [(cpu, false), (cpu, true)]) {
            // Under `-IXIY-soft` the members that are not marked are swapped too.
            let is_soft = self.options.mode.swaps_ix_iy && !self.options.marks_swap;
            let mode = Mode { cpu, swaps_ix_iy: is_swapped || is_soft, ..self.options.mode };
            let units =
                self.units(&Options { mode, marks_swap: is_swapped, ..self.options.clone() }, &relay, diagnostics);
            let Some(units) = diagnostics.report(units) else { return Made::default() };
            last = units;
            for (unit, failed) in last.iter_mut().zip(&mut failed) {
                *failed |= unit.hand_over_messages(diagnostics);
                let is_for_round = |bytes: &Cow<[u8]>| {
                    super::format::RawObject::new(bytes)
                        .is_ok_and(|it| (it.cpu, it.swaps_ix_iy) == (cpu.number(), is_swapped))
                };
                members.extend(
                    unit.bytes.clone().filter(|bytes| unit.provenance == Provenance::Source || is_for_round(bytes)),
                );
            }
        }
        let library =
            (!diagnostics.has_errors()).then(|| write_library(&members.iter().map(|it| &**it).collect::<Vec<_>>()));
        let artifact = library.and_then(|library| diagnostics.report(library)).map(Artifact::Library);
        Made { artifact, sources: self.source_files(last, &failed), ..Made::default() }
    }

    fn source_files(&self, units: Vec<Unit>, failed: &[bool]) -> Vec<(usize, Option<SourceFiles>)> {
        let assembled = units.into_iter().enumerate().filter(|(_, unit)| unit.provenance == Provenance::Source);
        let files = |unit: Unit| SourceFiles { object: unit.bytes.map(Cow::into_owned), ..unit.files };
        assembled.map(|(index, unit)| (index, (!failed[index]).then(|| files(unit)))).collect()
    }
}

impl<'s> Unit<'s> {
    /// Says whether there was an error among them.
    fn hand_over_messages(&mut self, all: &mut Diagnostics<'s>) -> bool {
        let own = std::mem::replace(&mut self.diagnostics, all.fork());
        let has_failed = own.has_errors();
        all.append(own);
        has_failed
    }
}
