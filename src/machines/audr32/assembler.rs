//! The lines of all inputs to one module.

use super::directive::{self, Directive};
use super::file_scope::FileScopes;
use super::ignored_not::DroppedNots;
use super::image::Image;
use super::ranges::{Ranges, Room};
use super::register_labels::RegisterLabels;
use super::stale_flags::StaleFlags;
use super::symbols::Definitions;
use super::{GRAMMAR, lexer};
use crate::object::{Node, Quantity, Value};
use crate::source::{Diagnostic, Diagnostics, Folder, Includes, Result, Span, limits, quoted};
use crate::syntax::lexing::{self, check_tokens};
use crate::syntax::{self, Cursor, ExprParser, Kind, MacroHost, MacroNames, Names, Token, expected_names, span_of};
use crate::target::Job;

const INCLUDE_ORDER: &[Folder] = &[Folder::Current, Folder::Includer, Folder::IncludePath];

pub struct Assembler<'s> {
    pub image: Image<'s>,
    pub names: Names<'s>,
    pub definitions: Definitions,
    pub file_scopes: FileScopes,
    pub diagnostics: Diagnostics<'s>,
    pub includes: Includes<'s>,
    pub parser: ExprParser,
    /// The base that an `mf` header gives, if there is one.
    pub header_base: Option<u32>,
    /// What `$` means in the statement that is being read.
    statement_start: Node,

    pub ranges: Ranges,
    pub register_labels: RegisterLabels,
    pub stale_flags: StaleFlags,
    /// The name and the value of each pointer's base that stands where a size could.
    pub named_bases: Vec<(Token<'s>, Quantity)>,
    dropped_nots: DroppedNots,
}

impl<'s> Assembler<'s> {
    pub fn new(mut image: Image<'s>, job: &'s Job, mut diagnostics: Diagnostics<'s>) -> Self {
        let mut names = Names::default();
        for define in &job.defines {
            names.predefine(&mut image.module, &define.name, define.value, &mut diagnostics);
        }
        Self {
            includes: Includes::new(diagnostics.sources(), INCLUDE_ORDER, &job.include_path),
            statement_start: Node::Here(image.here()),
            image,
            names,
            definitions: Definitions::default(),
            file_scopes: FileScopes::default(),
            diagnostics,
            parser: ExprParser::default(),
            header_base: None,
            ranges: Ranges::default(),
            register_labels: RegisterLabels::default(),
            stale_flags: StaleFlags::default(),
            named_bases: Vec::new(),
            dropped_nots: DroppedNots::default(),
        }
    }

    /// Makes room for the names of so much source, in place of growing the tables again and again.
    pub fn expect_text(&mut self, length: usize) {
        // A name that is used before its definition has two symbols.
        let symbols = 2 * expected_names(length);
        self.names.expect_text(length);
        self.image.module.symbols.reserve(symbols);
        self.file_scopes.reserve(symbols);
    }

    /// A header counts as bytes written.
    pub fn start_with_header(&mut self, header: [u32; 4], base: u32) {
        self.image.emit(header.map(u32::to_be_bytes).as_flattened());
        self.image.wrap_around(self.image.module.fragments[0].span);
        (self.header_base, self.statement_start) = (Some(base), Node::Here(self.image.here()));
    }

