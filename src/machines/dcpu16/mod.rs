//! The DCPU-16, version 1.7.

mod assembler;
mod bind;
mod checks;
mod decoder;
mod directive;
mod driver;
mod faults;
mod gc;
mod instruction;
mod isa;
mod lexer;
mod link_set;
mod loader;
mod mentions;
mod namesakes;
mod operand;
mod outline;
mod overlay;
mod report;
mod sequence;
mod short_literals;
mod vocabulary;

use std::path::PathBuf;

pub use self::loader::Loader;
use self::overlay::OverlayFlags;
pub use self::overlay::OverlayModules;
pub use self::report::Report;
use crate::object::{ByteOrder, Field};
use crate::program::Program;
use crate::source::Sources;
use crate::syntax::Grammar;
use crate::target::{Choices, Configure, Encoding, Format, Keys, Machine, Target};

pub const RAW: Format = Format::new("raw", "bin", Encoding::Image(Program::into_concatenated));
const RAW_LOW_FIRST: Format = Format::new("raw-le", "bin", Encoding::Image(low_byte_first));

pub const TARGET: Target = Target {
    name: "dcpu16",
    description: "The DCPU-16 1.7; replaces nos_link",
    cpus: &[],
    formats: &[RAW, RAW_LOW_FIRST],
    source_endings: &["dasm", "dasm16"],
    checks: checks::ALL,
    load: decoder::load,
    describe: Some(overlay::describe),
};

fn low_byte_first(program: Program) -> Vec<u8> {
    let mut image = program.into_concatenated();
    image.chunks_exact_mut(2).for_each(<[u8]>::reverse);
    image
}

const MEMORY_WORDS: u64 = 0x1_0000;
const GRAMMAR: Grammar = Grammar::like_c(0xffff);
const WORD: Field = Field { range: -0x8000..=0xffff, ..Field::plain(2, ByteOrder::HighFirst) };

#[derive(Clone)]
pub struct Dcpu16 {
    loader: Loader,
    base_address: u16,
    has_short_literals: bool,
    is_relaxed: bool,
    removes_unused: bool,
    kept: Vec<String>,
    prints_removed: bool,
    overlays: Option<overlay::Settings>,
    /// Printed in place of the program.
    report: Option<Report>,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "dcpu16")]
pub struct Flags {
    /// The first module: naive, none, a name from the loader folders, or a path [default: naive]
    #[arg(long, value_name = "NAME")]
    pub loader: Option<PathBuf>,
    /// Search DIR for loaders
    #[arg(long, value_name = "DIR")]
    pub loader_dir: Vec<PathBuf>,
    /// Put literals from -1 to 30 in the instruction's first word
    #[arg(long)]
    pub short_literals: bool,
    /// Accept names in another case, locals out of scope, and a register between two offsets
    #[arg(long)]
    pub relaxed: bool,
    /// Remove the code and data that the program cannot reach
    #[arg(long)]
    pub gc: bool,
    /// With --gc, keep LABEL and all that it reaches
    #[arg(long, value_name = "LABEL")]
    pub keep: Vec<String>,
    /// With --gc, list what is removed on standard output
    #[arg(long)]
    pub print_gc: bool,
    #[command(flatten)]
    pub overlays: OverlayFlags,
}

impl Flags {
    /// An error is a bad command line.
    pub fn machine(&self, base_address: u16, report: Option<Report>, sources: &Sources) -> Result<Dcpu16, String> {
        let loader = self
            .loader
            .clone()
            .map(|name| Loader::find(name, &self.loader_dir, sources))
            .transpose()?
            .unwrap_or_default();
        Ok(Dcpu16 {
            loader,
            base_address,
            has_short_literals: self.short_literals,
            is_relaxed: self.relaxed,
            removes_unused: self.gc,
            kept: self.keep.clone(),
            prints_removed: self.print_gc,
            overlays: self.overlays.settings(sources.project_folder().path())?,
            report,
        })
    }
}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.searched_name("loader", &mut self.loader);
        keys.list("loader-dir", &mut self.loader_dir, keys.path_parser());
        keys.switch("short-literals", &mut self.short_literals);
        keys.switch("relaxed", &mut self.relaxed);
        keys.switch("gc", &mut self.gc);
        keys.list("keep", &mut self.keep, |label| Ok(label.to_owned()));
        keys.switch("print-gc", &mut self.print_gc);
        self.overlays.fill_in(keys);
    }

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, String> {
        let origin =
            u16::try_from(choices.origin.unwrap_or(0)).map_err(|_| "--origin must be at most 0xffff on the DCPU-16")?;
        Ok(Box::new(self.machine(origin, None, choices.sources)?))
    }
}
