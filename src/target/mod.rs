//! All that the rest of the program knows of a machine.
//!
//! A [`Target`] is its names for things. Its own flags [`Configure`] a [`Machine`], which links a [`Job`].

pub mod decoder;
pub mod description;
mod flags;
mod format;
mod job;
mod keys;
pub mod system;
mod vocabulary;

use std::path::Path;

use self::decoder::Load;
use self::description::Describe;
pub use self::flags::{BadSetting, Choices, Configure, parse_choice, parse_flag_number};
pub use self::format::{Encoding, Format, IMAGE};
pub use self::job::{Define, Job, TextDefine, Urge};
pub use self::keys::{Given, Keys, as_output};
pub use self::vocabulary::{Summary, Vocabulary};
use crate::analysis::Advice;
use crate::object::Unit;
use crate::output::symbol_list;
use crate::program::{Linked, ProgramSymbol};
use crate::source::{Check, Diagnostics, choose};

/// A machine's names for things.
pub struct Target {
    pub name: &'static str,
    pub description: &'static str,
    /// The default first. Empty if there is no choice.
    pub cpus: &'static [&'static str],
    /// The languages that it reads, the default first. Empty if there is no choice.
    pub dialects: &'static [Dialect],
    /// The machine's own formats, the default first.
    pub formats: &'static [Format],
    /// Absent if its memory is fixed, so that it has no areas and no format `image`.
    pub address_space: Option<AddressSpace>,
    /// Endings of source files that mean this target and no other.
    pub source_endings: &'static [&'static str],
    pub checks: &'static [&'static Check],
    /// Those of the checks that read the flow graph.
    pub advice: &'static [Advice],
    /// For the disassembler.
    pub load: Load,
    /// Present if the machine has files that are more than an image.
    pub describe: Option<Describe>,
    /// The files of a new project, each with its text.
    pub template: &'static [(&'static str, &'static str)],
}

/// The memory in which a machine's areas lie.
#[derive(Clone, Copy)]
pub struct AddressSpace {
    pub unit: Unit,
    /// How many addresses a source can name.
    pub size: u64,
}

/// One of the languages of a machine.
pub struct Dialect {
    pub name: &'static str,
    /// A first input with this ending is in this dialect, and for this machine, where nothing else says.
    pub source_ending: Option<&'static str>,
    /// `-D` gives a name any text, and not a number.
    pub defines_text: bool,
}

impl Dialect {
    pub const fn named(name: &'static str) -> Self {
        Self { name, source_ending: None, defines_text: false }
    }
}

/// The files in a machine's folder `template/`, given the name of its source.
macro_rules! template {
    ($source:literal) => {
        &[
            ("polyasm.toml", include_str!("template/polyasm.toml")),
            ($source, include_str!(concat!("template/", $source))),
            ("main.test.toml", include_str!("template/main.test.toml")),
        ]
    };
}
pub(crate) use template;

impl Target {
    pub fn all_formats(&self) -> impl Iterator<Item = &'static Format> {
        self.formats.iter().chain(self.address_space.map(|_| &IMAGE)).chain(format::SHARED)
    }

    /// The first format that has the file's ending.
    pub fn format_of(&self, path: &Path) -> Option<&'static Format> {
        self.all_formats()
            .find(|format| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(format.ending)))
    }

    /// The formats that can be read as a program.
    pub fn readable_formats(&self) -> impl Iterator<Item = &'static Format> {
        self.all_formats().filter(|format| format.is_readable)
    }

    /// The dialect that `--dialect` names, or else the ending of the first input. An error is a bad command line.
    pub fn choose_dialect(&self, name: Option<&str>, first: Option<&Path>) -> Result<Option<&'static Dialect>, String> {
        match name {
            None => Ok(first.and_then(|path| self.dialect_of(path))),
            Some(_) if self.dialects.is_empty() => {
                Err(format!("the target `{}` has no choice of --dialect", self.name))
            }
            Some(name) => choose("dialect", name, self.dialects.iter().map(|dialect| (dialect.name, Some(dialect)))),
        }
    }

    /// The dialect that a file's ending means.
    pub fn dialect_of(&self, path: &Path) -> Option<&'static Dialect> {
        let ending = path.extension()?;
        self.dialects.iter().find(|dialect| dialect.source_ending.is_some_and(|own| ending.eq_ignore_ascii_case(own)))
    }

    /// The CPU that `--cpu` names, if it is given. An error is a bad command line.
    pub fn choose_cpu(&self, name: Option<&str>) -> Result<Option<&'static str>, String> {
        match name {
            None => Ok(None),
            Some(_) if self.cpus.is_empty() => Err(format!("the target `{}` has no choice of CPU", self.name)),
            Some(name) => choose("CPU", name, self.cpus.iter().map(|&cpu| (cpu, Some(cpu)))),
        }
    }
}

/// A machine with its own settings chosen.
pub trait Machine {
    /// Assembles and links, and reports every fault that it can find. The sources are those of `diagnostics`.
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked;

    /// What `--sym` writes. Nothing if that file is one of the linker's [reports](Linked::reports).
    fn symbol_file(&self, symbols: &[ProgramSymbol]) -> Option<Vec<u8>> {
        Some(symbol_list(symbols))
    }

    /// Whether a label stands for a device's port, and not for the memory that has the same number.
    fn is_port(&self, _label: &[u8], _value: i64) -> bool {
        false
    }

    fn vocabulary(&self) -> Vocabulary;
}
