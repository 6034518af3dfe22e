//! One source, with its includes, added to the program.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::assembly::{Assembly, Task, Work};
use super::directive::Directive;
use super::foresight::{Fact, Facts, Forgotten, NameSet};
use super::keywords::is_device_or_skip;
use super::memory::Segment;
use super::pool::Pool;
use super::{GRAMMAR, Nova, lexer};
use crate::object::{Location, SymbolId, Value, Visibility};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, FileId, Folder, Includes, Result, Span, quoted};
use crate::syntax::lexing::{self, check_tokens};
use crate::syntax::{
    self, Cursor, ExprParser, Kind, MacroHost, MacroLayer, MacroNames, NameKey, Names, ScopeId, Token,
};
use crate::target::Job;

const INCLUDE_ORDER: &[Folder] = &[Folder::Includer, Folder::IncludePath, Folder::Current];
const LINE_MARKERS: Limit = Limit { max: 1_000_000, unit: "line markers in a module" };

/// A source of the command line.
#[derive(Clone, Copy)]
pub struct Input {
    pub index: usize,
    pub file: FileId,
}

pub struct Assembler<'a, 's> {
    pub settings: &'s Nova,
    pub assembly: &'a mut Assembly<'s>,
    pub names: Names<'s>,
    pub parser: ExprParser,
    pub segment: Segment,
    /// The first word of the statement that is being read.
    pub start: Location,
    pub pools: [Pool; 4],
    /// Page zero from this input's first `.loc` there, to its last label so far.
    pub located: Option<Range<u32>>,
    /// The operands of `.glob`.
    pub globals: BTreeMap<SymbolId, Span>,
    pub input: Input,
    /// The file symbol, as an index into the symbol list.
    file_symbol: usize,
    pub facts: &'a mut Facts<'s>,
    pub forgotten: Forgotten<'s>,
    includes: Includes<'s>,
    /// What the last line marker calls each file that is being read.
    marked: HashMap<Span, FileId>,
    line_markers: u64,
    pub labels_like_instructions: HashMap<FileId, NameSet<'s>>,
    pub names_like_directives: OnceCell<Option<NameSet<'s>>>,
}

impl<'a, 's> Assembler<'a, 's> {
    pub fn new(
        settings: &'s Nova,
        job: &'s Job,
        input: Input,
        assembly: &'a mut Assembly<'s>,
        facts: &'a mut Facts<'s>,
    ) -> Self {
        let (sources, start) = (assembly.diagnostics.sources(), assembly.memory.end_of(Segment::Text));
        let locals = facts.iter().filter_map(|fact| match *fact {
            Fact::Local(index, name) if index == input.index => Some(name),
            _ => None,
        });
        Self {
            names: Names::with_only_locals(locals),
            file_symbol: assembly.scope.add_file(job.inputs[input.index].as_os_str().as_encoded_bytes(), start.offset),
            includes: Includes::new(sources, INCLUDE_ORDER, &job.include_path),
            settings,
            assembly,
            parser: ExprParser::default(),
            segment: Segment::Text,
            start,
            pools: Default::default(),
            located: None,
            globals: BTreeMap::new(),
            input,
            facts,
            forgotten: Forgotten::default(),
            marked: HashMap::default(),
            line_markers: 0,
            labels_like_instructions: HashMap::default(),
            names_like_directives: OnceCell::new(),
        }
    }

    pub fn assemble(mut self, job: &'s Job) {
        let Assembly { memory, diagnostics, .. } = self.assembly;
        let first_symbol = memory.module.symbols.next_idx();
        for define in &job.defines {
            self.names.predefine(&mut memory.module, &define.name, define.value, diagnostics);
        }
        let mut macros = MacroLayer::new(job.wanted.debug_info);
        self.names.expect_text(diagnostics.sources().bytes(self.input.file).len());
        macros.read(self.input.file, &mut self);
        for segment in Segment::ALL {
            self.place_pool(segment, None);
        }
        if let Some(Range { start, end }) = self.located {
            self.assembly.located.add(start..end.max(self.assembly.memory.length(Segment::Zero)));
        }
        let module = &mut self.assembly.memory.module;
        if let Some(notes) = &mut module.notes {
            notes.macros.extend(macros.into_notes());
        }
        self.names.finish(module);
        self.list_labels(first_symbol);
    }

