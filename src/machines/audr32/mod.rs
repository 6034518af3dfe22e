//! Audr32, a 32-bit big-endian fantasy computer.
//!
//! All inputs make one module, and no size depends on a later name, so every address is known as its line is read.

mod assembler;
mod checks;
mod decoder;
mod describe;
mod directive;
mod driver;
mod file_scope;
mod ignored_not;
mod image;
mod instruction;
mod isa;
mod lexer;
mod named_size;
mod ranges;
mod register_labels;
mod stale_flags;
mod symbols;
mod vocabulary;

use crate::program::Program;
use crate::syntax::Grammar;
use crate::target::{Choices, Configure, Encoding, Format, Keys, Machine, Target, parse_flag_number};

pub const RAW: Format = Format::new("raw", "bin", Encoding::Image(Program::into_concatenated));
pub const MF: Format = Format::new("mf", "mf", Encoding::Image(Program::into_concatenated));

pub const TARGET: Target = Target {
    name: "audr32",
    description: "Audr32; replaces a32asm",
    cpus: &[],
    formats: &[RAW, MF],
    source_endings: &[],
    checks: checks::ALL,
    load: decoder::load,
    describe: Some(describe::describe),
};

pub const BOOT_ROM: u32 = 0x4033_0000;
const MEMORY_BYTES: u64 = 1 << 32;
const GRAMMAR: Grammar = Grammar::like_c(0xffff_ffff);

pub struct Audr32 {
    /// The address of the output's first byte.
    pub base: u32,
    /// The output is padded to this many bytes. 0 is no size.
    pub size: u32,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "audr32")]
pub struct Flags {
    /// Pad the program with zeros to N bytes
    #[arg(long, value_name = "N", value_parser = parse_flag_number::<u32>)]
    size: Option<u32>,
}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.value("size", &mut self.size, parse_flag_number);
    }

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, String> {
        Ok(Box::new(Audr32 { base: choices.origin.unwrap_or(BOOT_ROM), size: self.size.unwrap_or(0) }))
    }
}
