//! The formats that `--format` names.

use std::path::Path;

use crate::output::{self, RecordFormat};
use crate::program::{Output, Program};
use crate::source::Result;

#[derive(Debug)]
pub struct Format {
    pub name: &'static str,
    pub ending: &'static str,
    pub encoding: Encoding,
    /// `polyasm dis` can read it.
    pub is_readable: bool,
}

/// Which artifact a format holds, and how a program becomes its bytes.
#[derive(Debug)]
pub enum Encoding {
    /// A program in one file.
    Image(fn(Program) -> Vec<u8>),
    /// A program in a file for each bank. The path is that of the first.
    Banks(fn(Program, &Path) -> Result<Vec<Output>>),
    /// A program in one file, which the linker [makes itself](crate::program::MainFile::Linked).
    ByLinker,
    /// A program as text in which each byte has its address. It serves every machine.
    Records(RecordFormat),
    Object,
    Library,
}

/// Every target has these beside its own.
pub(super) const SHARED: &[Format] = &[
    Format::new("ihex", "hex", Encoding::Records(RecordFormat::IntelHex)),
    Format::new("srec", "srec", Encoding::Records(RecordFormat::SRecords)),
];

/// Every target has it whose memory can be laid out.
pub const IMAGE: Format = Format::new("image", "bin", Encoding::Image(output::image)).unreadable();

impl Format {
    pub const fn new(name: &'static str, ending: &'static str, encoding: Encoding) -> Self {
        Self { name, ending, encoding, is_readable: true }
    }

    pub const fn unreadable(self) -> Self {
        Self { is_readable: false, ..self }
    }

    pub fn is_program(&self) -> bool {
        !matches!(self.encoding, Encoding::Object | Encoding::Library)
    }

    pub fn is_by_linker(&self) -> bool {
        matches!(self.encoding, Encoding::ByLinker)
    }

    pub fn is_records(&self) -> bool {
        matches!(self.encoding, Encoding::Records(_))
    }

    /// Whether it puts each byte where its origin says, and not just after the byte before.
    pub fn follows_origins(&self) -> bool {
        self.is_records() || *self == IMAGE
    }

    /// The files that hold `program`. The first goes to `path`.
    pub fn encode(&self, program: Program, path: &Path) -> Result<Vec<Output>> {
        let bytes = match self.encoding {
            Encoding::Image(encode) => encode(program),
            Encoding::Banks(encode) => return encode(program, path),
            Encoding::Records(format) => format.encode(&program)?,
            Encoding::ByLinker => unreachable!("a link for `{}` gives its file", self.name),
            Encoding::Object | Encoding::Library => unreachable!("a link for `{}` gives no program", self.name),
        };
        Ok(vec![Output::new(path, bytes)])
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
