//! The program that is to run, from a build or from a finished image.

use std::path::{Path, PathBuf};

use tiny_sort::stable::sort_by_key;

use super::rom;
use super::source_map::SourceMap;
use crate::object::Address;
use crate::output::{RecordFormat, segments_of_image};
use crate::program::{Artifact, Linked, Output, Program, ProgramSymbol};
use crate::project::{Project, Request, RunSettings};
use crate::source::{Diagnostic, Diagnostics, Place, Result, Sources, choose, near_name_hint, quoted};
use crate::target::decoder::{Decoder, Setup, SymbolKind};
use crate::target::system::{Boot, System};
use crate::target::{Encoding, Format, IMAGE, Target, parse_flag_number};

/// All that has been settled before anything is read or built.
pub struct Plan {
    pub request: Request,
    pub settings: RunSettings,
    pub target: &'static Target,
    /// `--watch` is given.
    pub is_watched: bool,
    system: Option<&'static str>,
    /// Those that the user has chosen.
    setup: Setup,
    /// That of the key `entry`, if the file gives it.
    entry_place: Place,
}

impl Plan {
    /// An error with no place is a bad command line.
    pub fn new(project: Project, sources: &Sources) -> Result<Self> {
        let mut settings = project.run.clone();
        let refuse = |message| Err(Diagnostic::error(Place::Nowhere, message));
        if settings.image.is_some() && !project.settings.sources.is_empty() {
            return refuse("--image takes the place of sources; give only one of the two");
        }
        if settings.image.is_none() && settings.names.is_some() {
            return refuse("--names goes with --image; a build knows its own names");
        }
        let target = project.target();
        let cpu = project.settings.cpu.clone();
        let origin = project.settings.origin;
        let has_format = project.settings.format.is_some();
        let is_watched = project.settings.watch;
        let blame_system = project.blame("system");
        let entry_place = project.place_of("entry");
        let mut request = project.into_request(sources)?.with_environment(sources.host());
        // The request has refused whatever is wrong with these two.
        let target = target.expect("the target is known");
        let cpu = target.choose_cpu(cpu.as_deref()).expect("the CPU is known");
        if !request.job.format.is_program() && settings.image.is_none() {
            let message = format!("the format `{}` is no program, and cannot run", request.job.format.name);
            return Err(Diagnostic::error(Place::Nowhere, message));
        }
        request.job.wanted.debug_info = true;
        let systems = settings.machines.of(target).systems().iter().map(|&name| (name, name));
        let system = settings.system.as_deref().map(|name| choose("system", name, systems));
        let setup = Setup { cpu, origin, format: has_format.then_some(request.job.format.name) };
        Ok(Self {
            system: system.transpose().map_err(blame_system)?,
            request,
            settings,
            target,
            is_watched,
            setup,
            entry_place,
        })
    }

