//! The dialect `dgnasm`: one source, with its includes, is added to the [`Assembly`].
//!
//! The core's [`MacroLayer`] runs the loop. It deals with includes, conditions and macros, and hands every label,
//! constant and statement to the [`Assembler`], which passes it on to one of its parts:
//!
//! - [`prescan`] says whether a statement starts with a keyword.
//! - [`instruction`] and [`directive`] each read one kind of statement, with the help of the next three.
//! - [`pool`] holds the literals that wait for a place.
//! - [`expression`] reads values, and owns the [`symbols`] that they name.
//! - [`emitter`] adds words to the current section, and leaves tasks for the linker.

pub mod assembly;
mod directive;
mod emitter;
mod expression;
pub mod faults;
mod grammar;
mod instruction;
mod keywords;
mod lexer;
mod line_markers;
mod maybe_octal;
mod operand;
mod pool;
mod prescan;
pub mod reach;
mod symbols;
pub mod unknown;
pub mod value;
mod vocabulary;

use self::assembly::Assembly;
use self::assembly::places::Places;
use self::directive::DirectiveReader;
use self::emitter::Emitter;
use self::expression::Expressions;
use self::faults::flow::Flow;
use self::faults::traps::Expansions;
pub use self::grammar::GRAMMAR;
use self::instruction::InstructionReader;
use self::keywords::Directive;
use self::line_markers::LineMarkers;
pub use self::maybe_octal::warn_if_octal;
use self::pool::Pools;
use self::prescan::Prescan;
pub use self::prescan::facts::Facts;
use self::symbols::Symbols;
pub use self::vocabulary::vocabulary;
use crate::machines::nova::isa::InstructionSet;
use crate::machines::nova::isa::memory_map::Section;
use crate::object::Notes;
use crate::source::{Diagnostic, Diagnostics, FileId, Folder, Includes, Result, Span};
use crate::syntax::lexing::{self, check_tokens};
use crate::syntax::{self, Cursor, Kind, MacroHost, MacroLayer, MacroNames, Token};
use crate::target::Job;

const INCLUDE_ORDER: &[Folder] = &[Folder::Includer, Folder::IncludePath, Folder::Current];

pub struct Options<'s> {
    pub instruction_set: InstructionSet,
    pub is_all_global: bool,
    pub places: Places<'s>,
}

/// A source of the command line.
#[derive(Clone, Copy)]
pub struct Source {
    /// Its position among the job's inputs.
    pub index: usize,
    pub file: FileId,
}

pub fn assemble<'s>(
    source: Source,
    options: &Options<'s>,
    job: &'s Job,
    assembly: &mut Assembly<'s>,
    facts: &mut Facts<'s>,
    diagnostics: &mut Diagnostics<'s>,
) {
    let mut assembler = Assembler::new(source, options, job, assembly, facts, diagnostics);
    let mut macros = MacroLayer::new(job.wanted.debug_info, job.wanted.transcript);
    macros.read(source.file, &mut assembler);
    if let Some(notes) = &mut assembler.emitter.memory.module.notes {
        notes.macros.extend(macros.into_notes());
    }
    assembler.finish();
}

struct Assembler<'a, 's> {
    emitter: Emitter<'a, 's>,
    expressions: Expressions<'a, 's>,
    prescan: Prescan<'a, 's>,
    pools: Pools,
    flow: &'a mut Flow,
    expansions: &'a mut Expansions,
    line_markers: LineMarkers,
    options: &'a Options<'s>,
    includes: Includes<'s>,
    diagnostics: &'a mut Diagnostics<'s>,
}

impl<'a, 's> Assembler<'a, 's> {
    fn new(
        source: Source,
        options: &'a Options<'s>,
        job: &'s Job,
        assembly: &'a mut Assembly<'s>,
        facts: &'a mut Facts<'s>,
        diagnostics: &'a mut Diagnostics<'s>,
    ) -> Self {
        let Assembly { memory, symbol_list, tasks, evaluator, located, flow, expansions } = assembly;
        let sources = diagnostics.sources();
        let path = job.inputs[source.index].as_os_str().as_encoded_bytes();
        let file_symbol = symbol_list.add_file(path, memory.length(Section::Text));
        let (globals, own_facts) = facts.for_input(source.index);
        let mut symbols = Symbols::new(&memory.module, options.instruction_set, symbol_list, own_facts);
        symbols.predefine(&job.defines, &mut memory.module, diagnostics);
        symbols.expect_text(sources.bytes(source.file).len());
        Self {
            emitter: Emitter::new(memory, tasks, located, file_symbol),
            expressions: Expressions::new(symbols, evaluator),
            prescan: Prescan::new(sources, source.file, options.instruction_set, options.is_all_global, globals),
            pools: Pools::default(),
            flow,
            expansions,
            line_markers: LineMarkers::default(),
            options,
            includes: Includes::new(sources, INCLUDE_ORDER, &job.include_path),
            diagnostics,
        }
    }

