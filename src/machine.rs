//! All that the rest of the program knows of a machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::decoder::Load;
use crate::description::Describe;
use crate::link::{Program, Trace};
use crate::output::Output;
use crate::progress::Progress;
use crate::source::{Check, Diagnostics, FileId, Result, Sources, Span};
use crate::threads::Threads;

/// A machine's names for things.
pub struct Target {
    pub name: &'static str,
    pub description: &'static str,
    /// The default first. Empty if there is no choice.
    pub cpus: &'static [&'static str],
    /// The machine's own formats, the default first.
    pub formats: &'static [Format],
    /// Endings of source files that mean this target and no other.
    pub source_endings: &'static [&'static str],
    pub checks: &'static [&'static Check],
    /// For the disassembler.
    pub load: Load,
    /// Present if the machine has files that are more than an image.
    pub describe: Option<Describe>,
}

impl Target {
    pub fn all_formats(&self) -> impl Iterator<Item = &'static Format> {
        self.formats.iter().chain(SHARED_FORMATS)
    }
}

#[derive(Debug)]
pub struct Format {
    pub name: &'static str,
    pub ending: &'static str,
    /// Present for a format that is made from the program alone, and so serves every machine.
    pub encode: Option<Encoder>,
}

pub type Encoder = fn(&Program) -> Result<Vec<u8>>;

const SHARED_FORMATS: &[Format] = &[
    Format { name: "ihex", ending: "hex", encode: Some(crate::output::intel_hex) },
    Format { name: "srec", ending: "srec", encode: Some(crate::output::s_records) },
];

impl Format {
    pub const fn own(name: &'static str, ending: &'static str) -> Self {
        Self { name, ending, encode: None }
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// A constant from the command line.
#[derive(Clone, Debug)]
pub struct Define {
    pub name: String,
    pub value: i64,
}

/// The settings of a build that mean the same on every machine.
#[derive(Clone, Debug)]
pub struct Job {
    pub inputs: Vec<PathBuf>,
    pub include_path: Vec<PathBuf>,
    pub defines: Vec<Define>,
    pub format: &'static Format,
    pub output: PathBuf,
    pub symbol_file: Option<PathBuf>,
    /// Fill [`Product::trace`].
    pub is_traced: bool,
    pub threads: Threads,
    /// The machine says when it starts to link.
    pub progress: Arc<Progress>,
    /// An input may be given to an outside program, such as `m4`.
    pub runs_programs: bool,
}

impl Job {
    pub fn new(inputs: Vec<PathBuf>, format: &'static Format, output: PathBuf) -> Self {
        Self {
            inputs,
            include_path: Vec::new(),
            defines: Vec::new(),
            format,
            output,
            symbol_file: None,
            is_traced: false,
            threads: Threads::default(),
            progress: Arc::default(),
            runs_programs: true,
        }
    }

    /// All of the inputs, or else none, with an error for each that cannot be read.
    pub fn read_inputs(&self, sources: &Sources, diagnostics: &mut Diagnostics) -> Option<Vec<FileId>> {
        let files: Vec<_> = self.inputs.iter().map(|path| diagnostics.report(sources.read_input(path))).collect();
        files.into_iter().collect()
    }
}

/// What a machine makes of a job.
#[derive(Default)]
pub struct Product {
    /// Absent if a report was asked for instead, or if the fields below hold all that the job asks for.
    pub program: Option<Program>,
    /// The program in the job's format, if that is one of the machine's own.
    pub image: Option<Vec<u8>>,
    /// Present if the job asks for symbols, and the machine has its own form for them.
    pub symbol_file: Option<Vec<u8>>,
    /// Files that go with the image, such as a disk.
    pub companions: Vec<Output>,
    /// For standard output.
    pub report: Vec<u8>,
    /// Present if the job asks for it. After an error it holds all that could be worked out.
    pub trace: Option<Trace>,
}

/// A machine with its own settings chosen.
pub trait Machine {
    /// Reports every fault that it can find. After an error only the product's trace is used.
    fn build<'s>(&'s self, job: &'s Job, sources: &'s Sources, diagnostics: &mut Diagnostics<'s>) -> Product;

    fn vocabulary(&self) -> Vocabulary;
}

/// What an editor needs to know of a language, beyond what a trace shows.
pub struct Vocabulary {
    /// Each word of a text that is outside comments and strings, and could be a name or one part of a scoped name.
    /// The span is any in that text.
    pub words: fn(&[u8], Span) -> Vec<Span>,
    pub mnemonics: Vec<String>,
    pub directives: Vec<String>,
    /// Of mnemonics and directives.
    pub ignores_case: bool,
}

impl Vocabulary {
    pub fn keywords(&self) -> impl Iterator<Item = &String> {
        self.mnemonics.iter().chain(&self.directives)
    }
}

/// The shared flags of `polyasm build` whose meaning is the machine's to judge.
pub struct Choices<'a> {
    /// One of the target's, or empty if it has none.
    pub cpu: &'static str,
    /// Otherwise it is the default.
    pub is_cpu_given: bool,
    pub format: &'static Format,
    pub origin: Option<u32>,
    /// That of the project, which stands for the current one in searches and default names.
    pub folder: &'a Path,
}

/// A machine's own flags of `polyasm build`.
pub trait Configure {
    fn target(&self) -> &'static Target;

    /// An error is a bad command line.
    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, String>;
}

/// Decimal, or hex after `0x`: a number as flags take it.
pub fn parse_flag_number<T: TryFrom<i128>>(text: &str) -> Result<T, String> {
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (digits, radix) =
        magnitude.strip_prefix("0x").or(magnitude.strip_prefix("0X")).map_or((magnitude, 10), |it| (it, 16));
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(format!("`{text}` is not a decimal number, or a hex one after `0x`"));
    }
    let value = i128::from_str_radix(digits, radix).ok().and_then(|value| T::try_from(sign * value).ok());
    value.ok_or_else(|| format!("{text} is out of range"))
}
