//! The first pass: it defines the names, does the directives, and gives each word its address.

use std::ops::RangeInclusive;

use index_vec::IndexVec;

use super::auto_index::AutoIndex;
use super::conditions::Conditions;
use super::entries::Entry;
use super::expression::{Evaluator, Point, one_too_many};
use super::keywords::{Definer, Directive, Meaning};
use super::lexer::{lex_line, without_dropped_bytes};
use super::memory::Memory;
use super::number::{DECIMAL, OCTAL};
use super::symbols::{Role, Symbols};
use super::text::{self, Packing};
use super::value::{Value, Word};
use super::{Draft, Statement, word};
use crate::machines::nova::isa::Cpu;
use crate::object::{Event, ModuleId, Transcript};
use crate::source::limits::Limit;
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Result, Span};
use crate::syntax::lexing::{split_label, statement_of};
use crate::syntax::{Cursor, Kind, Token, span_of};
use crate::target::Job;

const RADICES: RangeInclusive<u32> = 2..=DECIMAL;
const ENTRIES: Limit = Limit { max: 1_000_000, unit: "entries in a module" };

/// Reads the files as modules, up to any fatal error.
pub fn read<'s>(
    files: &[FileId],
    cpu: Cpu,
    job: &'s Job,
    memory: &mut Memory,
    diagnostics: &mut Diagnostics<'s>,
) -> IndexVec<ModuleId, Draft<'s>> {
    let mut drafts = IndexVec::new();
    let mut files = files.iter().peekable();
    while files.peek().is_some() && !diagnostics.has_fatal_error() {
        let mut reader = ModuleReader::new(drafts.next_idx(), cpu, job, memory, diagnostics);
        while reader.stop != Some(Stop::Module)
            && let Some(&file) = files.next()
        {
            reader.read_file(file);
        }
        drafts.push(reader.finish());
    }
    drafts
}

/// What a line has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    File,
    Module,
}

struct ModuleReader<'a, 's> {
    draft: Draft<'s>,
    conditions: Conditions,
    radix: u32,
    packing: Packing,
    /// The names of each `.ENT`, which wait for their definitions.
    offered: Vec<Token<'s>>,
    stop: Option<Stop>,
    wants_transcript: bool,
    memory: &'a mut Memory,
    diagnostics: &'a mut Diagnostics<'s>,
}

impl<'a, 's> ModuleReader<'a, 's> {
    fn new(id: ModuleId, cpu: Cpu, job: &'s Job, memory: &'a mut Memory, diagnostics: &'a mut Diagnostics<'s>) -> Self {
        let sources = diagnostics.sources();
        let mut module = memory.start_module(id, job.wanted.debug_info);
        let mut symbols = Symbols::new(cpu, sources);
        for define in &job.defines {
            let file = sources.add_text("<command line>", format!("{}={}", define.name, define.value));
            let name =
                Token::name(define.name.as_bytes(), Span::start_of(file, ChainId::ROOT).at(0..define.name.len()));
            let meaning = Meaning::Word(Word::data(Value::absolute(define.value as u16)));
            diagnostics.report(symbols.assign(&name, Role::Variable, meaning, &mut module));
        }
        let auto_index = AutoIndex::default();
        Self {
            draft: Draft { module, symbols, statements: Vec::new(), entries: Vec::new(), start: None, auto_index },
            conditions: Conditions::default(),
            radix: OCTAL,
            packing: Packing::DEFAULT,
            offered: Vec::new(),
            stop: None,
            wants_transcript: job.wanted.transcript,
            memory,
            diagnostics,
        }
    }

    /// A fatal error ends the module.
    fn read_file(&mut self, file: FileId) {
        let read = self.read_lines(file);
        if read.is_err() {
            self.stop = Some(Stop::Module);
        }
        self.diagnostics.report(read);
    }

