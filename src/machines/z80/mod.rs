//! The Z80 family, as z88dk's z80asm knows it, and as sjasmplus and pasmo do.
//!
//! The classic dialect of those two makes a program at once. In z88dk's, each source becomes an object, which keeps the
//! text of every expression that only the linker can work out. A source and an object file give the same `Object`, so
//! the linker cannot tell them apart. It pulls members out of libraries, joins the sections of one name, and gives a
//! binary for each section that has an origin.
//!
//! Each part uses only those before it: `isa`, `object`, `format`, `asm`, `link`, `system`.

mod advice;
mod asm;
mod checks;
mod flags;
mod format;
mod isa;
mod link;
mod object;
mod system;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use self::asm::FloatFormat;
use self::asm::classic;
pub use self::asm::z88dk::{ListingStyle, Options, is_name, m4};
pub use self::flags::Flags;
pub use self::format::{Binary, Library, paths};
pub use self::isa::Cpu;
pub use self::link::{Batch, Goal, Input, LinkOptions, Made, Placing, Reports, SourceFiles};
pub use self::system::RunFlags;
use crate::analysis::Advice;
use crate::host::{NOWHERE, is_descriptor};
use crate::object::Unit;
use crate::program::{Artifact, Linked, MainFile, Output, ProgramSymbol};
use crate::source::{Diagnostic, Diagnostics, Result};
use crate::target::{AddressSpace, Dialect, Encoding, Format, Job, Machine, Target, Urge, Vocabulary, template};

const RAW: Format = Format::new("raw", "bin", Encoding::Banks(format::binaries));
const STREAM: Format = Format::new("stream", "bin", Encoding::ByLinker).unreadable();
const COM: Format = Format::new("com", "com", Encoding::ByLinker);
const TAP: Format = Format::new("tap", "tap", Encoding::ByLinker).unreadable();
const SNA: Format = Format::new("sna", "sna", Encoding::ByLinker).unreadable();
const OBJECT: Format = Format::new("obj", "o", Encoding::Object).unreadable();
const LIBRARY: Format = Format::new("lib", "lib", Encoding::Library).unreadable();

const CLASSIC: &str = "classic";
/// The system of a program that is written for the ZX Spectrum.
const ZX48: &str = "zx48";

pub const TARGET: Target = Target {
    name: "z80",
    description: "The Z80 and its relatives; replaces z88dk's z80asm",
    cpus: Cpu::NAMES,
    dialects: &[Dialect::named("z88dk"), Dialect { defines_text: true, ..Dialect::named(CLASSIC) }],
    formats: &[RAW, STREAM, COM, TAP, SNA, OBJECT, LIBRARY],
    // An origin names its bank in the bits above those that the CPU has.
    address_space: Some(AddressSpace { unit: Unit::Byte, size: 1 << 31 }),
    source_endings: &["z80"],
    checks: checks::ALL,
    advice: &[Advice::STACK_BALANCE, Advice::UNREACHABLE, Advice::UNUSED_LABEL, advice::COULD_BE_SHORT],
    load: format::load,
    describe: Some(format::describe),
    template: template!("main.z80"),
};

/// The settings that the flags have chosen, for z88dk's dialect.
struct Z80 {
    options: Options,
    link: LinkOptions,
    libraries: Vec<PathBuf>,
    origin: Option<u32>,
    m4_arguments: Vec<OsString>,
}

impl Machine for Z80 {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        let libraries = self.libraries(job, diagnostics);
        let inputs = self.inputs(job, diagnostics);
        let goal = match job.format {
            format if *format == OBJECT => {
                Goal::OneObject(job.output.file_stem().unwrap_or_default().as_encoded_bytes().into())
            }
            format if *format == LIBRARY => Goal::Library { for_every_cpu: false },
            _ => Goal::Program,
        };
        let options = Options {
            defines: job.defines.clone(),
            include_path: job.include_path.clone(),
            wants_debug_info: job.wanted.debug_info,
            wants_transcript: job.wanted.transcript,
            ..self.options.clone()
        };
        let is_written =
            job.output_urge != Urge::Unwanted && !is_descriptor(&job.output) && job.output != Path::new(NOWHERE);
        let link = LinkOptions {
            wants_map: job.symbol_file.is_some(),
            warns_of_empty_output: *job.format == RAW && is_written,
            ..self.link.clone()
        };
        let batch = Batch {
            inputs,
            libraries,
            goal,
            options: &options,
            link: &link,
            memory_map: &job.memory_map,
            origin: self.origin,
            shares_sections: false,
            wants_objects: false,
            wants_symbols: false,
            threads: job.threads,
            wanted: job.wanted,
        };
        let Made { mut artifact, reports, debug_info, .. } = batch.run(diagnostics);
        let map = job.symbol_file.as_ref().zip(reports.map).map(|(path, bytes)| Output::new(path, bytes));
        let main_file = self.main_file(artifact.as_mut(), job, diagnostics);
        let linked = Linked { artifact, main_file, saved: Vec::new(), reports: Vec::from_iter(map), debug_info };
        if diagnostics.has_errors() && !linked.has_reached_areas() && self.looks_classic(job, diagnostics) {
            // Only one message gets it.
            let mut hint =
                Some("this looks like a source for sjasmplus or pasmo, so try `--dialect classic`".to_owned());
            diagnostics.add_help(|_| hint.take());
        }
        linked
    }

    /// `--sym` writes z88dk's map, which tells each symbol's module, section and line. Only the linker knows those.
    fn symbol_file(&self, _symbols: &[ProgramSymbol]) -> Option<Vec<u8>> {
        None
    }

    fn vocabulary(&self) -> Vocabulary {
        asm::z88dk::vocabulary(self.options.mode.cpu, self.options.has_raw_strings)
    }
}

