//! From the record of a classic source to its program and its files. Nothing is linked, but much is still to judge.

mod areas;
mod debug_info;
mod overlap;
mod saved;
mod segments;

use self::areas::Banking;
use super::whole_file::whole_file;
use crate::machines::z80::asm::classic::{self, Assembled, Settings, Style, two_readings};
use crate::machines::z80::format::snapshot;
use crate::machines::z80::{RAW, SNA, STREAM, TAP, ZX48};
use crate::object::{Address, Unit};
use crate::program::{Artifact, Linked, MainFile, Output, Program, ProgramSymbol};
use crate::source::{Diagnostics, Result};
use crate::target::{Format, Job, Machine, Urge, Vocabulary};

pub struct Classic(pub Settings);

impl Machine for Classic {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        let Some(files) = job.read_inputs(diagnostics) else { return Linked::default() };
        let mut assembled = classic::assemble(&files, self.0, job, diagnostics);
        let mut debug_info = job.wanted.debug_info.then(|| debug_info::gather(&mut assembled));
        if diagnostics.has_unnamed_errors() {
            return Linked { debug_info, ..Linked::default() };
        }
        let mut reserved = Vec::new();
        if let Some(debug_info) = debug_info.as_mut().filter(|_| job.memory_map.is_checked()) {
            debug_info.areas = areas::check(&assembled, &job.memory_map, diagnostics);
            reserved = areas::leave_out_ram(&mut assembled.memory.record, &job.memory_map.areas);
        }
        let format = main_format(&assembled, job, diagnostics);
        overlap::check(&assembled.memory.record, format, banking(job).unwrap_or_default(), diagnostics);
        let saved = saved::admit(std::mem::take(&mut assembled.saved), job, diagnostics);
        let main_file = match format {
            Some(format) => self.main_file(&assembled, format, job, diagnostics),
            None => Ok(MainFile::Absent),
        };
        let main_file = diagnostics.report(main_file).unwrap_or(MainFile::Absent);
        let symbols = |path| Output::new(path, debug_info::symbol_file(&assembled.symbols, diagnostics.sources()));
        Linked {
            artifact: Some(Artifact::Program(Program { reserved, ..program(&assembled, job) })),
            main_file,
            saved,
            reports: Vec::from_iter(job.symbol_file.as_ref().map(symbols)),
            debug_info,
        }
    }

    fn symbol_file(&self, _symbols: &[ProgramSymbol]) -> Option<Vec<u8>> {
        None
    }

    fn vocabulary(&self) -> Vocabulary {
        classic::vocabulary(self.0.cpu)
    }
}

impl Classic {
    fn main_file(
        &self,
        assembled: &Assembled,
        format: &Format,
        job: &Job,
        diagnostics: &mut Diagnostics,
    ) -> Result<MainFile> {
        let record = &assembled.memory.record;
        let image = || record.image(self.0.filler);
        Ok(MainFile::Linked(match assembled.memory.last_device() {
            _ if format.follows_origins() => return Ok(MainFile::Encoded),
            _ if *format == STREAM => Vec::from_iter(record.runs.iter().map(|run| record.bytes_of(run))).concat(),
            _ if *format == RAW => image().bytes,
            Some(device) if *format == SNA => {
                let image = image();
                snapshot::check_fit(&image)?;
                let entry = assembled.entry.unwrap_or(image.start as u16);
                classic::snapshot(device, record, entry, record.span_at(0), diagnostics)?
            }
            _ => whole_file(format, image(), assembled.entry, &job.output, diagnostics)?,
        }))
    }
}

/// Nothing if there is no main output.
fn main_format(assembled: &Assembled, job: &Job, diagnostics: &mut Diagnostics) -> Option<&'static Format> {
    if job.output_urge == Urge::Unwanted || (job.output_urge == Urge::Default && assembled.has_saved_code) {
        return None;
    }
    let partings = &assembled.memory.record.partings;
    if job.is_format_chosen
        || assembled.memory.last_device().is_some()
        || partings.is_empty()
        || assembled.style == Style::Pasmo
    {
        return Some(job.format);
    }
    // A block that is copied to its place needs a label for where it lies in the file.
    let is_used =
        |&label: &classic::SymbolId| assembled.style == Style::Sjasmplus && assembled.symbols.all[label].is_used;
    if let Some(parting) = partings.iter().find(|parting| !parting.labels.iter().any(is_used)) {
        let message = "pasmo puts the next bytes at this address in the file, and sjasmplus straight after the last";
        let help =
            "give `--format raw` for an image of memory, or `--format stream` for the bytes in the order of the source";
        diagnostics.push(two_readings(parting.origin, message, help));
    }
    Some(&STREAM)
}

/// Present if the main output gives each byte an address.
fn banking(job: &Job) -> Option<Banking> {
    (job.format.follows_origins() && job.output_urge != Urge::Unwanted).then(|| Banking::of(&job.memory_map.areas))
}

fn program(assembled: &Assembled, job: &Job) -> Program {
    let Assembled { cpu, memory, entry, saved_entry, .. } = assembled;
    let is_for_spectrum =
        memory.last_device().map_or([TAP, SNA].contains(job.format), |device| device.model().has_basic());
    Program {
        entry: entry.or(*saved_entry).map(|entry| Address(entry.into())),
        rom: job.memory_map.areas.rom().collect(),
        filler: job.memory_map.filler,
        system: is_for_spectrum.then_some(ZX48),
        ..Program::new(cpu.name(), Unit::Byte, segments::of(&memory.record, banking(job)))
    }
}
