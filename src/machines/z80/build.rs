//! The Z80 family under `polyasm build`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::asm::Options;
use super::batch::{Batch, Goal, Input, Made, Reached};
use super::float::FloatFormat;
use super::format::Library;
use super::isa::{Cpu, Mode};
use super::link::{Binary, LinkOptions, Placing};
use super::object::describe;
use super::paths::section_binary;
use super::{LIBRARY, OBJECT, RAW, TARGET, m4};
use crate::machine::{Choices, Configure, Job, Machine, Product, Target, Vocabulary, parse_flag_number};
use crate::output::{NOWHERE, Output, is_descriptor};
use crate::source::{Diagnostic, Diagnostics, Result, Sources};

#[derive(Clone, Debug, clap::Args)]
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
    #[arg(long, value_name = "FORMAT", value_parser = |name: &str| FloatFormat::named(name.as_bytes()))]
    float: Option<FloatFormat>,
    /// Exchange IX and IY
    #[arg(long)]
    swap_ixiy: bool,
    /// Exchange IX and IY, but link with code that does not
    #[arg(long, conflicts_with = "swap_ixiy")]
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
    #[arg(long, conflicts_with = "split_bin")]
    relocatable: bool,
    /// Add TEXT to the arguments of m4, which expands FILE.m4
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    m4: Vec<String>,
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

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, String> {
        let cpu = Cpu::named(choices.cpu).expect("the CPU is one of the target's");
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
    fn build<'s>(&'s self, job: &'s Job, sources: &'s Sources, diagnostics: &mut Diagnostics<'s>) -> Product {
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
            let input = self.input(path, job, diagnostics);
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
            is_traced: job.is_traced,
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
            progress: &job.progress,
        };
        let Made { goal, trace, .. } = batch.run(diagnostics);
        Product { trace, ..diagnostics.report(product(goal, job)).unwrap_or_default() }
    }

    fn vocabulary(&self) -> Vocabulary {
        super::vocabulary::vocabulary(self.options.mode.cpu)
    }
}

impl Z80 {
    fn input<'a>(&self, path: &'a Path, job: &Job, diagnostics: &mut Diagnostics) -> Result<Input<'a>> {
        if !m4::is_input(path) {
            return Ok(if has_ending(path, OBJECT.ending) { Input::Object(path) } else { Input::Source(path) });
        } else if !job.runs_programs {
            return Err(Diagnostic::error(path, "this file needs m4, which is not run here"));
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

fn product(goal: Reached, job: &Job) -> Result<Product> {
    Ok(match goal {
        Reached::Nothing => Product::default(),
        Reached::Object { bytes, map, .. } => Product { image: Some(bytes), symbol_file: map, ..Product::default() },
        Reached::Library(bytes) => Product { image: Some(bytes), ..Product::default() },
        Reached::Program(linked) => {
            let mut binaries = linked.binaries.into_iter().filter(|_| *job.format == RAW);
            let image = binaries.next().map(|main| main.bytes);
            let others = binaries.filter(|binary| !binary.bytes.is_empty() && job.output != Path::new(NOWHERE));
            let companions = others.map(|binary| companion(binary, &job.output)).collect::<Result<_>>()?;
            Product { program: Some(linked.program), image, symbol_file: linked.map, companions, ..Product::default() }
        }
    })
}

fn companion(Binary { section, bytes, .. }: Binary, main: &Path) -> Result<Output> {
    if is_descriptor(main) {
        let message = format!("{} starts a file of its own, which cannot be named after a stream", describe(&section));
        return Err(Diagnostic::error(main, message).help("name a file with -o, or choose --format ihex"));
    }
    Ok(Output::new(section_binary(main, &section), bytes))
}
