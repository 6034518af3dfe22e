//! One call's work: every input becomes an object, and then they become a library, a program or one object.
//! `polyasm build` and the `z80asm` front door both come here.

mod classic;
mod job;
mod merge;
mod program;
mod units;
mod whole_file;

use std::cell::LazyCell;
use std::num::NonZero;

pub use self::classic::Classic;
use self::job::{LinkJob, Variant};
pub use self::job::{LinkOptions, Placing, Reports};
use self::merge::merge;
use self::program::link;
pub use self::units::{Input, SourceFiles};
use self::units::{Loader, Unit};
pub use self::whole_file::whole_file;
use super::asm::z88dk::{Options, Relay};
use super::format::{Library, RawObject, SymbolList, write_library, write_object};
use super::isa::{Cpu, Mode};
use super::object::{Object, Provenance, SectionTable};
use crate::host::Phase;
use crate::link::Wanted;
use crate::link::areas::MemoryMap;
use crate::program::{Artifact, DebugInfo};
use crate::source::{Diagnostics, Result};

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
    pub memory_map: &'a MemoryMap,
    pub origin: Option<u32>,
    /// Each object lists the sections of the inputs before it.
    pub shares_sections: bool,
    pub wants_objects: bool,
    /// A `.sym` file for each object.
    pub wants_symbols: bool,
    pub wanted: Wanted,
    pub threads: Option<NonZero<usize>>,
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

impl<'s> Batch<'_, 's> {
    pub fn run(self, diagnostics: &mut Diagnostics<'s>) -> Made {
        if let Goal::Library { for_every_cpu: true } = self.goal {
            return self.for_every_cpu(diagnostics);
        }
        let origin = self.origin.filter(|_| self.joins_sections() && self.link.placing != Placing::Relocatable);
        let options = Options { origin, is_linked: matches!(self.goal, Goal::Program), ..self.options.clone() };
        let units = self.loader(&options).load(&self.inputs, &Relay::default(), diagnostics);
        let Some(mut units) = diagnostics.report(units) else { return Made::default() };
        let table = self.join_sections(&mut units);
        let failed: Vec<bool> = units.iter_mut().map(|unit| unit.hand_over_messages(diagnostics)).collect();
        let mut debug_info = None;
        diagnostics.sources().host().progress.start(Phase::Link);
        let goal = self.reach_goal(&mut units, table, &mut debug_info, diagnostics);
        let (artifact, reports) = diagnostics.report(goal).flatten().unzip();
        Made { sources: source_files(units, &failed), artifact, reports: reports.unwrap_or_default(), debug_info }
    }

    fn loader<'a>(&self, options: &'a Options) -> Loader<'a> {
        Loader {
            options,
            variant: Some(self.variant()),
            joins_sections: self.joins_sections(),
            wants_symbols: self.wants_symbols,
            threads: self.threads,
        }
    }

    /// Enters each unit's sections in one table. An object's file lists the sections before it, so it is written here.
    fn join_sections(&self, units: &mut [Unit<'s>]) -> SectionTable<'s> {
        let mut table = SectionTable::new(self.origin);
        if !self.joins_sections() {
            return table;
        }
        let needs_bytes = match self.goal {
            Goal::Objects | Goal::Library { .. } => true,
            Goal::OneObject(_) => self.wants_objects || units.len() == 1,
            Goal::Program => self.wants_objects,
        };
        for unit in units {
            let Some(object) = &unit.object else { continue };
            unit.diagnostics.extend(table.add(object, unit.provenance));
            if needs_bytes && unit.bytes.is_none() && !unit.diagnostics.has_errors() {
                unit.bytes = Some(write_object(object, &table).into());
            }
        }
        table
    }

    fn variant(&self) -> Variant {
        Variant { cpu: self.options.mode.cpu, swaps_ix_iy: self.options.marks_swap }
    }

    fn joins_sections(&self) -> bool {
        self.shares_sections || matches!(self.goal, Goal::Program | Goal::OneObject(_))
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
            variant: self.variant(),
            filler: self.options.filler,
            memory_map: self.memory_map,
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
                let merged = merge(&objects, &table, name.clone(), job, diagnostics)?;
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
        debug_info.map(|debug_info| DebugInfo { is_final: false, areas: Vec::new(), ..debug_info })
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
    fn for_every_cpu(self, diagnostics: &mut Diagnostics<'s>) -> Made {
        let relay = Relay::default();
        let mut members = Vec::new();
        let mut units = Vec::new();
        let mut failed = vec![false; self.inputs.len()];
        // Under `-IXIY-soft` the members that are not marked are swapped too.
        let is_soft = self.options.mode.swaps_ix_iy && !self.options.marks_swap;
        for (cpu, is_swapped) in Cpu::ROUNDS.into_iter().flat_map(|cpu| [(cpu, false), (cpu, true)]) {
            let mode = Mode { cpu, swaps_ix_iy: is_swapped || is_soft, ..self.options.mode };
            let options = Options { mode, marks_swap: is_swapped, ..self.options.clone() };
            let loader = Loader { variant: None, joins_sections: false, ..self.loader(&options) };
            let loaded = loader.load(&self.inputs, &relay, diagnostics);
            let Some(loaded) = diagnostics.report(loaded) else { return Made::default() };
            units = loaded;
            let is_for_round = |bytes: &[u8]| {
                RawObject::new(bytes).is_ok_and(|raw| raw.cpu == cpu.number() && raw.swaps_ix_iy == is_swapped)
            };
            for (unit, failed) in units.iter_mut().zip(&mut failed) {
                *failed |= unit.hand_over_messages(diagnostics);
                members.extend(
                    unit.bytes.clone().filter(|bytes| unit.provenance == Provenance::Source || is_for_round(bytes)),
                );
            }
        }
        let mut made = Made { sources: source_files(units, &failed), ..Made::default() };
        if !diagnostics.has_errors() {
            let members = Vec::from_iter(members.iter().map(|member| &**member));
            made.artifact = diagnostics.report(write_library(&members)).map(Artifact::Library);
        }
        made
    }
}

fn source_files(units: Vec<Unit>, failed: &[bool]) -> Vec<(usize, Option<SourceFiles>)> {
    let assembled = units.into_iter().enumerate().filter(|(_, unit)| unit.provenance == Provenance::Source);
    assembled.map(|(index, unit)| (index, (!failed[index]).then(|| unit.into_files()))).collect()
}
