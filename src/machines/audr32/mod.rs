//! Audr32, a 32-bit big-endian fantasy computer. Its original assembler is `a32asm`.
//!
//! This is the smallest machine, and so the one to read first. [`asm`] turns all inputs into one module, with the
//! instruction table of [`isa`]. [`link`] fills in the values that had to wait for a later line. No size depends on a
//! later name, so every address is known as its line is read, and the linker has nothing to move.

mod asm;
mod checks;
mod flags;
mod format;
mod isa;
mod link;
mod system;

pub use self::flags::Flags;
pub use self::isa::BOOT_ROM;
pub use self::system::RunFlags;
use crate::analysis::Advice;
use crate::object::Unit;
use crate::program::{Linked, Program};
use crate::source::Diagnostics;
use crate::target::{AddressSpace, Encoding, Format, Job, Machine, Target, Vocabulary, template};

pub const RAW: Format = Format::new("raw", "bin", Encoding::Image(Program::into_concatenated));
/// Its header takes addresses, so it is a part of the program, and the encoder has nothing to add.
pub const MF: Format = Format::new("mf", "mf", Encoding::Image(Program::into_concatenated));

pub const TARGET: Target = Target {
    name: "audr32",
    description: "Audr32; replaces a32asm",
    cpus: &[],
    dialects: &[],
    formats: &[RAW, MF],
    address_space: Some(AddressSpace { unit: Unit::Byte, size: isa::MEMORY_BYTES }),
    source_endings: &[],
    checks: checks::ALL,
    advice: &[Advice::STACK_BALANCE, Advice::UNREACHABLE, Advice::UNUSED_LABEL],
    load: format::load,
    describe: Some(format::describe),
    template: template!("main.asm"),
};

/// The settings of a build.
pub struct Audr32 {
    /// The address of the output's first byte.
    pub base: u32,
    /// The output is padded to this many bytes. With 0, it is as long as the program.
    pub size: u32,
}

impl Machine for Audr32 {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        link::build(self, job, diagnostics)
    }

    fn vocabulary(&self) -> Vocabulary {
        asm::vocabulary()
    }
}
