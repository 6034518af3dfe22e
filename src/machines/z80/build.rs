//! The Z80 family under `polyasm build`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::asm::Options;
use super::batch::{Batch, Goal, Input, Made};
use super::float::FloatFormat;
use super::format::Library;
use super::isa::{Cpu, Mode};
use super::link::{LinkOptions, Placing};
use super::{LIBRARY, OBJECT, TARGET, m4};
use crate::program::{Linked, Output, ProgramSymbol};
use crate::source::{Diagnostic, Diagnostics, Result};
use crate::target::{Choices, Configure, Job, Keys, Machine, Target, Vocabulary, parse_flag_number};

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "z80")]
pub struct Flags {
    /// Search DIR for libraries
    #[arg(short = 'L', long, value_name = "DIR")]
    library_dir: Vec<PathBuf>,
    /// Search a library for undefined names
    #[arg(short, long, value_name = "LIB")]
    library: Vec<PathBuf>,
    /// The byte for DEFS, ALIGN and the gaps between sections [default: 0]
    #[arg(long, value_name = "N", value_parser = parse_flag_number::<u8>)]
    filler: Option<u8>,
    /// The format of FLOAT [default: genmath]
    #[arg(long, value_name = "FORMAT", value_parser = parse_float_format)]
    float: Option<FloatFormat>,
    /// Exchange IX and IY
    #[arg(long)]
    swap_ixiy: bool,
    /// Exchange IX and IY, but link with code that does not
    #[arg(long)]
    swap_ixiy_soft: bool,
    /// Refuse synthetic instructions
    #[arg(long)]
    no_synth: bool,
    /// Turn jr into jp
    #[arg(long)]
    opt_speed: bool,
    /// Fold names to upper case
    #[arg(long)]
    ucase: bool,
    /// Read a backslash in quotes as itself
    #[arg(long)]
    raw_strings: bool,
    /// Add a label for each source line, for debuggers
    #[arg(long)]
    debug: bool,
    /// Write a file for each section
    #[arg(long)]
    split_bin: bool,
    /// Put a header first that relocates the program to wherever it is loaded
    #[arg(long)]
    relocatable: bool,
    /// Add TEXT to the arguments of m4, which expands FILE.m4
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    m4: Vec<String>,
}

fn parse_float_format(name: &str) -> Result<FloatFormat, String> {
    FloatFormat::named(name.as_bytes())
}

struct Z80 {
    options: Options,
    link: LinkOptions,
    libraries: Vec<PathBuf>,
    origin: Option<u32>,
    m4_arguments: Vec<OsString>,
}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.search_path("library-dir", &mut self.library_dir);
        keys.searched_names("library", &mut self.library);
        keys.value("filler", &mut self.filler, parse_flag_number);
        keys.value("float", &mut self.float, parse_float_format);
        keys.switch("swap-ixiy", &mut self.swap_ixiy);
        keys.switch("swap-ixiy-soft", &mut self.swap_ixiy_soft);
        keys.switch("no-synth", &mut self.no_synth);
        keys.switch("opt-speed", &mut self.opt_speed);
        keys.switch("ucase", &mut self.ucase);
        keys.switch("raw-strings", &mut self.raw_strings);
        keys.switch("debug", &mut self.debug);
        keys.switch("split-bin", &mut self.split_bin);
        keys.switch("relocatable", &mut self.relocatable);
        keys.list("m4", &mut self.m4, |text| Ok(text.to_owned()));
    }

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, String> {
        let cpu = Cpu::named(choices.cpu.unwrap_or(TARGET.cpus[0])).expect("the CPU is one of the target's");
        if self.swap_ixiy && self.swap_ixiy_soft {
            return Err("--swap-ixiy cannot go with --swap-ixiy-soft".into());
        }
        if self.relocatable && self.split_bin {
            return Err("--relocatable cannot go with --split-bin".into());
        }
        if choices.origin.is_some_and(|origin| i32::try_from(origin).is_err()) {
            return Err("--origin must be below 0x80000000".into());
        }
        let swaps_ix_iy = self.swap_ixiy || self.swap_ixiy_soft;
        let options = Options {
            mode: Mode { cpu, swaps_ix_iy, has_synthetics: !self.no_synth, prefers_speed: self.opt_speed },
            marks_swap: self.swap_ixiy,
            filler: self.filler.unwrap_or(0),
            float_format: self.float.unwrap_or(FloatFormat::DEFAULT),
            folds_case: self.ucase,
            has_raw_strings: self.raw_strings,
            labels_lines: self.debug,
            ..Options::new(cpu)
        };
        let placing = match (self.relocatable, self.split_bin) {
            (true, _) => Placing::Relocatable,
            (_, true) => Placing::Split,
            _ => Placing::ByOrigins,
        };
        let link = LinkOptions { placing, library_path: self.library_dir.clone(), ..LinkOptions::default() };
        let m4_arguments = m4::split_arguments(self.m4.join(" ").as_bytes())?;
        Ok(Box::new(Z80 { options, link, libraries: self.library.clone(), origin: choices.origin, m4_arguments }))
    }
}

impl Machine for Z80 {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        let sources = diagnostics.sources();
        let (libraries, files): (Vec<_>, Vec<_>) = job.inputs.iter().partition(|path| has_ending(path, LIBRARY.ending));
        if [OBJECT, LIBRARY].contains(job.format) {
            for path in &libraries {
                let message = format!("the members of a library do not go into `--format {}`", job.format.name);
                diagnostics.push(Diagnostic::error(path.as_path(), message).help("name their sources or objects"));
            }
        }
        let named = self.libraries.iter().map(|name| Library::find(name, &self.link.library_path, sources));
        let libraries = libraries.into_iter().map(|path| Library::read(path, sources)).chain(named);
        let libraries = libraries.filter_map(|library| diagnostics.report(library)).collect();
        let mut inputs = Vec::new();
        for path in files {
            let input = self.input(path, diagnostics);
            inputs.extend(diagnostics.report(input));
        }
        if inputs.is_empty() && !diagnostics.has_errors() {
            diagnostics.push(
                Diagnostic::error(job.inputs[0].as_path(), "a library alone makes nothing")
                    .help("name a source or an object too"),
            );
        }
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
            ..self.options.clone()
        };
        let batch = Batch {
            inputs,
            libraries,
            goal,
            options: &options,
            link: &LinkOptions { wants_map: job.symbol_file.is_some(), ..self.link.clone() },
            origin: self.origin,
            shares_sections: false,
            wants_objects: false,
            wants_symbols: false,
            threads: job.threads,
            wanted: job.wanted,
        };
        let Made { artifact, reports, debug_info, .. } = batch.run(diagnostics);
        let map = job.symbol_file.as_ref().zip(reports.map).map(|(path, bytes)| Output::new(path, bytes));
        Linked { artifact, reports: Vec::from_iter(map), debug_info }
    }

    /// `--sym` writes z88dk's map, which tells each symbol's module, section and line. Only the linker knows those.
    fn symbol_file(&self, _symbols: &[ProgramSymbol]) -> Option<Vec<u8>> {
        None
    }

    fn vocabulary(&self) -> Vocabulary {
        super::vocabulary::vocabulary(self.options.mode.cpu)
    }
}

impl Z80 {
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
