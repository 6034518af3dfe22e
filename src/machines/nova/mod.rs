//! The Data General Nova, a 16-bit minicomputer.
//!
//! Sources and a.out files are appended, in order, to the four segments of one module. Whatever depends on a label
//! waits in one list, in source order, and is settled at the end, when it is also known which words an a.out must relocate.

mod aout;
mod assembler;
mod assembly;
mod auto_index;
mod checks;
mod decoder;
mod describe;
mod directive;
mod driver;
mod encode;
mod entry;
mod expression;
mod flow;
mod foresight;
mod instruction;
mod isa;
mod item;
mod keywords;
mod lexer;
mod load;
mod memory;
mod objects;
mod pool;
mod scope;
mod settle;
mod tape;
mod traps;
mod vocabulary;

pub use self::isa::Cpu;
use crate::syntax::Grammar;
use crate::target::{Choices, Configure, Encoding, Format, Keys, Machine, Target};

pub const TAPE: Format = Format::new("tape", "tap", Encoding::Image(encode::halting_tape));
pub const STARTING_TAPE: Format = Format::new("tape-start", "tap", Encoding::Image(encode::starting_tape));
pub const CONSOLE: Format = Format::new("console", "txt", Encoding::Image(encode::console)).unreadable();
pub const AOUT: Format = Format::new("aout", "out", Encoding::Object);
const RAW: Format = Format::new("raw", "bin", Encoding::Image(encode::raw));

pub const TARGET: Target = Target {
    name: "nova",
    description: "The Data General Nova; replaces dgnasm",
    cpus: &[Cpu::Nova4.name(), Cpu::Base.name(), Cpu::MultiplyDivide.name(), Cpu::Nova3.name(), Cpu::F9445.name()],
    formats: &[TAPE, STARTING_TAPE, CONSOLE, AOUT, RAW],
    source_endings: &[],
    checks: checks::ALL,
    load: load::load,
    describe: Some(describe::describe),
};

const GRAMMAR: Grammar = Grammar::like_c(0xffff);
pub const MOST_STACK_PAGES: u8 = 31;

#[derive(Default)]
pub struct Nova {
    /// Without a choice, a program has the Nova 4's instructions, and may use their names for labels instead.
    pub cpu: Option<Cpu>,
    /// Where text starts, if not straight after the stack.
    pub origin: Option<u32>,
    pub flags: Flags,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "nova")]
pub struct Flags {
    /// Leave the memory from 256 to 1024 N for a stack [default: the most that an object asks for]
    #[arg(long, value_name = "N", value_parser = parse_stack_pages)]
    pub stack_pages: Option<u8>,
    /// Make every label global
    #[arg(long)]
    pub all_global: bool,
    /// Turn instructions that the CPU lacks into traps; the CPU is then nova by default
    #[arg(long)]
    pub trap_missing: bool,
}

fn parse_stack_pages(text: &str) -> Result<u8, String> {
    let pages = text.parse().ok().filter(|&pages| pages <= MOST_STACK_PAGES);
    pages.ok_or_else(|| format!("it is a decimal number from 0 to {MOST_STACK_PAGES}"))
}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.value("stack-pages", &mut self.stack_pages, parse_stack_pages);
        keys.switch("all-global", &mut self.all_global);
        keys.switch("trap-missing", &mut self.trap_missing);
    }

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, String> {
        if choices.origin.is_some() && *choices.format == AOUT {
            return Err("--origin cannot go with the format `aout`, whose text always follows the stack".into());
        }
        let cpu = Cpu::ALL.into_iter().find(|cpu| choices.cpu == Some(cpu.name()));
        let nova = Nova { cpu, origin: choices.origin, flags: self.clone() };
        nova.text_start(self.stack_pages.unwrap_or(0))?;
        Ok(Box::new(nova))
    }
}

impl Nova {
    fn text_start(&self, stack_pages: u8) -> Result<u32, String> {
        let (lowest, highest) = (memory::after_stack(stack_pages), memory::MEMORY_WORDS - 1);
        match self.origin.unwrap_or(lowest) {
            origin if (lowest..=highest).contains(&origin) => Ok(origin),
            _ => Err(format!("--origin must be above page zero and the stack: from {lowest:#x} to {highest:#x}")),
        }
    }

    /// The CPU, unless the choice is left open.
    fn chosen_cpu(&self) -> Option<Cpu> {
        self.cpu.or(self.flags.trap_missing.then_some(Cpu::Base))
    }

    /// Whether the instruction is native or emulated. Otherwise its name is a name like any other.
    #[inline]
    fn has(&self, instruction: &isa::Instruction) -> bool {
        instruction.is_native_to(self.chosen_cpu().unwrap_or(Cpu::Nova4))
            || (self.flags.trap_missing && instruction.trap_code.is_some())
    }
}
