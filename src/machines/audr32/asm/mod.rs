//! The assembler: the lines of all inputs to one module.
//!
//! The core's [`MacroLayer`] runs the loop. It deals with includes, conditions and macros, and hands every label,
//! constant and statement to the [`Assembler`], which passes it on to one of its parts:
//!
//! - [`instruction`] and [`directive`] each read one kind of statement, with the help of the next two.
//! - [`expression`] reads values, and owns the [`symbols`] that they name.
//! - [`emitter`] holds the module, and knows the address of its next byte.

mod directive;
mod emitter;
mod expression;
mod faults;
mod file_scope;
mod grammar;
mod instruction;
mod keywords;
mod lexer;
mod operand;
mod symbols;
mod unknown;
mod vocabulary;

use self::directive::DirectiveReader;
use self::emitter::Emitter;
use self::expression::Expressions;
use self::faults::InstructionChecks;
use self::faults::ranges::{Ranges, Room};
pub use self::file_scope::definition;
pub use self::grammar::GRAMMAR;
use self::instruction::InstructionReader;
use self::keywords::Directive;
use self::symbols::Symbols;
pub use self::vocabulary::vocabulary;
use super::isa::DWORD;
use crate::link::Plan;
use crate::object::{Fixup, FragmentId, Location, Module, Node, Notes, Quantity, SymbolId};
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Folder, Includes, Place, Result, Span, limits};
use crate::syntax::lexing::{self, check_tokens};
use crate::syntax::{self, Cursor, MacroHost, MacroLayer, MacroNames, Token};
use crate::target::Job;

const INCLUDE_ORDER: &[Folder] = &[Folder::Current, Folder::Includer, Folder::IncludePath];

pub struct Options {
    /// The address of the output's first byte.
    pub base: u32,
    pub header: Option<Header>,
}

/// Bytes that go before the program, and so move its labels.
pub struct Header {
    pub bytes: Vec<u8>,
    /// Where in those bytes the address of `main` goes.
    pub entry_offset: u32,
}

/// All that the linker needs.
pub struct Assembled<'s> {
    pub module: Module<'s>,
    pub plan: Plan,
    /// How many bytes the program has, with its header.
    pub length: u64,
    pub ranges: Ranges,
    /// The last definition of `main`.
    pub main: Option<SymbolId>,
}

/// There is at least one file.
pub fn assemble<'s>(
    files: &[FileId],
    options: &Options,
    job: &'s Job,
    diagnostics: &mut Diagnostics<'s>,
) -> Assembled<'s> {
    let mut assembler = Assembler::new(files, options, job, diagnostics.fork());
    let mut macros = MacroLayer::new(job.wanted.debug_info, job.wanted.transcript);
    for &file in files {
        if !assembler.diagnostics.has_fatal_error() {
            macros.read(file, &mut assembler);
        }
    }
    if let Some(notes) = &mut assembler.emitter.module.notes {
        notes.macros = macros.into_notes();
    }
    assembler.finish(options, diagnostics)
}

struct Assembler<'s> {
    emitter: Emitter<'s>,
    expressions: Expressions<'s>,
    instruction_checks: InstructionChecks<'s>,
    /// The base that the header states, if there is a header.
    header_base: Option<u32>,
    includes: Includes<'s>,
    diagnostics: Diagnostics<'s>,
}

impl<'s> Assembler<'s> {
    fn new(files: &[FileId], options: &Options, job: &'s Job, mut diagnostics: Diagnostics<'s>) -> Self {
        let sources = diagnostics.sources();
        let start = Span::start_of(files[0], ChainId::ROOT);
        let mut emitter = Emitter::new(options.base, start, job.wanted.debug_info);
        if let Some(header) = &options.header {
            emitter.emit(&header.bytes);
            emitter.wrap_around(start);
        }
        let mut symbols = Symbols::default();
        symbols.predefine(&job.defines, &mut emitter.module, &mut diagnostics);
        symbols.expect_text(files.iter().map(|&file| sources.bytes(file).len()).sum(), &mut emitter.module);
        Self {
            expressions: Expressions::new(symbols, emitter.here()),
            emitter,
            instruction_checks: InstructionChecks::default(),
            header_base: options.header.as_ref().map(|_| options.base),
            includes: Includes::new(sources, INCLUDE_ORDER, &job.include_path),
            diagnostics,
        }
    }

    /// What a name means depends on the file that uses it, so this comes before any name is read.
    #[inline]
    fn note_current_file(&mut self) {
        self.expressions.symbols.enter_file(self.includes.current());
    }

    #[inline]
    fn read_statement(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let Self { emitter, expressions, instruction_checks: checks, header_base, includes, diagnostics } = self;
        let word = &statement[0];
        if let Some(instruction) = keywords::mnemonic(word) {
            InstructionReader { emitter, expressions, checks, diagnostics }.read(instruction, statement)
        } else if let Some(directive) = keywords::directive(word) {
            checks.stale_flags.note_directive();
            let header_base = *header_base;
            DirectiveReader { emitter, expressions, includes, header_base, diagnostics }.read(directive, statement)
        } else {
            Err(unknown::statement(statement, macros, diagnostics))
        }
    }

