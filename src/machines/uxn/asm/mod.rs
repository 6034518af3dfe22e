//! The assembler, for both dialects of Uxntal.
//!
//! The source is read once. Each token writes straight into a copy of the machine's memory, and a reference to a label
//! leaves a gap that is filled in afterwards. Between those two steps, expanded memory is laid out. It may hold
//! sub-assemblies: other files, each assembled in the same two steps, with a memory and names of its own.
//!
//! So there are two kinds of state. The [`Assembler`] holds what lasts for the whole build. A [`Parser`] holds what
//! belongs to one assembly, and hands it on as [`Parsed`] when the source has been read.

mod calculation;
mod comment;
mod context;
mod debug_info;
mod deferred;
mod dialect;
mod directive;
mod expanded;
mod instruction;
mod lexer;
mod memory;
mod names;
mod padding;
mod transcript;
mod vocabulary;

use std::ops::Range;

use self::calculation::SpecialStack;
use self::context::Context;
use self::debug_info::Recorder;
pub use self::dialect::Dialect;
use self::directive::{Parsed, Parser};
use self::expanded::{Items, Layout, Piece, SubAssembly};
use self::memory::{Chunk, Emitter};
pub use self::names::{LabelName, Labels};
use self::names::{Namespace, review_labels};
pub use self::vocabulary::vocabulary;
use super::isa::RESET;
use crate::host::Phase;
use crate::program::DebugInfo;
use crate::source::{Diagnostics, FileId, Span};
use crate::syntax::expected_names;
use crate::target::Job;

/// The name that messages give to text from a flag.
const COMMAND_LINE: &str = "<command line>";

/// Something that the command line does before the source is read.
pub enum Prelude {
    /// Sets the address, which starts at 0000, to 0100.
    Reset,
    Token(Vec<u8>),
}

pub struct Options<'a> {
    pub dialect: Dialect,
    pub prelude: &'a [Prelude],
    /// Whether the ROM keeps the zeros at its end.
    pub keeps_zeros: bool,
}

pub struct Assembled<'s> {
    /// The bytes from 0100 on, expanded memory included. None after an error.
    pub rom: Option<Vec<u8>>,
    pub labels: Labels<'s>,
    pub debug_info: Option<DebugInfo>,
}

pub fn assemble<'s>(options: Options, job: &Job, diagnostics: &mut Diagnostics<'s>) -> Assembled<'s> {
    let mut assembler = Assembler::new(options.dialect, job, diagnostics.fork());
    let mut main = assembler.parse_main(options.prelude, job);
    diagnostics.sources().host().progress.start(Phase::Link);
    let layout = assembler.lay_out_items(&mut main);
    // From here on, every label has its value.
    assembler.resolve(&mut main, layout.is_some());
    main.exports.review(&main.names, &mut assembler.context);
    review_labels(main.names.labels(), main.deferred.references(), &mut assembler.context);
    let assembled = assembler.finish(main, layout, options.keeps_zeros);
    diagnostics.append(assembler.context.reporter.into_diagnostics());
    assembled
}

/// What the main assembly and its sub-assemblies share.
struct Assembler<'s> {
    context: Context<'s>,
    stack: SpecialStack,
    items: Items<'s>,
    /// Present if the job asks for debug information.
    recorder: Option<Recorder<'s>>,
}

impl<'s> Assembler<'s> {
    fn new(dialect: Dialect, job: &Job, diagnostics: Diagnostics<'s>) -> Self {
        let sources = diagnostics.sources();
        Self {
            context: Context::new(dialect, job, diagnostics),
            stack: SpecialStack::default(),
            items: Items::default(),
            recorder: job.wanted.debug_info.then(|| Recorder::new(sources, job.wanted.transcript)),
        }
    }