    fn read_lines(&mut self, file: FileId) -> Result<()> {
        let sources = self.diagnostics.sources();
        let file = Span::start_of(without_dropped_bytes(file, sources)?, ChainId::ROOT);
        let source = sources.source_text(file.file)?;
        self.transcribe(file, Event::StartOfInput);
        let mut line = Vec::new();
        let mut start = 0;
        self.stop = None;
        while start < source.len() && self.stop.is_none() {
            start = lex_line(source, start, file, &mut line)?;
            let Some(first) = line.first() else { continue };
            let outcome = self.line(&line);
            self.tolerate(outcome)?;
            self.diagnostics.check_count(first.span)?;
            self.draft.module.check_size(first.span)?;
        }
        if source.get(start..).is_some_and(|unread| !unread.trim_ascii().is_empty()) {
            self.transcribe(file.at(start..start), Event::Skipped);
        }
        Ok(())
    }

    fn transcript(&mut self) -> Option<&mut Transcript> {
        self.draft.module.notes.as_mut().filter(|_| self.wants_transcript).map(|notes| &mut notes.transcript)
    }

    fn transcribe(&mut self, span: Span, event: Event) {
        let stored = self.draft.statements.len();
        if let Some(transcript) = self.transcript() {
            transcript.add(span, event, stored);
        }
    }

