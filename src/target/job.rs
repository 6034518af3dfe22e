//! The settings of a build that mean the same on every machine.

use std::num::NonZero;
use std::path::PathBuf;

use super::Format;
use crate::link::Wanted;
use crate::source::{Diagnostics, FileId};

/// A constant from the command line.
#[derive(Clone, Debug)]
pub struct Define {
    pub name: String,
    pub value: i64,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub inputs: Vec<PathBuf>,
    pub include_path: Vec<PathBuf>,
    pub defines: Vec<Define>,
    /// The linker knows it, since a header may move labels.
    pub format: &'static Format,
    pub output: PathBuf,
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
            format,
            output,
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