    #[inline]
    fn read_statement(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let Self { emitter, expressions, prescan, pools, flow, expansions, options, diagnostics, .. } = self;
        if let Some(mnemonic) = prescan.mnemonic(&statement[0]) {
            let instruction_set = options.instruction_set;
            let reader =
                InstructionReader { emitter, expressions, pools, flow, expansions, instruction_set, diagnostics };
            return reader.read(mnemonic, statement);
        }
        let reader = DirectiveReader { emitter, expressions, pools, flow, diagnostics };
        match prescan.directive(statement) {
            Some(directive) => reader.read(directive, statement),
            None => reader.read_bare_value(statement, macros),
        }
    }

    /// The error for a statement that has failed. One marker too many, or a faulty token, says more than `error` does.
    #[cold]
    fn explain(&self, error: Diagnostic, statement: &[Token]) -> Diagnostic {
        self.line_markers.check_count(statement[0].span).and(check_tokens(statement)).err().unwrap_or(error)
    }

    fn finish(mut self) {
        for section in Section::ALL {
            self.emitter.enter(section);
            self.pools.place(None, &mut self.emitter, self.flow, self.diagnostics);
        }
        self.emitter.finish();
        let Options { is_all_global, places, .. } = self.options;
        self.expressions.symbols.finish(*is_all_global, &mut self.emitter.memory.module, places, self.diagnostics);
    }
}

impl<'s> MacroHost<'s> for Assembler<'_, 's> {
    const COUNTS_INCLUDES: bool = false;

    #[inline]
    fn lex_line(&mut self, text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
        let next = lexer::lex_line(text, start, self.line_markers.shown(file), tokens);
        if tokens.first().is_some_and(|first| first.kind == Kind::Hash) {
            self.line_markers.take(tokens, file, next, self.diagnostics.sources());
        }
        next
    }

    #[inline]
    fn directive(&self, statement: &[Token<'s>]) -> Option<syntax::Directive> {
        if let Directive::Shared(directive) = self.prescan.directive(statement)? { Some(directive) } else { None }
    }

    fn define_label(&mut self, name: &Token<'s>) -> Result<()> {
        let at = self.emitter.statement_start();
        self.expressions.symbols.define_label(name, at, &mut self.emitter.memory.module)?;
        self.emitter.note_label();
        self.emitter.memory.module.check_size(name.span)
    }

    #[inline]
    fn statement(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let outcome = self.read_statement(statement, macros).map_err(|error| self.explain(error, statement));
        self.emitter.start_statement();
        if self.emitter.is_hopeless() {
            let overflow = self.emitter.memory.overflows(&self.options.places, Diagnostic::fatal).pop();
            return overflow.map_or(outcome, Err);
        }
        self.emitter.memory.module.check_size(statement[0].span)?;
        outcome
    }

    fn is_constant(&mut self, body: &[Token<'s>]) -> bool {
        let is_expression =
            self.prescan.mnemonic(&body[0]).is_none() && self.expressions.recognizes(body, &self.emitter.memory.module);
        // A constant's body is read at once, so a faulty token gets its message. An alias may never be read.
        is_expression || check_tokens(body).is_err()
    }

    fn define_constant(&mut self, name: &Token<'s>, body: &[Token<'s>]) -> Result<()> {
        self.expressions.define_constant(name, body, &mut self.emitter, self.diagnostics)?;
        self.emitter.memory.module.check_size(name.span)
    }

    fn forget_constant(&mut self, name: &Token<'s>) -> Result<()> {
        self.expressions.symbols.forget(name, &mut self.emitter.memory.module)
    }

    fn is_defined(&self, name: &Token<'s>) -> bool {
        self.expressions.symbols.is_defined(name, &self.emitter.memory.module)
    }

    fn evaluate_now(&mut self, mut expression: Cursor<'_, 's>) -> Result<i64> {
        let (value, span) = self.expressions.value_now(&mut expression, &mut self.emitter, self.diagnostics)?;
        let module = &self.emitter.memory.module;
        module.check_size(span)?;
        expression.finish()?;
        match value.anchor {
            Some(anchor) => Err(anchor.refuse(module, span)),
            None => Ok(value.number),
        }
    }

    fn text(&self, operand: Cursor<'_, 's>) -> Result<Vec<u8>> {
        lexing::double_quoted(operand, lexer::escape)
    }

    fn notes(&mut self) -> Option<&mut Notes<'s>> {
        self.emitter.memory.module.notes.as_deref_mut()
    }

    fn includes(&mut self) -> &mut Includes<'s> {
        &mut self.includes
    }

    fn diagnostics(&mut self) -> &mut Diagnostics<'s> {
        self.diagnostics
    }
}
