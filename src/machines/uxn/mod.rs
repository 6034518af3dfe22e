//! Uxn: a stack machine with 64 KiB of memory, whose assembly language is Uxntal.
//!
//! A Uxntal source can read and overwrite its own memory while it is assembled, and it can have a calculation run
//! between the filling in of one reference and the next. So there are no modules and no linker here. The assembler
//! holds the machine's whole memory, and hands over a finished ROM.

mod advice;
mod asm;
mod checks;
mod flags;
mod format;
mod isa;
mod system;

pub use self::asm::{Dialect, Prelude};
pub use self::flags::Flags;
pub use self::format::SymbolForm;
pub use self::system::RunFlags;
use crate::analysis::Advice;
use crate::program::{Artifact, Linked, Program, ProgramSymbol};
use crate::source::{Diagnostic, Diagnostics};
use crate::target::{self, Encoding, Format, Job, Machine, Target, Vocabulary, template};

pub const ROM: Format = Format::new("rom", "rom", Encoding::Image(Program::into_concatenated));
/// A ROM that keeps the zeros at its end.
const RAW: Format = Format::new("raw", "bin", Encoding::Image(Program::into_concatenated));

const NO_ORIGIN: &str = "the target `uxn` takes no --origin: a ROM is always loaded at 0x0100";

pub const TARGET: Target = Target {
    name: "uxn",
    description: "The Uxn virtual machine; replaces uxnasm",
    cpus: &[],
    dialects: &[target::Dialect::named("modern"), target::Dialect::named("classic")],
    formats: &[ROM, RAW],
    address_space: None,
    source_endings: &["tal"],
    checks: checks::ALL,
    advice: &[advice::STACK_EFFECT, Advice::UNREACHABLE],
    load: format::load,
    describe: None,
    template: template!("main.tal"),
};

pub struct Uxn {
    pub dialect: Dialect,
    pub prelude: Vec<Prelude>,
    pub symbol_form: SymbolForm,
}

impl Machine for Uxn {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        let keeps_zeros = self.dialect == Dialect::Classic || *job.format == RAW;
        let options = asm::Options { dialect: self.dialect, prelude: &self.prelude, keeps_zeros };
        let asm::Assembled { rom, labels, debug_info } = asm::assemble(options, job, diagnostics);
        let Some(rom) = rom else { return Linked { debug_info, ..Linked::default() } };
        if rom.is_empty() {
            diagnostics.push(Diagnostic::named(&checks::EMPTY_ROM, job.inputs[0].as_path(), "the ROM is empty"));
        }
        let mut program = format::decode(rom);
        if job.wanted.symbols {
            program.symbols = self.symbol_form.symbols(&labels);
        }
        Linked { artifact: Some(Artifact::Program(program)), debug_info, ..Linked::default() }
    }

    fn symbol_file(&self, symbols: &[ProgramSymbol]) -> Option<Vec<u8>> {
        Some(self.symbol_form.write(symbols))
    }

    fn is_port(&self, label: &[u8], value: i64) -> bool {
        isa::ports::is_port_label(label, value)
    }

    fn vocabulary(&self) -> Vocabulary {
        asm::vocabulary(self.dialect)
    }
}
