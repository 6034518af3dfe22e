//! The assembler: one source, with its includes, to a module and its [`Outline`].
//!
//! The core's [`MacroLayer`] runs the loop. It deals with includes, conditions and macros, and hands every label,
//! constant and statement to the [`Assembler`], which passes it on to one of its parts:
//!
//! - [`instruction`] and [`directive`] each read one kind of statement, with the help of the next three.
//! - [`entries`] records the statements for a report.
//! - [`expression`] reads values, and owns the [`symbols`] that they name.
//! - [`emitter`] holds the module, and gives each statement its fragment.
//!
//! One assembler reads both dialects. [`community`] lists the statements that the second adds.

mod community;
mod directive;
mod emitter;
mod entries;
mod expression;
mod faults;
pub mod grammar;
mod instruction;
mod keywords;
pub mod lexer;
mod namesakes;
mod operand;
mod options;
pub mod outline;
mod prescan;
mod strings;
mod symbols;
pub mod underscores;
mod unknown;
mod vocabulary;

use self::community::Extension;
use self::directive::{DirectiveReader, DirectiveState};
use self::emitter::Emitter;
pub use self::emitter::Grain;
use self::expression::Expressions;
use self::faults::foreign;
use self::faults::skips::Skipping;
pub use self::grammar::GRAMMAR;
use self::grammar::split_operands;
use self::instruction::InstructionReader;
pub use self::options::Options;
use self::outline::Outline;
use self::outline::entry::Entry;
pub use self::prescan::Prescan;
use self::strings::{Escapes, string_bytes};
use self::symbols::Symbols;
pub use self::vocabulary::vocabulary;
use super::Dialect;
use super::isa::{HCF_ROW, Instruction};
use crate::object::{Module, Notes};
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Folder, Includes, Result, Span};
use crate::syntax::{self, Cursor, Kind, MacroHost, MacroLayer, MacroNames, Token, span_of, spell};
use crate::target::Job;

const INCLUDE_ORDER: &[Folder] = &[Folder::Includer, Folder::IncludePath, Folder::Current];

pub struct Assembled<'s> {
    pub module: Module<'s>,
    pub outline: Outline<'s>,
    /// The caller drops these if it reads the module again.
    pub diagnostics: Diagnostics<'s>,
}

/// `diagnostics` is an empty list, which comes back with the module's messages.
pub fn assemble<'s>(
    file: FileId,
    options: Options<'s>,
    prescan: Prescan<'s>,
    job: &'s Job,
    diagnostics: Diagnostics<'s>,
) -> Assembled<'s> {
    let mut assembler = Assembler::new(file, options, prescan, job, diagnostics);
    let mut macros = MacroLayer::new(job.wanted.debug_info, job.wanted.transcript);
    macros.read(file, &mut assembler);
    if let Some(notes) = &mut assembler.emitter.module.notes {
        notes.macros = macros.into_notes();
    }
    assembler.finish(file)
}

struct Assembler<'s> {
    emitter: Emitter<'s>,
    expressions: Expressions<'s>,
    skipping: Skipping,
    has_relative_jump: bool,
    directive_state: DirectiveState,
    /// The last statement has items, so that a bare line of them may go on with it.
    follows_data: bool,
    /// Present only for a report.
    entries: Option<Vec<Entry>>,
    options: Options<'s>,
    includes: Includes<'s>,
    diagnostics: Diagnostics<'s>,
}

impl<'s> Assembler<'s> {
    fn new(
        file: FileId,
        options: Options<'s>,
        prescan: Prescan<'s>,
        job: &'s Job,
        mut diagnostics: Diagnostics<'s>,
    ) -> Self {
        let sources = diagnostics.sources();
        let mut emitter = Emitter::new(options.grain, job.wanted.debug_info);
        let mut symbols = Symbols::new(prescan, options.is_relaxed);
        symbols.predefine(options.defines, &mut emitter.module, &mut diagnostics);
        symbols.expect_text(sources.bytes(file).len());
        Self {
            emitter,
            expressions: Expressions::new(symbols),
            skipping: Skipping::None,
            has_relative_jump: false,
            directive_state: DirectiveState::default(),
            follows_data: false,
            entries: options.keeps_entries.then(Vec::new),
            options,
            includes: Includes::new(sources, INCLUDE_ORDER, &job.include_path),
            diagnostics,
        }
    }

