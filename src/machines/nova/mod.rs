//! The Data General Nova, a 16-bit minicomputer. Its original assembler is `dgnasm`.
//!
//! It has two dialects: that of `dgnasm`, and `dg`, which is Data General's own. They lay memory out differently, so each
//! has a driver in [`link`] beside its folder in [`asm`].

mod asm;
mod checks;
mod flags;
mod format;
mod isa;
mod link;
mod system;

pub use self::flags::Flags;
use self::format::encode;
pub use self::isa::Cpu;
use self::isa::InstructionSet;
pub use self::isa::memory_map::MOST_STACK_PAGES;
use self::isa::memory_map::{MEMORY_WORDS, after_stack};
pub use self::system::RunFlags;
use crate::analysis::Advice;
use crate::object::Unit;
use crate::program::Linked;
use crate::source::Diagnostics;
use crate::target::{AddressSpace, Dialect, Encoding, Format, Job, Machine, Target, Vocabulary, template};

pub const TAPE: Format = Format::new("tape", "tap", Encoding::Image(encode::halting_tape));
pub const STARTING_TAPE: Format = Format::new("tape-start", "tap", Encoding::Image(encode::starting_tape));
pub const CONSOLE: Format = Format::new("console", "txt", Encoding::Image(encode::console)).unreadable();
pub const AOUT: Format = Format::new("aout", "out", Encoding::Object);
const RAW: Format = Format::new("raw", "bin", Encoding::Image(encode::raw));

const DG: Dialect = Dialect { source_ending: Some("sr"), ..Dialect::named("dg") };

pub const TARGET: Target = Target {
    name: "nova",
    description: "The Data General Nova; replaces dgnasm",
    cpus: &[Cpu::Nova4.name(), Cpu::Base.name(), Cpu::MultiplyDivide.name(), Cpu::Nova3.name(), Cpu::F9445.name()],
    dialects: &[Dialect::named("dgnasm"), DG],
    formats: &[TAPE, STARTING_TAPE, CONSOLE, AOUT, RAW],
    address_space: Some(AddressSpace { unit: Unit::Word, size: MEMORY_WORDS as u64 }),
    source_endings: &[],
    checks: checks::ALL,
    advice: &[Advice::UNREACHABLE, Advice::UNUSED_LABEL],
    load: format::load,
    describe: Some(format::describe),
    template: template!("main.asm"),
};

/// How the sources are read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reading {
    /// As the drop-in does, which knows of no other dialect.
    #[default]
    DropIn,
    /// As `dgnasm`, for want of a choice.
    Unchosen,
    Dgnasm,
    Dg,
}

/// The settings of a build.
#[derive(Default)]
pub struct Nova {
    pub reading: Reading,
    /// Without a choice, a program has the Nova 4's instructions, and may use their names for labels instead.
    pub cpu: Option<Cpu>,
    /// Where text starts, if not straight after the stack.
    pub origin: Option<u32>,
    pub flags: Flags,
}

impl Nova {
    fn instruction_set(&self) -> InstructionSet {
        InstructionSet::new(self.cpu, self.flags.trap_missing)
    }

    /// The address of the first word of text. An error says why the origin cannot be that.
    fn text_start(&self, stack_pages: u8) -> Result<u32, String> {
        let lowest = after_stack(stack_pages);
        let highest = MEMORY_WORDS - 1;
        match self.origin.unwrap_or(lowest) {
            origin if (lowest..=highest).contains(&origin) => Ok(origin),
            _ => Err(format!("--origin must be above page zero and the stack: from {lowest:#x} to {highest:#x}")),
        }
    }
}

impl Machine for Nova {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        asm::check_defines(&job.defines, diagnostics);
        link::build(self, job, diagnostics)
    }

    fn vocabulary(&self) -> Vocabulary {
        if self.reading == Reading::Dg { asm::dg::vocabulary() } else { asm::dgnasm::vocabulary() }
    }
}
