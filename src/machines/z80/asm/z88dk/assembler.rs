//! The loop over the statements of a source. It hands each to the part that deals with it, with only what that needs.

use super::context::{Context, Learnable};
use super::counters::Counters;
use super::directive::{Branch, DIRECTIVES, Directive, Early, Late};
use super::directives::{Conditions, OpenGroup};
use super::directives::{
    data, defines, defl, devices, files, float, hash_lines, names, placement, repeats, system_calls,
};
use super::finish;
use super::finish::Assembled;
use super::input::{Preprocessor, Shared, check_hidden_directive, transcript};
use super::instruction::Instructions;
use super::known_lines::{KnownLines, Learnt, define_next_variables};
use super::lints::{BoundedOperands, Spellings, explain_instruction, names_like_registers, report_with_cause};
use super::output::{Fields, Sections, Symbols, Values};
use super::statement::{Parts, for_each_name};
use crate::machines::z80::asm::FloatFormat;
use crate::object::Content;
use crate::source::{Diagnostic, FileId, Result, Span, quoted};
use crate::syntax::{Cursor, Token, span_of};

/// One source of a call.
#[derive(Clone, Copy)]
pub struct Source {
    pub file: FileId,
    /// No input comes before it, so its bytes stand at [`Options::origin`].
    pub is_first: bool,
}

pub struct Assembler<'a, 's> {
    cx: Context<'a, 's>,
    input: Preprocessor<'a, 's>,
    output: Fields<'s>,
    counters: Counters<'a>,
    conditions: Conditions<'s>,
    group: OpenGroup,
    float_format: FloatFormat,
    instructions: Instructions,
    known_lines: KnownLines<'s>,
    spellings: Spellings<'s>,
    bounded: BoundedOperands,
}

impl<'a, 's> Assembler<'a, 's> {
    fn new(source: Source, cx: Context<'a, 's>, counters: Counters<'a>, shared: &'a Shared<'s>) -> Self {
        let sections = Sections::new(source.file, cx.options.origin.filter(|_| source.is_first), &cx);
        let symbols = Symbols::new(sections, cx.sources.stored_place(cx.sources.path(source.file), 0));
        Self {
            input: Preprocessor::new(shared, &cx),
            output: Fields::new(Values::new(symbols), cx.mode()),
            counters,
            conditions: Conditions::default(),
            group: OpenGroup::default(),
            float_format: cx.options.float_format,
            instructions: Instructions::new(shared.take_searches()),
            known_lines: KnownLines::default(),
            spellings: Spellings::default(),
            bounded: BoundedOperands::default(),
            cx,
        }
    }

