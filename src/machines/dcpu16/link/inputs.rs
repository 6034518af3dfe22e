//! The inputs of the command line, and the readings that make modules of them.

use super::link_set::LinkSet;
use crate::machines::dcpu16::Dcpu16;
use crate::machines::dcpu16::asm::{self, Grain, Options, Prescan};
use crate::source::{Diagnostics, FileId};
use crate::target::Job;

/// The loader, the ordinary modules and those of the overlays, which is their link order. If any cannot be read there
/// are none, and each such has an error.
pub fn read(settings: &Dcpu16, job: &Job, diagnostics: &mut Diagnostics) -> Option<Vec<FileId>> {
    let sources = diagnostics.sources();
    let overlaid = settings.overlays.iter().flat_map(|settings| settings.overlays.iter().flatten());
    let modules = job.inputs.iter().chain(overlaid).map(|path| sources.read_input(path));
    let mut files = Vec::new();
    for file in settings.loader.read(sources).into_iter().chain(modules) {
        files.push(diagnostics.report(file));
    }
    files.into_iter().collect()
}

pub fn assembler_options<'s>(grain: Grain, settings: &Dcpu16, job: &'s Job) -> Options<'s> {
    Options {
        dialect: settings.dialect,
        grain,
        has_short_literals: settings.has_short_literals,
        is_relaxed: settings.is_relaxed,
        // With areas, only the origins tell which words lie in RAM. The rest are put end to end afterwards.
        is_raw: !job.format.follows_origins() && job.memory_map.areas.is_empty(),
        keeps_entries: settings.report.is_some(),
        defines: &job.defines,
    }
}

/// A module is read a second time if the first reading changes what some of its names mean.
pub fn assemble<'s>(
    files: &[FileId],
    grain: Grain,
    settings: &Dcpu16,
    job: &'s Job,
    diagnostics: &mut Diagnostics<'s>,
) -> LinkSet<'s> {
    let options = assembler_options(grain, settings, job);
    let assemble = |file, prescan| asm::assemble(file, options, prescan, job, diagnostics.fork());
    let mut readings: Vec<_> = files.iter().map(|&file| assemble(file, Prescan::default())).collect();

    let first_readings: Vec<_> = readings.iter().map(|reading| (&reading.module, &reading.outline)).collect();
    for (index, prescan) in Prescan::of(&first_readings, settings.dialect).into_iter().enumerate() {
        if !prescan.is_empty() {
            readings[index] = assemble(files[index], prescan);
        }
    }

    let mut modules = Vec::new();
    for reading in readings {
        diagnostics.append(reading.diagnostics);
        modules.push((reading.module, reading.outline));
    }
    LinkSet::new(modules, settings.has_short_literals, diagnostics.sources())
}
