//! A program as raw binaries: one file for each bank.

use std::path::{Path, PathBuf};

use super::paths::section_binary;
use crate::host::{NOWHERE, is_descriptor};
use crate::machines::z80::object::describe_section;
use crate::program::{Output, Program};
use crate::source::{Diagnostic, Result};

pub struct Binary {
    /// The name of the section that starts it, which is empty for the main binary.
    pub bank: Vec<u8>,
    pub bytes: Vec<u8>,
}

impl Binary {
    /// The main one first. The others may be empty, and are then not to be written.
    pub fn all_of(program: Program) -> Vec<Self> {
        let mut binaries: Vec<Self> = Vec::new();
        for segment in program.segments {
            match binaries.last_mut() {
                Some(last) if last.bank == segment.bank => last.bytes.extend(segment.bytes),
                _ => binaries.push(Self { bank: segment.bank, bytes: segment.bytes }),
            }
        }
        binaries
    }

    pub fn is_main(&self) -> bool {
        self.bank.is_empty()
    }

    /// Its file, if `main` is that of the main binary.
    pub fn path(&self, main: &Path) -> PathBuf {
        if self.is_main() { main.to_owned() } else { section_binary(main, &self.bank) }
    }
}

pub fn binaries(program: Program, main: &Path) -> Result<Vec<Output>> {
    let mut outputs = Vec::new();
    for binary in Binary::all_of(program) {
        if !binary.is_main() && (binary.bytes.is_empty() || main == Path::new(NOWHERE)) {
            continue;
        }
        if !binary.is_main() && is_descriptor(main) {
            let section = describe_section(&binary.bank);
            let message = format!("{section} starts a file of its own, which cannot be named after a stream");
            return Err(Diagnostic::error(main, message).help("name a file with -o, or choose --format ihex"));
        }
        outputs.push(Output::new(binary.path(main), binary.bytes));
    }
    Ok(outputs)
}