    /// Reads the source, and finishes its object.
    pub fn run(source: Source, cx: Context<'a, 's>, counters: Counters<'a>, shared: &'a Shared<'s>) -> Assembled<'s> {
        let mut assembler = Self::new(source, cx, counters, shared);
        assembler.read_source(source.file);
        // Hardly a source names a value like a register. Watching every operand of all the others would cost more than
        // reading those few again.
        let names = names_like_registers(&assembler.output.symbols().object().module, assembler.cx.diagnostics());
        if !names.is_empty() {
            let cx = Context::new(assembler.cx.options, assembler.cx.diagnostics().fork());
            assembler = Self::new(source, cx, assembler.counters.rewound(), shared);
            assembler.spellings = Spellings::new(names);
            assembler.read_source(source.file);
        }
        if !assembler.cx.diagnostics().has_fatal_error() {
            assembler.end_source();
        }
        if assembler.cx.cpu() == assembler.cx.options.mode.cpu {
            shared.leave_searches(assembler.instructions.take_searches());
        }
        Assembled::new(assembler.output.into_object(), &assembler.input, assembler.cx.into_diagnostics())
    }

    fn read_source(&mut self, file: FileId) {
        if let Err(error) = files::open_source(file, None, &mut self.input, self.output.symbols(), &mut self.cx) {
            return self.cx.report(error);
        }
        names::predefine(self.output.symbols(), &mut self.cx);
        self.read_statements();
        if let Some(listing) = &self.input.reader.listing
            && let Err(too_long) = listing.check_size(self.cx.sources.path(file))
        {
            self.cx.report(too_long);
            self.input.reader.listing = None;
        }
    }

    fn read_statements(&mut self) {
        let mut statement = Vec::new();
        loop {
            let outcome = match self.next_unknown_statement(&mut statement) {
                Ok(true) => self.statement(&mut statement),
                Ok(false) => return,
                Err(error) => Err(error),
            };
            if let Err(error) = outcome {
                let is_fatal = error.is_fatal;
                report_with_cause(error, &statement, &mut self.cx);
                if is_fatal {
                    return;
                }
            }
        }
    }

    /// Assembles all that is known on the way. Then fills `statement`, or says that the source has ended.
    #[inline(always)]
    fn next_unknown_statement(&mut self, statement: &mut Vec<Token<'s>>) -> Result<bool> {
        let Self { cx, input, output, .. } = self;
        cx.forbid_learning();
        statement.clear();
        let is_live = self.conditions.is_live() && !input.reader.is_exiting();
        if is_live && !cx.options.notes_statements() {
            if self.group.is_open() {
                define_next_variables(&mut self.group, input, output.symbols(), &mut self.counters, cx);
            } else {
                self.known_lines.assemble_next(input, output, cx)?;
            }
        }
        input.next_statement(statement, cx)
    }

    /// What any kind of statement may pile up.
    #[inline]
    fn check_growth(&mut self, span: Span) -> Result<()> {
        self.cx.check_messages(span)?;
        self.input.text_macros.check_size(span)?;
        self.output.symbols().object().module.check_notes(span)
    }

    /// A statement as it is written.
    #[inline]
    fn statement(&mut self, tokens: &mut Vec<Token<'s>>) -> Result<()> {
        self.check_growth(tokens[0].span)?;
        let parts = Parts::of(tokens, self.group.is_open());
        let is_live = self.conditions.is_live() && !self.input.reader.is_exiting();
        if self.cx.options.wants_transcript {
            self.transcribe(&parts, tokens);
        }
        match parts.directive {
            Some(Directive::Condition(branch)) => {
                if is_live {
                    self.label_before_expansion(parts.label, tokens);
                }
                return self.conditions.branch(
                    branch,
                    parts.operands,
                    &mut self.input,
                    self.output.values(),
                    &mut self.cx,
                );
            }
            _ if !is_live => return self.skip(&parts, tokens),
            Some(Directive::Early(directive)) if !self.is_member_of_group(directive, &parts) => {
                self.label_before_expansion(parts.label, tokens);
                return self.early_directive(directive, &parts);
            }
            _ => {}
        }
        if let Some(first) = parts.body.first().filter(|_| parts.name.is_empty()) {
            if self.input.macros.contains(first.text) {
                self.label_before_expansion(parts.label, tokens);
                return self.input.call_macro(parts.body, &mut self.cx);
            } else if self.input.text_macros.is_due(first) {
                self.label_before_expansion(parts.label, tokens);
                return self.input.expand_first_word(parts.body, &mut self.cx);
            }
        }
        if parts.directive == Some(Directive::Late(Late::Dma)) {
            devices::join_continued_list(tokens, &mut self.input, &mut self.cx)?;
        } else if !self.input.needs_expansion(tokens) {
            return self.assemble(&parts, tokens);
        }
        self.input.expand(tokens, self.output.sections(), &mut self.cx)?;
        if self.cx.options.wants_transcript {
            let module = &mut self.output.symbols().object_mut().module;
            transcript::note_expansion(tokens, &self.input.reader, module, self.cx.sources);
        }
        if tokens.is_empty() { Ok(()) } else { self.assemble(&Parts::of(tokens, self.group.is_open()), tokens) }
    }

    #[cold]
    fn transcribe(&mut self, parts: &Parts<'_, 's>, statement: &[Token<'s>]) {
        let is_live = match parts.directive {
            Some(Directive::Condition(Branch::ElseIf(_) | Branch::Else | Branch::End)) => {
                self.conditions.is_live_outside()
            }
            _ => self.conditions.is_live(),
        };
        let is_skipped = !is_live || self.input.reader.is_exiting();
        let module = &mut self.output.symbols().object_mut().module;
        transcript::note_statement(statement, is_skipped, &self.input.reader, module, self.cx.sources);
    }

    /// Only a word that would end the skipping matters here.
    fn skip(&mut self, parts: &Parts<'_, 's>, statement: &[Token<'s>]) -> Result<()> {
        if let [label] = parts.label
            && matches!(DIRECTIVES.get(label.keyword()), Some(Directive::Condition(_)))
            && statement[1].is_spaced
        {
            self.spellings.note_label(label, statement, &self.input.macros, &self.cx);
        }
        check_hidden_directive(statement)
    }

    /// In a group, a lone `line` or `binary` is a member.
    fn is_member_of_group(&self, directive: Early, parts: &Parts) -> bool {
        let needs_operands = matches!(directive, Early::Line { .. } | Early::Binary | Early::Include | Early::Local);
        needs_operands && self.group.is_open() && parts.operands.is_at_end()
    }

    /// Defines the label, if any, of a statement that is not expanded as a whole.
    #[inline]
    fn label_before_expansion(&mut self, label: &[Token<'s>], statement: &[Token<'s>]) {
        if label.is_empty() {
            return;
        }
        match self.input.expanded_name(label, self.output.sections(), &mut self.cx) {
            Ok(name) => self.label(&name, statement),
            Err(error) => self.cx.report(error),
        }
    }

    /// After a fault in its label, the statement is assembled all the same.
    fn label(&mut self, name: &Token<'s>, statement: &[Token<'s>]) {
        let cx = &mut self.cx;
        if self.group.is_open() {
            return cx.report(Diagnostic::error(name.span, "a label cannot stand in the braces of a group"));
        }
        self.spellings.note_label(name, statement, &self.input.macros, cx);
        if let Err(error) = self.output.symbols().define_label(name, cx) {
            cx.report(error);
        } else if cx.options.labels_lines && !cx.is_in_c_source() {
            names::label_line("ASM", name.span, self.output.symbols(), cx);
        }
    }

    #[inline(never)]
    fn early_directive(&mut self, directive: Early, parts: &Parts<'_, 's>) -> Result<()> {
        let Self { cx, input, output, counters, .. } = self;
        let operands = parts.operands;
        let word = operands.previous();
        match directive {
            Early::DefineText => defines::define_text(operands, input, output, cx),
            Early::UndefineText => defines::undefine_text(operands, &mut input.text_macros, output.symbols()),
            Early::AssignText => defl::assign_text(parts, input, output.values(), cx),
            Early::Macro => defines::define_macro(parts, input, output.sections(), cx),
            Early::Repeat(kind) => repeats::repeat(kind, operands, input, output.values(), cx),
            Early::EndMacro | Early::EndRepeat => {
                Err(Diagnostic::error(word.span, format!("{} closes nothing", quoted(word.text))))
            }
            Early::Exit => {
                operands.finish()?;
                input.reader.exit(word)
            }
            Early::Local => for_each_name(operands, |name| input.make_local(name, counters, cx)),
            Early::Include => files::include(operands, input, output.symbols(), cx),
            Early::Binary => files::binary(parts, &mut input.reader, output.sections(), cx.sources),
            Early::Line { advances } => {
                files::mark_line(operands, advances, input.reader.current_file(), output.symbols(), cx)
            }
            Early::Hash => hash_lines::hash_line(parts.body, cx),
        }
    }

    /// A statement whose text macros are expanded.
    #[inline]
    fn assemble(&mut self, parts: &Parts<'_, 's>, statement: &[Token<'s>]) -> Result<()> {
        self.output.sections().start_statement();
        if let Some(listing) = &mut self.input.reader.listing {
            listing.add_statement(statement);
        }
        if let Some(name) = parts.label.first() {
            self.label(name, statement);
        }
        let outcome = match parts.directive {
            _ if parts.body.is_empty() => Ok(Content::Data),
            _ if self.group.is_open() => {
                let line = Cursor::over(parts.body);
                self.group
                    .read_line(line, self.output.values(), &mut self.counters, &mut self.cx)
                    .map(|()| Content::Data)
            }
            Some(Directive::Late(directive)) => self.late_directive(directive, parts).map(|()| directive.content()),
            _ => self.instruction(parts.body, !parts.label.is_empty()),
        };
        self.output.symbols().locals.end_statement();
        let content = match outcome {
            Ok(content) => content,
            Err(error) => {
                report_with_cause(error, statement, &mut self.cx);
                Content::Data
            }
        };
        self.output.sections().end_statement(parts.body, content, &mut self.input.reader.listing)
    }

    #[inline]
    fn instruction(&mut self, statement: &[Token<'s>], has_label: bool) -> Result<Content> {
        let Self { cx, input, output, counters, .. } = self;
        let cycles = self
            .instructions
            .assemble(statement, has_label, output, counters, cx)
            .map_err(|error| explain_instruction(error, statement, &input.macros, output.symbols(), cx))?;
        self.spellings.note_instruction(statement, cx);
        let how = cx.learnable();
        if how != Learnable::Not && !has_label {
            let field = self.instructions.only_field();
            let bytes = output.sections().statement_bytes();
            self.known_lines.learn(Learnt { instruction: statement, field, bytes, how });
        }
        Ok(Content::Code(cycles))
    }

    #[inline(never)]
    fn late_directive(&mut self, directive: Late, parts: &Parts<'_, 's>) -> Result<()> {
        let Self { cx, input, output, counters, .. } = self;
        let operands = parts.operands;
        let sums = &mut input.text_macros.sums;
        match directive {
            Late::Data(class) => data::data(class, operands, output, cx),
            Late::Space => data::space(operands, output, cx),
            Late::Assert => data::assert(operands, span_of(parts.body), output.values(), cx),
            Late::Float => float::floats(operands, self.float_format, sums, output.symbols(), cx),
            Late::SetFloat => float::set_format(operands, &mut self.float_format, sums, output.symbols(), cx),
            Late::Constants => names::constants(operands, output, cx),
            Late::Equate => names::equate(parts, output, cx),
            Late::Define => for_each_name(operands, |name| output.symbols().define_flag(name, cx)),
            Late::Undefine => names::undefine_all(operands, output.symbols(), sums, cx),
            Late::Declare(scope) => for_each_name(operands, |name| output.symbols().declare(name, scope, cx)),
            Late::Group => self.group.open_enumeration(operands, output.values(), counters, cx),
            Late::Variables => self.group.open_variables(operands, output.values(), counters, cx),
            Late::Module => placement::module(operands, output.symbols().object_mut(), cx),
            Late::Section => placement::section(operands, output.symbols(), cx),
            Late::Origin => placement::origin(operands, output.values(), cx),
            Late::Phase => placement::phase(operands, output.values(), cx),
            Late::Dephase => placement::dephase(operands, output.symbols()),
            Late::Align => placement::align(operands, output, cx),
            Late::CallOz => system_calls::call_oz(operands, output.values(), cx),
            Late::CallPackage => system_calls::call_package(operands, output.values(), cx),
            Late::FloatingPointCall => system_calls::call_floating_point(operands, output.values(), cx),
            Late::Invoke => system_calls::invoke(operands, output, cx),
            Late::Copper => devices::copper(operands, &mut self.bounded, output, cx),
            Late::Dma => devices::dma(operands, output, cx),
            Late::Listing(is_on) => files::switch_listing(operands, is_on, &mut input.reader.listing),
            Late::Assume => {
                names::assume(parts, output.values(), sums, cx)?;
                self.instructions.take_searches();
                self.known_lines = KnownLines::default();
                Ok(())
            }
        }
    }

    /// All that had to wait until every name is defined. The order of the steps is that of their messages.
    fn end_source(&mut self) {
        let Self { cx, input, output, .. } = self;
        cx.report_all(self.conditions.unclosed());
        cx.report_all(self.group.unclosed());
        let mut records = std::mem::take(&mut output.symbols().object_mut().details.records);
        finish::resolve_ambiguities(&mut records, output.symbols(), cx);
        finish::report_undefined(&records, output.symbols(), input.renamings(), cx);
        let assignments = finish::assignments(&records);
        finish::resolve_assignments(&assignments, output.values(), cx);
        // No symbol changes its value from here on.
        finish::report_cycles(&assignments, &output.symbols().object().module, cx);
        self.bounded.check(output.values(), cx);
        self.instructions.check_brackets(output.symbols(), cx);
        self.spellings.check(output.symbols(), cx);
        self.conditions.undefined.check(output.symbols(), input.text_macros.names(), cx);
        output.move_counted_jumps(&mut records, cx);
        finish::patch_fields(&mut records, output, cx);
        finish::replace_retired_names(&mut records, output.symbols(), cx.sources);
        output.symbols().object_mut().details.records = records;
    }
}
