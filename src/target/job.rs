//! The settings of a build that mean the same on every machine.

use std::num::NonZero;
use std::path::PathBuf;

use super::Format;
use crate::link::Wanted;
use crate::link::areas::MemoryMap;
use crate::source::{Diagnostics, FileId};

/// A constant from the command line.
#[derive(Clone, Debug)]
pub struct Define {
    pub name: String,
    pub value: i64,
}

/// What `-D` says, before a dialect has read it.
#[derive(Clone, Debug)]
pub struct TextDefine {
    pub name: String,
    pub text: String,
}

/// How much the user wants the program's own file. That matters where a source may save files by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urge {
    /// The program is only to run.
    Unwanted,
    Default,
    /// `--output` or `--format` asks for it.
    Asked,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub inputs: Vec<PathBuf>,
    pub include_path: Vec<PathBuf>,
    pub defines: Vec<Define>,
    /// In their place, for a dialect whose defines are text.
    pub text_defines: Vec<TextDefine>,
    /// The linker knows it, since a header may move labels.
    pub format: &'static Format,
    /// Otherwise the format is the target's default.
    pub is_format_chosen: bool,
    pub memory_map: MemoryMap,
    pub output: PathBuf,
    pub output_urge: Urge,
    pub symbol_file: Option<PathBuf>,
    pub wanted: Wanted,
    /// Without a number, the host chooses.
    pub threads: Option<NonZero<usize>>,
}

impl Job {
    pub fn new(inputs: Vec<PathBuf>, format: &'static Format, output: PathBuf) -> Self {
        Self {
            inputs,
            include_path: Vec::new(),
            defines: Vec::new(),
            text_defines: Vec::new(),
            format,
            is_format_chosen: true,
            memory_map: MemoryMap::default(),
            output,
            output_urge: Urge::Asked,
            symbol_file: None,
            wanted: Wanted::default(),
            threads: None,
        }
    }

    pub fn with_symbol_file(mut self, path: Option<PathBuf>) -> Self {
        self.wanted.symbols = path.is_some();
        self.symbol_file = path;
        self
    }

    /// All of the inputs, or else none, with an error for each that cannot be read.
    pub fn read_inputs(&self, diagnostics: &mut Diagnostics) -> Option<Vec<FileId>> {
        let sources = diagnostics.sources();
        let files: Vec<_> = self.inputs.iter().map(|path| diagnostics.report(sources.read_input(path))).collect();
        files.into_iter().collect()
    }
}