    fn finish(mut self, options: &Options, diagnostics: &mut Diagnostics<'s>) -> Assembled<'s> {
        // After a fatal error some lines are unread, so what seems wrong with a name may not be.
        if !self.diagnostics.has_fatal_error() {
            self.expressions.symbols.finish(&mut self.emitter, &mut self.diagnostics);
            self.instruction_checks.finish(&self.expressions.symbols, &self.emitter.module, &mut self.diagnostics);
            if let Some(header) = &options.header {
                self.put_entry_in(header);
            }
        }
        diagnostics.append(self.diagnostics);
        let main = self.expressions.symbols.main(&self.emitter.module);
        let length = self.emitter.len();
        let (module, plan) = self.emitter.finish();
        Assembled { module, plan, length, ranges: self.expressions.into_ranges(), main }
    }

    fn put_entry_in(&mut self, header: &Header) {
        let module = &mut self.emitter.module;
        let Some(main) = self.expressions.symbols.main(module) else {
            let message = "`main` is not defined, and an mf file starts there";
            self.diagnostics.push(Diagnostic::error(Place::Nowhere, message));
            return;
        };
        self.expressions.symbols.check_entry(main, module, &mut self.diagnostics);
        let at = Location { fragment: FragmentId::new(0), offset: header.entry_offset };
        let expr = module.exprs.add(&[Node::Symbol(main)]);
        let span = module.symbols[main].span;
        self.expressions.check_range(Room::Dword, (Quantity::Later(expr), span), &mut self.diagnostics);
        module.fixups.push(Fixup { at, expr, field: &DWORD, span });
    }
}

impl<'s> MacroHost<'s> for Assembler<'s> {
    const COUNTS_INCLUDES: bool = false;

    fn lex_line(&mut self, text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
        lexer::lex_line(text, start, file, tokens, self.expressions.dropped_nots())
    }

    #[inline]
    fn directive(&self, statement: &[Token<'s>]) -> Option<syntax::Directive> {
        if let Directive::Shared(directive) = keywords::directive(&statement[0])? { Some(directive) } else { None }
    }

    fn define_label(&mut self, name: &Token<'s>) -> Result<()> {
        self.note_current_file();
        self.instruction_checks.note_label(name);
        self.expressions.symbols.define_label(name, self.emitter.here(), &mut self.emitter.module)?;
        self.emitter.module.check_size(name.span)
    }

    #[inline]
    fn statement(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        self.note_current_file();
        // If the statement has a faulty token, the message about that says more than any other.
        let outcome = self.read_statement(statement, macros).or_else(|error| check_tokens(statement).and(Err(error)));
        let span = statement[0].span;
        self.emitter.wrap_around(span);
        self.expressions.start_statement(self.emitter.here());
        limits::OUTPUT_SIZE.check(self.emitter.len(), span)?;
        self.emitter.module.check_size(span)?;
        outcome
    }

    fn is_constant(&mut self, body: &[Token<'s>]) -> bool {
        self.expressions.is_constant(body)
    }

    fn define_constant(&mut self, name: &Token<'s>, body: &[Token<'s>]) -> Result<()> {
        self.note_current_file();
        self.expressions.define_constant(name, body, &mut self.emitter.module, &mut self.diagnostics)?;
        self.emitter.module.check_size(name.span)
    }

    fn forget_constant(&mut self, name: &Token<'s>) -> Result<()> {
        self.expressions.symbols.forget(name, &mut self.emitter.module)
    }

    fn is_defined(&self, name: &Token<'s>) -> bool {
        self.expressions.symbols.is_defined(name, &self.emitter.module)
    }

    fn evaluate_now(&mut self, mut expression: Cursor<'_, 's>) -> Result<i64> {
        self.note_current_file();
        let (value, span) = self.expressions.value_now(&mut expression, &mut self.emitter, &mut self.diagnostics)?;
        self.emitter.module.check_size(span)?;
        expression.finish()?;
        match value.anchor {
            Some(anchor) => Err(anchor.refuse(&self.emitter.module, span)),
            None => Ok(value.number),
        }
    }

    fn text(&self, operand: Cursor<'_, 's>) -> Result<Vec<u8>> {
        lexing::double_quoted(operand, lexer::escape)
    }

    fn notes(&mut self) -> Option<&mut Notes<'s>> {
        self.emitter.module.notes.as_deref_mut()
    }

    fn includes(&mut self) -> &mut Includes<'s> {
        &mut self.includes
    }

    fn diagnostics(&mut self) -> &mut Diagnostics<'s> {
        &mut self.diagnostics
    }
}