    /// Records an error that reading can go on from, and gives back a fatal one.
    fn tolerate(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if !error.is_fatal => {
                self.diagnostics.push(error);
                Ok(())
            }
            _ => outcome,
        }
    }

    fn line(&mut self, mut line: &[Token<'s>]) -> Result<()> {
        if !self.conditions.are_met() {
            if let Some(first) = statement_of(line).first() {
                self.conditions.skip(first, self.diagnostics)?;
            }
            self.transcribe(line[0].span, if self.conditions.are_met() { Event::Read } else { Event::Skipped });
            return Ok(());
        }
        self.transcribe(line[0].span, Event::Read);
        while let Some((name, rest)) = split_label(line) {
            let outcome = self.label(name);
            self.tolerate(outcome)?;
            line = rest;
        }
        let [first, rest @ ..] = line else { return Ok(()) };
        match Directive::of(first) {
            Some(directive) => self.directive(directive, Cursor::after(first, rest)),
            None if first.kind == Kind::Name && rest.first().is_some_and(|next| next.kind == Kind::Equal) => {
                self.assignment(None, Cursor::over(line))
            }
            None => self.store(1, span_of(line), None),
        }
    }

    fn label(&mut self, name: &Token<'s>) -> Result<()> {
        let Draft { module, symbols, auto_index, .. } = &mut self.draft;
        let at = self.memory.location(module, name.span);
        auto_index.note_label(name, self.memory.here());
        symbols.define_label(name, self.memory.here(), at, module)
    }

    fn assignment(&mut self, definer: Option<Definer>, mut cursor: Cursor<'_, 's>) -> Result<()> {
        let name = cursor.expect(Kind::Name, "a name")?;
        cursor.expect(Kind::Equal, "`=`")?;
        let word = operand_of(cursor).and_then(|tokens| word::assemble(tokens, &mut self.evaluator(self.radix)));
        let meaning =
            word.as_ref().map_or(Meaning::Failed, |word| definer.unwrap_or(Definer::Value).meaning(word.word));
        let role = if definer.is_some() { Role::Replacement } else { Role::Variable };
        self.draft.symbols.assign(name, role, meaning, &mut self.draft.module)?;
        let value = word?.word.value.number;
        if let Some(transcript) = self.transcript() {
            transcript.note_value(value.into());
        }
        Ok(())
    }

    fn directive(&mut self, directive: Directive, operands: Cursor<'_, 's>) -> Result<()> {
        let name = operands.previous();
        match directive {
            Directive::Area(area) => {
                self.memory.enter(area);
                operands.finish()?;
            }
            Directive::Locate => {
                let target = self.value(operands)?;
                self.draft.auto_index.note_loc();
                self.memory.locate(target, span_of(operands.rest()))?;
            }
            Directive::Block => {
                let count = self.value(operands)?.number;
                self.memory.reserve(count, &mut self.draft.module, span_of(operands.rest()))?;
            }
            Directive::Radix => self.set_radix(operands)?,
            Directive::Text(parity) => self.text(Packing { parity, ..self.packing }, operands)?,
            Directive::TextOrder => self.packing.is_high_first = self.value(operands)?.number != 0,
            Directive::TextEnd => self.packing.only_fills = self.value(operands)?.number != 0,
            Directive::If(test) => {
                let holds = self.value(operands).map(|value| test(value.number.cast_signed()));
                self.conditions.open(name, matches!(holds, Ok(true)))?;
                holds?;
            }
            Directive::EndIf => self.conditions.close(name).and(operands.finish())?,
            Directive::Entries => {
                self.offered.extend(names(operands)?);
                ENTRIES.check(self.offered.len() as u64, name.span)?;
            }
            Directive::Externals => {
                for external in names(operands)? {
                    let outcome = self.draft.symbols.declare_external(external, &mut self.draft.module);
                    self.tolerate(outcome)?;
                }
            }
            Directive::End => {
                self.stop = Some(Stop::Module);
                self.draft.start = operand_of(operands).ok().map(|tokens| (span_of(tokens), self.point(self.radix)));
            }
            Directive::EndOfTape => {
                self.stop = Some(Stop::File);
                operands.finish()?;
            }
            Directive::Ignored => {}
            Directive::Definer(definer) => self.assignment(Some(definer), operands)?,
        }
        Ok(())
    }

    fn set_radix(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        let radix = self.evaluator(DECIMAL).operand(operand_of(operands)?)?.number.into();
        if !RADICES.contains(&radix) {
            let message = format!("a radix must be from 2 to 10, and this is {radix}");
            return Err(Diagnostic::error(span_of(operands.rest()), message).help("the operand of `.RDX` is decimal"));
        }
        self.radix = radix;
        Ok(())
    }

    /// The directive's token holds the text too.
    fn text(&mut self, packing: Packing, after: Cursor) -> Result<()> {
        let span = after.previous().span;
        let mut bytes = 0;
        text::read(self.diagnostics.sources().text(span.file), span, |_| bytes += 1)?;
        self.store(packing.word_count(bytes) as u32, span, Some(packing))?;
        let help = "the text has ended at the second of its delimiters, which can be any character that it lacks";
        after.peek().map_or(Ok(()), |extra| Err(one_too_many(extra).help(help)))
    }

    /// Leaves a statement for the second pass.
    fn store(&mut self, words: u32, span: Span, packing: Option<Packing>) -> Result<()> {
        if words > 0 {
            let point = self.point(self.radix);
            let at = self.memory.store(words, &mut self.draft.module, span, self.diagnostics)?;
            self.draft.statements.push(Statement { span, point, at, packing });
        }
        Ok(())
    }

    fn value(&mut self, operands: Cursor<'_, 's>) -> Result<Value> {
        self.evaluator(self.radix).operand(operand_of(operands)?)
    }

    fn point(&self, radix: u32) -> Point {
        Point { here: self.memory.here(), radix, moment: self.draft.symbols.now() }
    }

    fn evaluator(&mut self, radix: u32) -> Evaluator<'_, 's> {
        let point = self.point(radix);
        let Draft { module, symbols, .. } = &mut self.draft;
        Evaluator { point, symbols, module, diagnostics: self.diagnostics }
    }

    fn finish(self) -> Draft<'s> {
        let Self { mut draft, conditions, offered, diagnostics, .. } = self;
        // What seems to be missing after a fatal error may only not have been read.
        let unheard = &mut diagnostics.fork();
        let diagnostics = if diagnostics.has_fatal_error() { unheard } else { diagnostics };
        conditions.finish(diagnostics);
        let Draft { module, symbols, entries, .. } = &mut draft;
        symbols.close(module, diagnostics);
        entries.extend(offered.iter().filter_map(|name| Entry::of(name, symbols, module, diagnostics)));
        draft
    }
}

/// All that is left of a statement, which must not be nothing.
fn operand_of<'t, 's>(cursor: Cursor<'t, 's>) -> Result<&'t [Token<'s>]> {
    if cursor.is_at_end() { Err(cursor.expected("a value")) } else { Ok(cursor.rest()) }
}

/// At least one.
fn names<'t, 's>(mut cursor: Cursor<'t, 's>) -> Result<&'t [Token<'s>]> {
    let names = cursor.rest();
    loop {
        cursor.expect(Kind::Name, "a name")?;
        if cursor.is_at_end() {
            return Ok(names);
        }
    }
}