impl Z80 {
    /// After an error: whether the sources have a mark of the other dialect, or else assemble in it.
    fn looks_classic<'s>(&self, job: &'s Job, diagnostics: &Diagnostics<'s>) -> bool {
        let sources = diagnostics.sources();
        let files = sources.paths_read().into_iter().map(|(_, file)| file);
        if classic::has_marks(files.filter(|&file| sources.is_source(file)), sources) {
            return true;
        }
        let mut trial = diagnostics.fork();
        let files = job.read_inputs(&mut trial).filter(|files| files.iter().all(|&file| sources.is_source(file)));
        let Some(files) = files.filter(|_| diagnostics.has_unnamed_errors() && !diagnostics.has_fatal_error()) else {
            return false;
        };
        let settings = classic::Settings { cpu: self.options.mode.cpu, origin: 0, filler: 0 };
        classic::assemble(&files, settings, job, &mut trial);
        !trial.has_errors()
    }

    fn main_file(&self, artifact: Option<&mut Artifact>, job: &Job, diagnostics: &mut Diagnostics) -> MainFile {
        let (Some(Artifact::Program(program)), Encoding::ByLinker) = (artifact, &job.format.encoding) else {
            return MainFile::Encoded;
        };
        program.system = [TAP, SNA].contains(job.format).then_some(ZX48);
        if job.output_urge == Urge::Unwanted {
            return MainFile::Absent;
        }
        let image = format::Image::of(program, self.options.filler).map_err(|error| error.or_in(&job.output));
        let bytes = image.and_then(|image| link::whole_file(job.format, image, None, &job.output, diagnostics));
        diagnostics.report(bytes).map_or(MainFile::Absent, MainFile::Linked)
    }

    /// Those among the inputs, and then those that `-l` names.
    fn libraries<'s>(&self, job: &Job, diagnostics: &mut Diagnostics<'s>) -> Vec<Library<'s>> {
        let sources = diagnostics.sources();
        let paths = job.inputs.iter().filter(|path| has_ending(path, LIBRARY.ending));
        if [OBJECT, LIBRARY].contains(job.format) {
            for path in paths.clone() {
                let message = format!("the members of a library do not go into `--format {}`", job.format.name);
                diagnostics.push(Diagnostic::error(path.as_path(), message).help("name their sources or objects"));
            }
        }
        let named = self.libraries.iter().map(|name| Library::find(name, &self.link.library_path, sources));
        let libraries = paths.map(|path| Library::read(path, sources)).chain(named);
        libraries.filter_map(|library| diagnostics.report(library)).collect()
    }

    /// The sources and the objects.
    fn inputs<'a>(&self, job: &'a Job, diagnostics: &mut Diagnostics) -> Vec<Input<'a>> {
        let mut inputs = Vec::new();
        for path in job.inputs.iter().filter(|path| !has_ending(path, LIBRARY.ending)) {
            let input = self.input(path, diagnostics);
            inputs.extend(diagnostics.report(input));
        }
        if inputs.is_empty() && !diagnostics.has_errors() {
            let error = Diagnostic::error(job.inputs[0].as_path(), "a library alone makes nothing");
            diagnostics.push(error.help("name a source or an object too"));
        }
        inputs
    }

    fn input<'a>(&self, path: &'a Path, diagnostics: &mut Diagnostics) -> Result<Input<'a>> {
        if !m4::is_input(path) {
            return Ok(if has_ending(path, OBJECT.ending) { Input::Object(path) } else { Input::Source(path) });
        }
        let sources = diagnostics.sources();
        sources.read_input(path)?;
        let text = m4::expand(path, &self.m4_arguments, diagnostics)?;
        Ok(Input::Text(sources.add_generated(path.with_extension(""), text)))
    }
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found == ending)
}
