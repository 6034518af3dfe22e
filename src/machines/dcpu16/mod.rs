//! The DCPU-16, version 1.7, a 16-bit fantasy computer. Its original assembler and linker is `nos_link`.
//!
//! [`asm`] makes a module of each input. It gives each statement a fragment of its own, and assembles an instruction
//! whose literal may turn out short in both forms. So [`link`] never has to look at text again: removing unused code,
//! making overlays and choosing short literals are each a function from one plan to the next.

mod asm;
mod checks;
mod dialect;
mod flags;
mod format;
mod isa;
mod link;
mod system;

pub use self::dialect::Dialect;
pub use self::flags::{Flags, OverlayModules};
use self::link::OverlaySettings;
pub use self::link::{Loader, Report};
pub use self::system::RunFlags;
use crate::analysis::Advice;
use crate::object::Unit;
use crate::program::{Linked, Program};
use crate::source::Diagnostics;
use crate::target::{self, AddressSpace, Encoding, Format, Job, Machine, Target, Vocabulary, template};

pub const RAW: Format = Format::new("raw", "bin", Encoding::Image(Program::into_concatenated));
const RAW_LOW_FIRST: Format = Format::new("raw-le", "bin", Encoding::Image(format::low_byte_first));

pub const TARGET: Target = Target {
    name: "dcpu16",
    description: "The DCPU-16 1.7; replaces nos_link",
    cpus: &[],
    dialects: &[target::Dialect::named("nos_link"), target::Dialect::named("community")],
    formats: &[RAW, RAW_LOW_FIRST],
    address_space: Some(AddressSpace { unit: Unit::Word, size: isa::MEMORY_WORDS }),
    source_endings: &["dasm", "dasm16"],
    checks: checks::ALL,
    advice: &[Advice::STACK_BALANCE, Advice::UNREACHABLE, Advice::UNUSED_LABEL],
    load: format::load,
    describe: Some(format::describe),
    template: template!("main.dasm"),
};

/// The settings of a build.
#[derive(Clone)]
pub struct Dcpu16 {
    dialect: Dialect,
    loader: Loader,
    /// Otherwise the loader is the dialect's default.
    is_loader_chosen: bool,
    base_address: u16,
    has_short_literals: bool,
    is_relaxed: bool,
    removes_unused: bool,
    /// The full names of labels that are not to be removed.
    kept: Vec<String>,
    prints_removed: bool,
    overlays: Option<OverlaySettings>,
    /// Printed in place of the program.
    report: Option<Report>,
}

impl Dcpu16 {
    /// The same build in the dialect `community`, with the settings that it implies.
    fn into_community(self) -> Self {
        let loader = if self.is_loader_chosen { self.loader } else { Loader::None };
        Self { dialect: Dialect::Community, loader, has_short_literals: true, is_relaxed: true, ..self }
    }
}

impl Machine for Dcpu16 {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        link::build(self, job, diagnostics)
    }

    fn vocabulary(&self) -> Vocabulary {
        asm::vocabulary(self.dialect)
    }
}
