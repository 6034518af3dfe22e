//! Intel HEX and Motorola S-records. Both count bytes, so word A of a 16-bit machine is at 2A.

mod decode;
mod encode;

use self::encode::{intel_hex, s_records};
use crate::program::Program;
use crate::source::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordFormat {
    IntelHex,
    SRecords,
}

impl RecordFormat {
    pub const ALL: [Self; 2] = [Self::IntelHex, Self::SRecords];

    /// As `--format` knows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::IntelHex => "ihex",
            Self::SRecords => "srec",
        }
    }

    fn endings(self) -> &'static [&'static str] {
        match self {
            Self::IntelHex => &["hex", "ihx", "ihex"],
            Self::SRecords => &["srec", "s19", "s28", "s37", "mot"],
        }
    }

    pub fn encode(self, program: &Program) -> Result<Vec<u8>> {
        match self {
            Self::IntelHex => intel_hex(program),
            Self::SRecords => s_records(program),
        }
    }
}