    #[inline]
    fn instruction_reader(&mut self) -> InstructionReader<'_, 's> {
        let Self { emitter, expressions, skipping, has_relative_jump, entries, options, diagnostics, .. } = self;
        InstructionReader { emitter, expressions, skipping, has_relative_jump, entries, options, diagnostics }
    }

    fn directive_reader(&mut self) -> DirectiveReader<'_, 's> {
        let Self {
            emitter,
            expressions,
            skipping,
            directive_state: state,
            follows_data,
            entries,
            options,
            diagnostics,
            ..
        } = self;
        DirectiveReader { emitter, expressions, skipping, state, follows_data, entries, options, diagnostics }
    }

    /// `follows_data` speaks of the statement before this one.
    #[inline(never)]
    fn extension(
        &mut self,
        extension: Extension,
        statement: &[Token<'s>],
        operands: Cursor<'_, 's>,
        follows_data: bool,
    ) -> Result<()> {
        match extension {
            Extension::Hcf => self.instruction_reader().read(HCF_ROW.1, statement, operands.rest()),
            Extension::BareDirective(directive) => self.directive_reader().read(directive, statement, operands),
            Extension::BareEqu => unreachable!("the macro layer takes a definition"),
            Extension::BareData if follows_data => {
                self.directive_reader().read(keywords::C_DATA, statement, Cursor::over(statement))
            }
            Extension::BareData => {
                // The rest of a table needs no message of its own.
                self.follows_data = true;
                Err(community::data_out_of_place(&statement[0]))
            }
            Extension::Incpack => {
                let path = self.text(operands)?;
                let file = self.includes.find(&path, span_of(statement))?;
                let bytes = self.diagnostics.sources().bytes(file);
                self.directive_reader().packed_file(statement, bytes);
                Ok(())
            }
            Extension::Incbin => Err(community::incbin(&statement[0])),
        }
    }

    /// For a statement whose first word is no instruction, directive or macro.
    #[cold]
    fn unknown(&mut self, statement: &[Token<'s>], macros: MacroNames, follows_data: bool) -> Result<()> {
        let dialect = self.options.dialect;
        if let [b'.' | b'#', ..] = statement[0].text {
            self.diagnostics.push(unknown::directive(statement, dialect, &self.diagnostics));
            return Ok(());
        }
        // The uses of a constant that is defined in another assembler's way need no message of their own.
        let defined = match statement {
            [name, ..] if foreign::body_of_definition(statement).is_some() => Some(name),
            [word, name, ..] if dialect == Dialect::NosLink && community::is_bare_equ(word) => Some(name),
            _ => None,
        };
        if let Some(name) = defined.filter(|name| name.kind == Kind::Name) {
            self.expressions.symbols.silence(name, &mut self.emitter.module)?;
        }
        let hint = community::more_items_hint(statement).filter(|_| follows_data && dialect.is_community());
        Err(unknown::statement(statement, macros, dialect, &self.diagnostics).hint(hint))
    }

    /// The error for a statement that has failed. A `//` says more than `error` does.
    #[cold]
    fn explain(&mut self, error: Diagnostic, statement: &[Token<'s>]) -> Diagnostic {
        // The fault may be a symbol that was taken for a register.
        // Asking about each word notes it for a second reading.
        for token in statement {
            self.expressions.symbols.register(token, &self.emitter.module);
        }
        match foreign::slash_comment(statement) {
            Some(comment) => comment.unexpected(""),
            None => community::explain_packed_text(error, statement, self.options.dialect),
        }
    }

    /// Whether the body of a definition is the mnemonic `hcf`, which gives way to a symbol of that spelling.
    fn is_lone_hcf(&mut self, body: &[Token<'s>]) -> bool {
        let [word] = body else { return false };
        self.options.dialect.is_community()
            && word.is_word(HCF_ROW.0)
            && self.expressions.symbols.claim_as_keyword(word, &self.emitter.module)
    }

    #[inline(always)]
    fn check_size(&self, span: Span) -> Result<()> {
        self.emitter.check_size(span)?;
        self.expressions.check_size(span)?;
        self.emitter.module.check_notes(span)
    }

    fn finish(mut self, file: FileId) -> Assembled<'s> {
        let mut outline = self.expressions.finish(&mut self.emitter.module, &mut self.diagnostics);
        let module = self.emitter.finish(Span::start_of(file, ChainId::ROOT), &mut outline);
        self.directive_state.finish(&mut outline);
        outline.file = Some(file);
        outline.has_relative_jump = self.has_relative_jump;
        outline.entries = self.entries.unwrap_or_default();
        Assembled { module, outline, diagnostics: self.diagnostics }
    }
}

impl<'s> MacroHost<'s> for Assembler<'s> {
    const COUNTS_INCLUDES: bool = true;

    fn lex_line(&mut self, text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
        lexer::lex_line(self.options.dialect, text, start, file, tokens)
    }

    #[inline]
    fn split_label<'t>(tokens: &'t [Token<'s>]) -> Option<(&'t Token<'s>, &'t [Token<'s>])> {
        lexer::split_label(tokens)
    }

    #[inline]
    fn directive(&self, statement: &[Token<'s>]) -> Option<syntax::Directive> {
        keywords::shared_directive(&statement[0])
    }

    #[inline]
    fn is_bare_equ(&self, word: &Token<'s>) -> bool {
        self.options.dialect.is_community() && community::is_bare_equ(word)
    }

    fn split_list<'t>(tokens: &'t [Token<'s>]) -> Vec<&'t [Token<'s>]> {
        split_operands(tokens).collect()
    }

    fn define_label(&mut self, name: &Token<'s>) -> Result<()> {
        let at = self.emitter.name_here();
        self.expressions.symbols.define_label(name, at, &mut self.emitter.module)
    }

    #[inline]
    fn statement(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let follows_data = std::mem::take(&mut self.follows_data);
        let word = &statement[0];
        let mut operands = Cursor::after(word, &statement[1..]);
        operands.eat(Kind::Comma);
        let outcome = if let Some(instruction) = Instruction::named(word.keyword()) {
            self.instruction_reader().read(instruction, statement, operands.rest())
        } else if let Some(directive) = keywords::directive(word) {
            self.directive_reader().read(directive, statement, operands)
        } else if let Some(extension) = Extension::of(statement).filter(|_| self.options.dialect.is_community()) {
            self.extension(extension, statement, operands, follows_data)
        } else {
            return self.unknown(statement, macros, follows_data);
        };
        let outcome = outcome.map_err(|error| self.explain(error, statement));
        self.emitter.end_statement();
        self.check_size(word.span)?;
        outcome
    }

    fn is_constant(&mut self, body: &[Token<'s>]) -> bool {
        !self.is_lone_hcf(body) && self.expressions.is_constant(body, &self.emitter.module)
    }

    fn define_constant(&mut self, name: &Token<'s>, body: &[Token<'s>]) -> Result<()> {
        self.follows_data = false;
        self.expressions.define_constant(name, body, &mut self.emitter, &mut self.diagnostics)?;
        self.check_size(name.span)
    }

    fn forget_constant(&mut self, name: &Token<'s>) -> Result<()> {
        self.expressions.symbols.forget(name, &mut self.emitter.module)
    }

    fn is_defined(&self, name: &Token<'s>) -> bool {
        self.expressions.symbols.is_defined(name, &self.emitter.module)
    }

    fn evaluate_now(&mut self, expression: Cursor<'_, 's>) -> Result<i64> {
        self.expressions.value_now(expression, &mut self.emitter, &mut self.diagnostics)
    }

    fn text(&self, operand: Cursor<'_, 's>) -> Result<Vec<u8>> {
        Ok(match operand.rest() {
            [] => return Err(operand.expected("some text")),
            [string] if string.kind == Kind::String => string_bytes(string, Escapes::Plain).collect(),
            [open, path @ .., close] if open.kind == Kind::Less && close.kind == Kind::Greater => spell(path),
            bare => spell(bare),
        })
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
