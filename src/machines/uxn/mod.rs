//! Uxn.
//!
//! A Uxn source can read and overwrite its own memory while it is assembled, and a deferred calculation runs between
//! one reference and the next. So there are no modules and no linking here: an [`Assembly`] owns the machine's memory,
//! and hands over a finished program.

mod assembly;
mod blocks;
mod calculation;
mod checks;
mod comment;
mod debug_info;
mod decoder;
mod dialect;
mod expanded;
mod glued_bracket;
mod input;
mod invisible;
mod labels;
mod limits;
mod macros;
mod memory;
mod misuse;
mod opcode;
mod padding;
mod references;
mod run;
mod subassembly;
mod symbols;
mod tile;
mod tokens;
mod vocabulary;
mod words;
mod written;

use assembly::Assembly;
pub use dialect::Dialect;
use expanded::Expanded;
use memory::RESET;
use run::Run;
pub use symbols::SymbolForm;

use crate::host::Phase;
use crate::object::{Address, Unit};
use crate::program::{Artifact, Linked, Program, ProgramSymbol, Segment};
use crate::source::{Diagnostic, Diagnostics};
use crate::syntax::expected_names;
use crate::target::{Choices, Configure, Encoding, Format, Job, Keys, Machine, Target, Vocabulary, parse_choice};

pub const ROM: Format = Format::new("rom", "rom", Encoding::Image(Program::into_concatenated));
/// A ROM that keeps the zeros at its end.
const RAW: Format = Format::new("raw", "bin", Encoding::Image(Program::into_concatenated));

pub const TARGET: Target = Target {
    name: "uxn",
    description: "The Uxn virtual machine; replaces uxnasm",
    cpus: &[],
    formats: &[ROM, RAW],
    source_endings: &["tal"],
    checks: checks::ALL,
    load: decoder::load,
    describe: None,
};

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "uxn")]
pub struct Flags {
    /// Today's Uxntal, or that of uxn38's uxnasm [default: modern]
    #[arg(long, value_name = "NAME", value_enum)]
    dialect: Option<Dialect>,
}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.value("dialect", &mut self.dialect, parse_choice);
    }

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, String> {
        if choices.origin.is_some() {
            return Err("the target `uxn` takes no --origin: a ROM is always loaded at 0x0100".to_owned());
        }
        Ok(Box::new(Uxn {
            dialect: self.dialect.unwrap_or_default(),
            prelude: vec![Prelude::Reset],
            symbol_form: SymbolForm::Emulator,
        }))
    }
}

pub struct Uxn {
    pub dialect: Dialect,
    pub prelude: Vec<Prelude>,
    pub symbol_form: SymbolForm,
}

/// Something that the command line does before the source is read.
pub enum Prelude {
    /// Sets the address, which starts at 0000, to 0100.
    Reset,
    Token(Vec<u8>),
}

impl Machine for Uxn {
    fn link<'s>(&'s self, job: &'s Job, diagnostics: &mut Diagnostics<'s>) -> Linked {
        let mut run = Run::new(self.dialect, job, diagnostics.fork());
        let mut main = Assembly::main(&mut run);
        self.parse(job, &mut main);
        diagnostics.sources().host().progress.start(Phase::Link);
        let expanded = main.lay_out_items();
        // From here on, every label has its value.
        main.review_glued_brackets();
        main.resolve();
        main.review_imports();
        main.review_labels();
        let linked = self.finish(job, main, expanded);
        diagnostics.append(run.diagnostics);
        linked
    }

    fn symbol_file(&self, symbols: &[ProgramSymbol]) -> Option<Vec<u8>> {
        Some(self.symbol_form.write(symbols))
    }

    fn vocabulary(&self) -> Vocabulary {
        vocabulary::vocabulary()
    }
}

impl Uxn {
    fn parse<'s>(&self, job: &'s Job, main: &mut Assembly<'_, 's>) {
        const COMMAND_LINE: &str = "<command line>";
        let sources = main.run.sources;
        for define in &job.defines {
            let result = main.define_constant(sources.add_text(COMMAND_LINE, define.name.as_str()), define.value);
            main.run.report(result);
        }
        for step in &self.prelude {
            match step {
                Prelude::Reset => main.memory.seek(RESET),
                Prelude::Token(token) => main.parse_file(sources.add_text(COMMAND_LINE, token.as_slice()), None),
            }
        }
        let Some(files) = job.read_inputs(&mut main.run.diagnostics) else {
            main.run.is_stopped = true;
            return;
        };
        main.labels.expect(expected_names(files.iter().map(|&file| sources.bytes(file).len()).sum()));
        for file in files {
            main.parse_file(file, None);
        }
        main.finish_parsing();
    }

    fn finish(&self, job: &Job, mut main: Assembly, expanded: Option<Expanded>) -> Linked {
        let keeps_zeros = self.dialect == Dialect::Classic || *job.format == RAW || expanded.is_some();
        let end = if keeps_zeros { main.memory.end() } else { main.end_without_zeros() }.max(RESET);
        let debug_info = main.debug_info(end, expanded.as_ref());
        if main.run.diagnostics.has_errors() {
            return Linked { debug_info, ..Linked::default() };
        }
        let mut bytes = main.memory.into_rom(end);
        if let Some(expanded) = expanded {
            bytes = expanded.image(&bytes, &main.run.items);
        }
        if bytes.is_empty() {
            let warning = Diagnostic::named(&checks::EMPTY_ROM, job.inputs[0].as_path(), "the ROM is empty");
            main.run.diagnostics.push(warning);
        }
        let mut program = Program::new(TARGET.name, Unit::Byte, vec![Segment::new(Address(RESET.into()), bytes)]);
        if job.wanted.symbols {
            program.symbols = self.symbol_form.symbols(&main.labels);
        }
        Linked { artifact: Some(Artifact::Program(program)), reports: Vec::new(), debug_info }
    }
}