    /// Reads what the command line gives, and then its files, as one program.
    fn parse_main(&mut self, prelude: &[Prelude], job: &Job) -> Parsed<'s> {
        let sources = self.context.reporter.sources();
        let mut names = Namespace::new(job.wanted.debug_info);
        for define in &job.defines {
            let name = sources.add_text(COMMAND_LINE, define.name.as_str());
            let defined = names.labels_mut().define_constant(name, define.value, &mut self.context);
            self.context.reporter.report(defined);
        }
        let mut parser = Parser::new(Emitter::new(self.context.dialect, job.wanted.debug_info), names, None);
        for step in prelude {
            match step {
                Prelude::Reset => parser.seek(RESET),
                Prelude::Token(token) => self.read(&mut parser, sources.add_text(COMMAND_LINE, token.as_slice()), None),
            }
        }
        let files = self.context.reporter.read_inputs(job).unwrap_or_default();
        parser.reserve_labels(expected_names(files.iter().map(|&file| sources.bytes(file).len()).sum()));
        for file in files {
            self.read(&mut parser, file, None);
        }
        parser.finish(&mut self.context.reporter)
    }

    /// Reads a file to its end, with all that it includes and calls. For a sub-assembly, `from` is its `^`.
    fn read(&mut self, parser: &mut Parser<'s>, file: FileId, from: Option<Span>) {
        let Self { context, stack, items, .. } = self;
        if context.reporter.is_stopped() {
            return;
        }
        if let Err(error) = context.input.start(file, from) {
            return context.reporter.stop(error);
        }
        while !context.input.is_finished() && !context.reporter.is_stopped() {
            match parser.emit_plain_tokens(&mut context.input) {
                Some(token) => {
                    let result = parser.parse_token(token, context, stack, items);
                    context.reporter.report(result);
                }
                None => context.input.leave(),
            }
        }
    }

    /// Does the work that had to wait for every label. If `is_end_fixed`, other data follows the program already.
    fn resolve(&mut self, parsed: &mut Parsed, is_end_fixed: bool) {
        let Parsed { emitter, names, deferred, glued_brackets, .. } = parsed;
        glued_brackets.review(names, &mut self.context.reporter);
        deferred.resolve(names, emitter, &mut self.stack, is_end_fixed, &mut self.context);
    }

    /// Gives each item of expanded memory its address. There is no layout if there are no items.
    fn lay_out_items(&mut self, main: &mut Parsed<'s>) -> Option<Layout> {
        if self.items.is_empty() {
            return None;
        }
        let mut layout = Layout::starting_at(main.emitter.memory().end().max(RESET));
        let mut scope = main.names.scope();
        // A sub-assembly may add items, so the list can grow while it is walked.
        while layout.placed() < self.items.all().len() {
            let block = self.assemble_block(layout.placed(), &mut scope, main);
            if self.context.reporter.is_stopped() {
                break;
            }
            let placed = layout.place_block(&self.items.all()[block], main.names.labels_mut(), &mut self.context);
            self.context.reporter.report(placed);
        }
        Some(layout)
    }

    /// Assembles the sub-assemblies of the block that starts with item `first`, and gives the indices of its items.
    /// Each starts in the `scope` of the last `\*` before it.
    fn assemble_block(&mut self, first: usize, scope: &mut &'s [u8], main: &mut Parsed<'s>) -> Range<usize> {
        let mut index = first;
        while let Some(item) = self.items.all().get(index)
            && !self.context.reporter.is_stopped()
        {
            match item.piece {
                Piece::Block(_) if index > first => break,
                Piece::Label(name) => *scope = self.context.dialect.scope_of(name),
                Piece::SubAssembly(sub_assembly) => {
                    let chunk = self.sub_assemble(sub_assembly, item.span, scope, main);
                    self.items.set_assembled(index, chunk);
                }
                _ => {}
            }
            index += 1;
        }
        first..index
    }

    /// Assembles the file that the `^` at `token` named, and adds the labels that it exports to those of `main`.
    fn sub_assemble(&mut self, request: SubAssembly, token: Span, scope: &'s [u8], main: &mut Parsed<'s>) -> Chunk {
        let mut names = main.names.for_sub_assembly(scope);
        main.exports.share(&main.names, &mut names, token, &mut self.context);
        let mut parser = Parser::new(main.emitter.fork(request.base), names, Some(request.id));
        self.read(&mut parser, request.file, Some(token));
        let mut sub = parser.finish(&mut self.context.reporter);

        self.resolve(&mut sub, false);
        let exported = sub.exports.labels_of(&sub.names, &mut self.context);
        review_labels(sub.names.labels(), sub.deferred.references(), &mut self.context);
        if let Some(recorder) = &mut self.recorder {
            recorder.add_labels(sub.names.labels(), None);
        }

        let chunk = sub.emitter.into_chunk();
        let counted = self.context.budget.count_assembled_bytes(chunk.bytes.len(), token);
        self.context.reporter.report(counted);
        for label in exported {
            self.context.reporter.report(label.add_to(main.names.labels_mut()));
        }
        chunk
    }

    fn finish(&mut self, main: Parsed<'s>, layout: Option<Layout>, keeps_zeros: bool) -> Assembled<'s> {
        let Parsed { emitter, names, deferred, .. } = main;
        let labels = names.into_labels();
        let memory_end = emitter.memory().end();
        let is_whole = keeps_zeros || layout.is_some();
        let end = if is_whole { memory_end.max(RESET) } else { deferred.end_without_zeros(emitter.memory()) };
        let program = emitter.into_rom(end);
        let items = self.items.all();

        let mut debug_info = None;
        if let Some(mut recorder) = self.recorder.take() {
            recorder.add_labels(&labels, Some(memory_end));
            recorder.add_macros(self.context.input.macros());
            debug_info = Some(recorder.finish(&program, items, layout.as_ref()));
        }
        let rom = match layout {
            _ if self.context.reporter.diagnostics().has_errors() => None,
            Some(layout) => Some(layout.image(&program.bytes, items)),
            None => Some(program.bytes),
        };
        Assembled { rom, labels, debug_info }
    }
}