    /// Symbols are made at their first mention, so theirs is the order of the list.
    fn list_labels(&mut self, first_symbol: SymbolId) {
        let Assembly { memory, diagnostics, .. } = self.assembly;
        let symbols = &mut memory.module.symbols;
        let is_label = |id: SymbolId| matches!(symbols[id].value, Value::At(_) | Value::Undefined);
        let listed = self.names.iter().filter(|&(key, id)| matches!(key, NameKey::Global(_)) && is_label(id));
        let mut listed: Vec<SymbolId> = listed.map(|(_, id)| id).collect();
        listed.sort_unstable();
        for (&id, &span) in &self.globals {
            if listed.binary_search(&id).is_ok() {
                symbols[id].visibility = Visibility::Public;
            } else {
                let is_label = matches!(symbols[id].value, Value::At(_) | Value::Undefined);
                let what = if is_label { "local to a scope or a macro call" } else { "a constant" };
                let message = format!("{} cannot be global, since it is {what}", quoted(symbols[id].name));
                diagnostics.push(Diagnostic::error(span, message));
            }
        }
        for id in listed {
            if self.settings.flags.all_global {
                self.assembly.memory.module.symbols[id].visibility = Visibility::Public;
            }
            self.assembly.list(id, first_symbol);
        }
    }

    /// Gives the task's index.
    #[inline]
    pub fn defer(&mut self, at: Location, span: Span, work: Work) -> usize {
        self.assembly.tasks.push(Task { at, span, file: self.file_symbol, work });
        self.assembly.tasks.len() - 1
    }

    /// Empties a line of `file` that is a marker of the C preprocessor. The line after it starts at `next`.
    #[inline(never)]
    fn take_line_marker(&mut self, line: &mut Vec<Token<'s>>, file: Span, next: usize) {
        let Some(mark) = lexer::line_mark(line) else { return };
        // Lexing cannot fail, so one marker too many is left to be refused as a statement.
        if LINE_MARKERS.spend(&mut self.line_markers, 1, file).is_ok() {
            self.marked.insert(file, self.assembly.diagnostics.sources().renumbered(file.file, next, mark));
            line.clear();
        }
    }

    /// A name that starts with `.` becomes local at its second definition.
    fn prepare_to_define(&mut self, name: &Token<'s>) -> Result<()> {
        if name.text[0] == b'.' && matches!(self.names.key(name), NameKey::Global(_)) && self.is_defined(name) {
            self.facts.insert(Fact::Local(self.input.index, name.text));
            self.names.make_local(name.text);
        }
        self.settings.check_name(name)
    }
}

impl<'s> MacroHost<'s> for Assembler<'_, 's> {
    const COUNTS_INCLUDES: bool = false;