    /// Builds or reads the program. Gives the outputs of the build that the user has named too.
    pub fn load<'s>(&'s self, sources: &'s Sources) -> (Option<(Subject, Vec<Output>)>, Diagnostics<'s>) {
        if self.settings.image.is_some() {
            let mut diagnostics = Diagnostics::with_levels(sources, &self.request.levels);
            diagnostics.extend(self.request.remarks.iter().cloned());
            let subject = diagnostics.report(self.read_image(&self.request.job.inputs[0], sources));
            return (subject.map(|subject| (subject, Vec::new())), diagnostics);
        }
        let (linked, diagnostics) = self.request.link(sources);
        let Linked { artifact: Some(Artifact::Program(program)), debug_info: Some(debug_info), .. } = &linked else {
            return (None, diagnostics);
        };
        let subject = self.subject(program.clone(), SourceMap::of_build(debug_info.clone(), &*self.request.machine));
        let mut outcome = self.request.render(linked, diagnostics);
        let subject = outcome.diagnostics.report(subject).filter(|_| !outcome.diagnostics.has_errors());
        let Some(subject) = subject else { return (None, outcome.diagnostics) };
        let subject = Subject { area_summary: outcome.area_summary, ..subject };
        (Some((subject, outcome.outputs)), outcome.diagnostics)
    }

    fn subject(&self, program: Program, map: SourceMap) -> Result<Subject> {
        let entry = self.settings.entry.as_deref().map(|place| self.entry(place, &map)).transpose()?;
        Ok(Subject {
            entry: entry.or(program.entry),
            program,
            area_summary: None,
            map,
            settings: self.settings.clone(),
            target: self.target,
            system: self.system,
        })
    }

    fn entry(&self, place: &str, map: &SourceMap) -> Result<Address> {
        let value = map.value_of(place.as_bytes()).or_else(|| parse_flag_number::<u32>(place).ok().map(i64::from));
        value.map(Address).ok_or_else(|| {
            let message = format!("the entry {} is no label of the program, and no address", quoted(place));
            let hint = near_name_hint(place.as_bytes(), map.names());
            Diagnostic::error(self.entry_place.clone(), message).maybe_help(hint)
        })
    }

    /// For the text of instructions, and the form of a symbol file.
    pub fn decoder(&self) -> Box<dyn Decoder> {
        let setup = Setup { origin: None, format: Some("raw"), ..self.setup };
        (self.target.load)(&[], setup).expect("no bytes are a raw image").decoder
    }

    fn read_image(&self, path: &Path, sources: &Sources) -> Result<Subject> {
        let file = sources.read_input(path)?;
        let decoder = self.decoder();
        let unit = decoder.style().unit;
        let cpu = self.setup.cpu.or(self.target.cpus.first().copied()).unwrap_or(self.target.name);
        let format = self.format_of_image(path, sources.text(file));
        let memory_map = &self.request.job.memory_map;
        let rom = Vec::from_iter(memory_map.areas.rom());
        let refuse = |why| Diagnostic::error(path, format!("cannot run the file as `{}`: {why}", format.name));
        let mut program = match format.encoding {
            Encoding::Records(records) => records
                .decode(sources.source_text(file)?, cpu, unit)
                .map_err(|fault| Diagnostic::on_line(path, fault, sources))?,
            _ if *format == IMAGE => {
                Program::new(cpu, unit, segments_of_image(sources.bytes(file), &rom, unit).map_err(refuse)?)
            }
            _ => {
                let mut machines = self.settings.machines.clone();
                let decoded = machines.of(self.target).decode(sources.bytes(file), format, cpu, self.setup.origin);
                decoded.map_err(refuse)?
            }
        };
        program.rom = rom;
        program.filler = memory_map.filler;
        // Without an entry, an image starts at its lowest address.
        sort_by_key(&mut program.segments, |segment| segment.address);
        let mut symbols = Vec::from_iter(program.symbols.iter().map(|symbol| (symbol.clone(), true)));
        if let Some(names) = &self.settings.names {
            let read = decoder.read_symbols(sources.text(sources.read_input(names)?));
            for symbol in read.map_err(|fault| Diagnostic::on_line(names, fault, sources))? {
                let is_label = symbol.kind != SymbolKind::Constant;
                symbols.push((ProgramSymbol { name: symbol.name.into_bytes(), value: symbol.address }, is_label));
            }
        }
        self.subject(program, SourceMap::of_symbols(symbols, unit))
    }

    /// That of `-f`, or else of the file's ending, or else raw.
    fn format_of_image(&self, path: &Path, text: &[u8]) -> &'static Format {
        let named = |name| self.target.all_formats().find(|format| format.name == name);
        let by_ending = || self.target.format_of(path);
        let records = || named(RecordFormat::of(path, text)?.name());
        let format = self.setup.format.and_then(named).or_else(by_ending).or_else(records);
        // With no ROM area, an image is one stretch of memory.
        let has_rom = self.request.job.memory_map.areas.rom().next().is_some();
        let format = format.filter(|&format| has_rom || *format != IMAGE).or_else(|| named("raw"));
        format.expect("every target has raw images")
    }
}

/// A program, and all that is known of it.
pub struct Subject {
    pub program: Program,
    pub map: SourceMap,
    /// How full the memory areas are, in one line.
    pub area_summary: Option<String>,
    pub settings: RunSettings,
    target: &'static Target,
    system: Option<&'static str>,
    entry: Option<Address>,
}

impl Subject {
    /// A system with the program loaded.
    pub fn boot(
        &self,
        arguments: &[Vec<u8>],
        has_frames: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Box<dyn System>> {
        let boot = Boot { program: &self.program, system: self.system, entry: self.entry, arguments, has_frames };
        let mut system = self.settings.machines.clone().of(self.target).boot(&boot, diagnostics)?;
        let mut loaded = Vec::new();
        for segment in self.program.segments.iter().filter(|_| self.map.has_source()) {
            let offsets = 0..self.program.unit.count(segment.bytes.len()) as u64;
            loaded.extend(offsets.map_while(|offset| system.cell_of(segment.address + offset)));
        }
        rom::install(&self.program.rom, self.program.filler, &mut *system);
        self.map.mark(&mut *system, loaded, !self.program.disks.is_empty());
        Ok(system)
    }

    /// The files that the machine's own flags have a run write.
    pub fn written_files(&self) -> Vec<PathBuf> {
        self.settings.machines.clone().of(self.target).written_files().into_iter().map(Path::to_owned).collect()
    }
}