    /// Reads an expression that goes into the output.
    #[inline(always)]
    pub fn value(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(Quantity, Span)> {
        let value = self.unchecked_value(cursor)?;
        if !self.is_sure_to_fit(value.0) {
            self.ranges.check(Room::Dword, value, &mut self.diagnostics);
        }
        Ok(value)
    }

    /// Most values are a number of 32 bits, or a label above.
    #[inline(always)]
    pub fn is_sure_to_fit(&self, value: Quantity) -> bool {
        let module = &self.image.module;
        match value {
            Quantity::Known(number) => Room::Dword.holds(number),
            Quantity::Later(expr) => {
                matches!(*module.exprs.nodes(expr), [Node::Symbol(only)] if module.symbols[only].value.location().is_some())
            }
        }
    }

    #[inline]
    pub fn unchecked_value(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(Quantity, Span)> {
        let start = *cursor;
        self.parse(cursor)?;
        Ok((self.image.module.exprs.keep(self.parser.nodes()), span_of(cursor.since(start))))
    }

    /// Leaves the nodes in the parser.
    #[inline]
    pub fn parse(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let (start, module) = (*cursor, &mut self.image.module);
        let second_reading = self.parser.parse_both_ways(&GRAMMAR, cursor, |token| match token.kind {
            Kind::Number | Kind::Character => Ok(Node::Number(token.value)),
            Kind::Dollar => Ok(self.statement_start),
            Kind::Name if lexer::register(token).is_some() => Err(register_in_value(token)),
            Kind::Name => {
                let latest = self.names.intern(module, token);
                let symbol = self.file_scopes.use_in(self.includes.current(), latest, token.span, module);
                module.note_use(symbol, token.span);
                Ok(match module.symbols[symbol].value {
                    Value::Constant(number) if !self.definitions.holds_address(symbol) => Node::Number(number),
                    _ => Node::Symbol(symbol),
                })
            }
            _ => Err(token.unexpected("a value")),
        })?;
        if let Some(reading) = second_reading {
            reading.compare(self.parser.nodes(), module, &mut self.diagnostics)?;
        }
        self.dropped_nots.check(cursor.since(start), &mut self.diagnostics);
        lexer::check_signed_numbers(cursor.since(start))
    }

    /// Binds the names, and makes the checks that need every definition.
    pub fn finish(&mut self) {
        self.file_scopes.bind(&mut self.image.module, &mut self.diagnostics);
        self.names.finish(&mut self.image.module);
        self.check_stand_ins();
        self.check_named_bases();
        self.register_labels.check(&mut self.diagnostics);
    }

    #[inline(always)]
    fn assemble(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let word = &statement[0];
        let operands = Cursor::after(word, &statement[1..]);
        match lexer::mnemonic(word) {
            Some(instruction) => self.instruction(instruction, statement, operands),
            None => self.own_directive(
                directive::named(word).ok_or_else(|| directive::unknown(word, macros, &self.diagnostics))?,
                statement,
                operands,
            ),
        }
    }
}

#[cold]
pub fn register_in_value(register: &Token) -> Diagnostic {
    Diagnostic::error(register.span, format!("the register {} cannot be part of a value", quoted(register.text)))
        .help("in a pointer, the offset follows a colon: `[bx:4]`")
}

impl<'s> MacroHost<'s> for Assembler<'s> {
    const COUNTS_INCLUDES: bool = false;

    fn lex_line(&mut self, text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
        lexer::lex_line(text, start, file, tokens, &mut self.dropped_nots)
    }

    #[inline]
    fn directive(&self, statement: &[Token<'s>]) -> Option<syntax::Directive> {
        if let Directive::Shared(directive) = directive::named(&statement[0])? { Some(directive) } else { None }
    }

    fn define_label(&mut self, name: &Token<'s>) -> Result<()> {
        self.stale_flags = StaleFlags::default();
        if let Some(register) = lexer::register(name) {
            self.register_labels.note_label(register, name);
        }
        self.label(name)?;
        self.image.module.check_size(name.span)
    }

    #[inline]
    fn statement(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let outcome = self.assemble(statement, macros).or_else(|error| check_tokens(statement).and(Err(error)));
        let span = statement[0].span;
        self.image.wrap_around(span);
        self.statement_start = Node::Here(self.image.here());
        limits::OUTPUT_SIZE.check(self.image.len(), span)?;
        self.image.module.check_size(span).and(outcome)
    }

    fn is_constant(&mut self, body: &[Token<'s>]) -> bool {
        let is_term = |token: &Token| lexer::is_term(token) && lexer::register(token).is_none();
        let is_expression = lexer::mnemonic(&body[0]).is_none() && self.parser.recognizes(&GRAMMAR, body, is_term);
        // A faulty token is reported as a constant's body is read, and an alias may never be.
        is_expression || check_tokens(body).is_err()
    }

    fn define_constant(&mut self, name: &Token<'s>, body: &[Token<'s>]) -> Result<()> {
        directive::refuse_register(name)?;
        let parsed = check_tokens(body).and_then(|()| self.parse(&mut Cursor::over(body)));
        let nodes = self.diagnostics.report(parsed).map(|()| self.parser.nodes());
        self.names.define_constant(&mut self.image.module, name, body, nodes)?;
        self.image.module.check_size(name.span)
    }

    fn forget_constant(&mut self, name: &Token<'s>) -> Result<()> {
        self.names.forget(&mut self.image.module, name).map(|_| ())
    }

    fn is_defined(&self, name: &Token<'s>) -> bool {
        self.names.is_defined(&self.image.module, name)
    }

    fn evaluate_now(&mut self, mut expression: Cursor<'_, 's>) -> Result<i64> {
        let (value, span) = self.value_now(&mut expression)?;
        self.image.module.check_size(span)?;
        expression.finish()?;
        value.anchor.map_or(Ok(value.number), |anchor| Err(anchor.refuse(&self.image.module, span)))
    }

    fn text(&self, operand: Cursor<'_, 's>) -> Result<Vec<u8>> {
        lexing::double_quoted(operand, lexer::escape)
    }

    fn includes(&mut self) -> &mut Includes<'s> {
        &mut self.includes
    }

    fn diagnostics(&mut self) -> &mut Diagnostics<'s> {
        &mut self.diagnostics
    }
}