    #[inline]
    fn lex_line(&mut self, text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize {
        let shown = self.marked.get(&file).map_or(file, |&marked| Span { file: marked, ..file });
        let next = lexer::lex_line(text, start, shown, tokens);
        if tokens.first().is_some_and(|first| first.kind == Kind::Hash) {
            self.take_line_marker(tokens, file, next);
        }
        next
    }

    #[inline]
    fn directive(&self, statement: &[Token<'s>]) -> Option<syntax::Directive> {
        if let Directive::Shared(directive) = self.directive_of(statement)? { Some(directive) } else { None }
    }

    fn define_label(&mut self, name: &Token<'s>) -> Result<()> {
        self.prepare_to_define(name)?;
        let module = &mut self.assembly.memory.module;
        let id = self.names.intern(module, name);
        let symbol = &mut module.symbols[id];
        if symbol.is_defined_here() {
            return Err(symbol.defined_again(name.span));
        }
        (symbol.value, symbol.span) = (Value::At(self.start), name.span);
        if name.text[0] != b'.' && matches!(self.names.key(name), NameKey::Global(_)) {
            self.names.open_scope(ScopeId::under(id));
        }
        if let (Segment::Zero, Some(located)) = (self.segment, &mut self.located) {
            located.end = self.start.offset + 1;
        }
        module.check_size(name.span)
    }

    #[inline]
    fn statement(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let outcome = if let Some(mnemonic) = self.mnemonic(&statement[0]) {
            self.instruction(mnemonic, statement)
        } else if let Some(directive) = self.directive_of(statement) {
            self.own_directive(directive, statement)
        } else {
            self.bare_value(statement, macros)
        };
        let outcome = outcome.or_else(|error| {
            LINE_MARKERS.check(self.line_markers, statement[0].span).and(check_tokens(statement)).and(Err(error))
        });
        self.start = self.assembly.memory.end_of(self.segment);
        if self.assembly.memory.is_hopeless(self.segment) {
            return self.assembly.overflows(Diagnostic::fatal).pop().map_or(outcome, Err);
        }
        self.assembly.memory.module.check_size(statement[0].span).and(outcome)
    }

    fn is_constant(&mut self, body: &[Token<'s>]) -> bool {
        let is_keyword = matches!(body, [word] if is_device_or_skip(word) && !self.is_constant_instead(word));
        let settings = self.settings;
        let is_term = |token: &Token| match token.kind {
            Kind::Name => settings.check_name(token).is_ok(),
            kind => matches!(kind, Kind::Number | Kind::Character | Kind::Dot),
        };
        // A faulty token is reported as a constant's body is read, and an alias may never be.
        (!is_keyword && self.mnemonic(&body[0]).is_none() && self.parser.recognizes(&GRAMMAR, body, is_term))
            || check_tokens(body).is_err()
    }

    fn define_constant(&mut self, name: &Token<'s>, body: &[Token<'s>]) -> Result<()> {
        self.prepare_to_define(name)?;
        let Assembly { memory, scope, .. } = self.assembly;
        if is_device_or_skip(name) || scope.global(&memory.module, name.text).is_some() {
            self.facts.insert(self.forgotten.constant(self.input.index, name.text));
        }
        let parsed = check_tokens(body).and_then(|()| self.parse(&mut Cursor::over(body)));
        let nodes = self.assembly.diagnostics.report(parsed).map(|_| self.parser.nodes());
        self.names.define_constant(&mut self.assembly.memory.module, name, body, nodes)?;
        self.assembly.memory.module.check_size(name.span)
    }

    fn forget_constant(&mut self, name: &Token<'s>) -> Result<()> {
        if self.names.forget(&mut self.assembly.memory.module, name)? {
            self.forgotten.add(name.text);
        }
        Ok(())
    }

    fn is_defined(&self, name: &Token<'s>) -> bool {
        self.names.is_defined(&self.assembly.memory.module, name)
    }

    fn evaluate_now(&mut self, mut expression: Cursor<'_, 's>) -> Result<i64> {
        let (item, span) = self.item_now(&mut expression)?;
        self.assembly.memory.module.check_size(span)?;
        expression.finish()?;
        item.anchor.map_or(Ok(item.number), |anchor| Err(anchor.refuse(&self.assembly.memory.module, span)))
    }

    fn text(&self, operand: Cursor<'_, 's>) -> Result<Vec<u8>> {
        lexing::double_quoted(operand, lexer::escape)
    }

    fn includes(&mut self) -> &mut Includes<'s> {
        &mut self.includes
    }

    fn diagnostics(&mut self) -> &mut Diagnostics<'s> {
        &mut self.assembly.diagnostics
    }
}
