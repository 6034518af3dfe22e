//! One pass: it takes each statement, finds its label and its verb, and hands it to the part that knows that verb.

use super::context::Context;
use super::directives::files::Files;
use super::directives::macros::Macros;
use super::directives::saves::{Saves, Surroundings};
use super::directives::structures::{Structures, brace_nesting};
use super::directives::{conditions, data, defines, messages, placement, repeats};
use super::head::{Head, Label, Offset, classify, defines_name};
use super::input::{Block, Body, Inputs, Layout, Reading};
use super::instruction::Instructions;
use super::labels::{self, Claimed};
use super::memory::{Choice, Fill};
use super::names::Scope;
use super::options::OptionStack;
use super::style::{Style, two_readings};
use super::unknown;
use super::verbs::{Directive, Save, Verb, builtin_verb_of};
use crate::object::Content;
use crate::source::{ChainId, Diagnostic, FileId, Result, Span, quoted};
use crate::syntax::lexing::check_length;
use crate::syntax::{Cursor, Kind, Token, span_of};

/// What the next pass must know from its first line on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Findings {
    /// That of `END`.
    pub entry: Option<u16>,
    pub last_device: Option<Choice>,
    pub device_count: usize,
}

impl Findings {
    pub fn only_device(self) -> Option<Choice> {
        self.last_device.filter(|_| self.device_count == 1)
    }
}

pub struct Assembler<'s> {
    pub cx: Context<'s>,
    pub inputs: Inputs<'s>,
    pub files: Files<'s>,
    pub instructions: Instructions<'s>,
    pub around: Surroundings,
    pub state: PassState<'s>,
}

/// What each pass starts without.
#[derive(Default)]
pub struct PassState<'s> {
    pub macros: Macros<'s>,
    pub saves: Saves,
    pub findings: Findings,
    structures: Structures<'s>,
    options: OptionStack,
    procedures: Vec<(Span, Scope)>,
    /// The closers of the blocks whose latest opener has had a dot in column 1.
    dotted_closers: Vec<Directive>,
    /// A lone `end` that is read as a label, and the length of the stream there.
    lone_end: Option<(Span, usize)>,
    has_ended: bool,
}

impl<'s> Assembler<'s> {
    /// An error is one after which nothing can be read.
    pub fn read_all(&mut self, files: &[FileId]) -> Result<()> {
        for &file in files {
            if !self.state.has_ended {
                self.read(file)?;
            }
        }
        self.finish();
        Ok(())
    }

    fn read(&mut self, file: FileId) -> Result<()> {
        let body = Body::whole(self.files.texts.get(file, self.cx.sources)?, None);
        let start = Token::name(b"", Span::start_of(file, ChainId::ROOT));
        self.inputs.enter(body, Reading::File, ChainId::ROOT, &start, &self.cx)?;
        let mut tokens = Vec::new();
        while self.inputs.innermost().is_some() {
            tokens.clear();
            let outcome = match self.inputs.peek() {
                Some(layout) => {
                    self.inputs.take(&mut tokens, &mut self.cx).and_then(|()| self.statement(&mut tokens, layout))
                }
                None => self.end_frame(),
            };
            match outcome {
                Err(error) if error.is_fatal => return Err(error),
                Err(error) => self.cx.report(error),
                Ok(()) => {}
            }
            if let Some(first) = tokens.first() {
                self.cx.diagnostics.check_count(first.span)?;
                self.cx.names.symbols.check_count(first.span)?;
            }
        }
        Ok(())
    }

    fn end_frame(&mut self) -> Result<()> {
        for condition in self.inputs.current().conditions.drain(..) {
            self.cx.report(Diagnostic::error(condition.opener, "this condition has no `ENDIF`"));
        }
        let goes_on = repeats::start_round(&mut self.inputs, &mut self.cx);
        if !matches!(goes_on, Ok(true)) {
            self.inputs.leave(&mut self.cx);
        }
        goes_on.map(drop)
    }

    fn finish(&mut self) {
        let Self { cx, state, .. } = self;
        let unclosed = |span, closer| Diagnostic::error(span, format!("this has no `{closer}`"));
        cx.diagnostics.extend(state.structures.opener().map(|span| unclosed(span, "ENDS")));
        cx.diagnostics.extend(state.procedures.iter().map(|&(span, _)| unclosed(span, "ENDP")));
        if let Some((span, length)) = state.lone_end
            && cx.memory.record.stream.len() > length
            && cx.marks.style() != Style::Sjasmplus
        {
            let message = "pasmo stops here, and sjasmplus reads a label and goes on to more bytes";
            cx.report(two_readings(span, message, "indent it to stop here, or add a `:` for a label"));
        }
        let closed = state.saves.close_all(cx);
        cx.diagnostics.report(closed);
    }

    #[inline]
    fn verb_of(&self, word: &Token<'s>) -> Option<Verb> {
        let PassState { macros, structures, options, .. } = &self.state;
        let known = macros.verb(word).or_else(|| builtin_verb_of(word)).or_else(|| structures.verb(word, &self.cx));
        known
            .or_else(|| repeats::is_times(word).then_some(Verb::Times))
            .or_else(|| self.instructions.relative_mnemonic(word, options.current, &self.cx))
    }

    #[inline]
    fn statement(&mut self, tokens: &mut Vec<Token<'s>>, layout: Layout) -> Result<()> {
        let Some(&first) = tokens.first() else { return Ok(()) };
        let is_in_structure = self.state.structures.opener().is_some();
        let label = match classify(tokens, layout, is_in_structure, |word| self.verb_of(word)) {
            Head::Label(label) => label,
            Head::LoneName if self.cx.names.is_used(first.text) => Label::PLAIN,
            Head::LoneName => return self.execute(None, None, tokens, layout),
            Head::LoneVerb(verb) if self.is_statement(verb, &first) => {
                return self.execute(None, Some(verb), tokens, layout);
            }
            Head::LoneVerb(_) => Label::PLAIN,
            Head::Statement(verb) => {
                if layout.is_in_column_1 && matches!(verb, Some(Verb::Mnemonic { .. })) {
                    self.cx.marks.note(Style::Pasmo);
                }
                return self.execute(None, verb, tokens, layout);
            }
        };
        self.labelled_statement(label, tokens, layout)
    }

    #[inline]
    fn labelled_statement(&mut self, mut label: Label, tokens: &mut Vec<Token<'s>>, layout: Layout) -> Result<()> {
        let mut name = tokens[label.name];
        let mut is_indented_name = layout.starts_line && !layout.is_in_column_1 && label.length == 1;
        tokens.drain(..label.length);
        if tokens.is_empty() && layout.has_colon && self.inputs.peek().is_some_and(|next| !next.starts_line) {
            self.inputs.take(tokens, &mut self.cx)?;
        }
        while self.starts_with_own_name(tokens) {
            self.define_label(&name, label)?;
            name = tokens.remove(0);
            label = Label::PLAIN;
            is_indented_name = false;
        }
        let Some(word) = tokens.first() else { return self.define_label(&name, label) };
        let verb = self.verb_of(word);
        if is_indented_name && verb == Some(Verb::Directive(Directive::Equate)) {
            self.cx.marks.note(Style::Pasmo);
        }
        self.execute(Some((name, label)), verb, tokens, Layout::default())
    }

    /// Whether what follows a label defines another name, as in `start: size equ 5`.
    #[inline]
    fn starts_with_own_name(&self, tokens: &[Token<'s>]) -> bool {
        let [name, word, ..] = tokens else { return false };
        name.kind == Kind::Name && defines_name(word) && self.state.structures.verb(name, &self.cx).is_none()
    }

    fn define_label(&mut self, name: &Token<'s>, label: Label) -> Result<()> {
        match self.state.structures.opener() {
            Some(_) => self.state.structures.add_label(name, &mut self.cx),
            None => Claimed::new(name, label, &mut self.cx).define(None, &mut self.cx),
        }
    }

    /// Judges a verb that stands alone in column 1.
    fn is_statement(&mut self, verb: Verb, word: &Token<'s>) -> bool {
        let Self { cx, inputs, state, .. } = self;
        let Verb::Directive(directive) = verb else { return labels::is_lone_statement(verb, word, cx) };
        let frame = inputs.current();
        let has_dot = word.text[0] == b'.';
        let is_open = match directive {
            Directive::Procedure => return !has_dot,
            Directive::EndBody => {
                return frame.position == frame.body.statements.end && !matches!(frame.reading, Reading::File);
            }
            Directive::Else | Directive::EndIf => {
                return frame.conditions.last().is_some_and(|open| open.is_dotted || !has_dot);
            }
            Directive::End if !has_dot && !cx.names.is_used(word.text) => {
                state.lone_end.get_or_insert((word.span, cx.memory.record.stream.len()));
                false
            }
            Directive::EndProcedure => !state.procedures.is_empty(),
            Directive::EndStructure => state.structures.opener().is_some(),
            Directive::EndModule => !cx.names.module_path().is_empty(),
            Directive::EndDisplace => cx.memory.displacement.is_some(),
            Directive::Save(Save::EndOutput) => state.saves.has_open_output(),
            _ => false,
        };
        is_open && (!has_dot || state.dotted_closers.contains(&directive))
    }

    /// `tokens` starts with the verb, if there is one.
    #[inline]
    fn execute(
        &mut self,
        label: Option<(Token<'s>, Label)>,
        verb: Option<Verb>,
        tokens: &mut Vec<Token<'s>>,
        layout: Layout,
    ) -> Result<()> {
        let is_dotted = layout.is_in_column_1 && tokens[0].text[0] == b'.';
        let mut fill = Fill::Bytes;
        let outcome = self.dispatch(label, verb, is_dotted, tokens, &mut fill);
        self.cx.memory.commit(fill, Content::Data, span_of(tokens), &mut self.cx.diagnostics)?;
        outcome.map_err(|error| unknown::with_cause(error, verb, tokens))
    }

    #[inline]
    fn dispatch(
        &mut self,
        label: Option<(Token<'s>, Label)>,
        verb: Option<Verb>,
        is_dotted: bool,
        tokens: &mut Vec<Token<'s>>,
        fill: &mut Fill,
    ) -> Result<()> {
        if let Some(Verb::Structure(_)) = verb {
            self.take_lines_in_braces(tokens)?;
        }
        let name = label.as_ref().map(|(name, _)| name);
        let is_in_structure = self.state.structures.opener().is_some();
        let takes_label = match verb {
            Some(Verb::Directive(Directive::Equate | Directive::Assign | Directive::Macro)) => true,
            Some(Verb::Structure(_)) => !is_in_structure,
            _ => false,
        };
        let mut claimed = None;
        if let Some((name, label)) = &label.filter(|_| !takes_label) {
            let defined = if is_in_structure {
                self.state.structures.add_label(name, &mut self.cx)
            } else {
                let own = Claimed::new(name, *label, &mut self.cx);
                claimed = Some(own);
                // `name+*` waits for its instruction.
                if label.offset == Offset::Operand { Ok(()) } else { own.define(None, &mut self.cx) }
            };
            self.cx.diagnostics.report(defined);
        }
        let Self { cx, inputs, state, .. } = self;
        let Some(verb) = verb else { return Err(unknown::explain(name, tokens, &state.macros, cx)) };
        let mut operands = Cursor::after(&tokens[0], &tokens[1..]);
        let mut immediate = None;
        let address_before = cx.memory.address();
        match verb {
            _ if is_in_structure && !Structures::passes(verb) => {
                state.structures.add_member(name, verb, &mut operands, cx)?
            }
            Verb::Mnemonic { .. } | Verb::RelativeMnemonic { .. } => {
                let wants_immediate = claimed.is_some_and(|label| label.offset == Offset::Operand);
                immediate = self.instructions.assemble(tokens, wants_immediate, state.options.current, cx)?;
                operands = Cursor::after(&tokens[0], &[]);
            }
            Verb::Times => repeats::times(&mut operands, inputs, cx)?,
            Verb::Macro { index, .. } => state.macros.call(index, &mut operands, inputs, cx)?,
            Verb::Structure(index) => {
                let label = label.map(|(name, label)| (cx.names.claim(name.text, label.becomes_owner), name.span));
                state.structures.store(index, label, &mut operands, cx)?;
            }
            Verb::Directive(directive @ (Directive::Equate | Directive::Assign)) => {
                labels::assign(label, directive, &mut operands, cx)?
            }
            Verb::Directive(Directive::Macro) => state.macros.define(name, is_dotted, &mut operands, inputs, cx)?,
            Verb::Directive(directive) => self.directive(directive, is_dotted, &mut operands, fill)?,
        }
        operands.finish()?;
        match claimed {
            Some(label) if label.offset == Offset::Operand => label.define(immediate, &mut self.cx),
            Some(label) if verb == Verb::Directive(Directive::Origin) && self.cx.memory.address() != address_before => {
                label.check_on_origin(&mut self.cx);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// A structure's values may go on over several lines. The end of a line then parts two of them, as a comma does.
    fn take_lines_in_braces(&mut self, tokens: &mut Vec<Token<'s>>) -> Result<()> {
        let mut depth: isize = tokens.iter().map(brace_nesting).sum();
        while depth > 0 && self.inputs.peek().is_some() {
            let start = tokens.len();
            self.inputs.take(tokens, &mut self.cx)?;
            check_length(tokens)?;
            depth += tokens[start..].iter().map(brace_nesting).sum::<isize>();
            if let [last, next, ..] = tokens[start - 1..]
                && !matches!(last.kind, Kind::Comma | Kind::OpenBrace)
                && !matches!(next.kind, Kind::Comma | Kind::CloseBrace)
            {
                tokens.insert(start, Token::new(Kind::Comma, b",", last.span, 0));
            }
        }
        match tokens.iter().find(|token| token.kind == Kind::OpenBrace).filter(|_| depth > 0) {
            Some(open) => Err(Diagnostic::fatal(open.span, "a `}` is missing for this `{`")),
            None => Ok(()),
        }
    }

    fn directive(
        &mut self,
        directive: Directive,
        is_dotted: bool,
        operands: &mut Cursor<'_, 's>,
        fill: &mut Fill,
    ) -> Result<()> {
        use Directive::*;
        let Self { cx, inputs, files, state, around, .. } = self;
        let word = operands.previous();
        cx.marks.note(directive.mark(word));
        if let Some(closer) = directive.closer() {
            state.dotted_closers.retain(|&dotted| dotted != closer);
            state.dotted_closers.extend(is_dotted.then_some(closer));
        }
        let unopened =
            |opener: &str| Diagnostic::error(word.span, format!("this {} has no {opener}", quoted(word.text)));
        match directive {
            Values(size) => data::values(size.into(), operands, cx)?,
            Bytes { ending, has_addend } => data::bytes(ending, has_addend, operands, cx)?,
            Hex => data::hex(operands, cx)?,
            Picture => data::picture(operands, cx)?,
            Space => *fill = data::space(operands, cx)?,
            Align => *fill = data::align(operands, cx)?,
            Text => return Err(unopened("`STRUCT`").help("`DB` stores text")),

            Origin => placement::origin(operands, cx)?,
            End => {
                state.has_ended = true;
                let entry = operands.peek().map(|_| placement::read_address(operands, cx));
                inputs.leave_to(0, cx);
                state.findings.entry = entry.transpose()?.map(|entry| entry.number as u16);
            }
            Displace => placement::displace(operands, cx)?,
            EndDisplace => _ = cx.memory.displacement.take().ok_or_else(|| unopened("`DISP`"))?,
            Include => files.include(operands, inputs, cx)?,
            IncludeBinary => files.include_binary(operands, cx)?,

            If(test) => conditions::open(test, is_dotted, operands, inputs, cx)?,
            ElseIf => conditions::else_if(operands, inputs, cx)?,
            Else => conditions::otherwise(word, inputs, cx)?,
            EndIf => conditions::close(word, inputs)?,

            Define => defines::define(operands, cx)?,
            DefineArray => defines::define_array(operands, inputs, cx)?,
            Undefine => defines::undefine(operands, cx)?,
            ExitMacro => inputs.leave_to(inputs.innermost_expansion().ok_or_else(|| unopened("macro"))?, cx),
            Repeat | While | ForEach => {
                let body = inputs.take_block(Block::Body, word, is_dotted, cx)?;
                let rounds = match directive {
                    Repeat => repeats::counted(operands, cx)?,
                    While => repeats::conditional(operands),
                    _ => repeats::each(&body, operands, cx)?,
                };
                operands.finish()?;
                inputs.enter(body, Reading::Repeat(rounds), word.span.chain, word, cx)?;
            }
            EndBody => {
                let frame = inputs.current();
                if frame.position < frame.body.statements.end || matches!(frame.reading, Reading::File) {
                    return Err(unopened("macro or repeat"));
                }
            }
            Local if state.procedures.is_empty() && inputs.innermost_expansion().is_none() => {
                return Err(unopened("macro, repeat or `PROC`"));
            }
            Local => labels::make_private(operands, cx)?,
            Procedure => state.procedures.push((word.span, cx.names.scope())),
            EndProcedure => cx.names.return_to(state.procedures.pop().ok_or_else(|| unopened("`PROC`"))?.1),
            Module => labels::open_module(operands, cx)?,
            EndModule => cx.names.close_module().ok_or_else(|| unopened("`MODULE`"))?,
            Structure => state.structures.open(operands, cx)?,
            EndStructure => state.structures.close(cx).ok_or_else(|| unopened("`STRUCT`"))??,

            Device => {
                let choice = placement::device(operands, cx)?;
                cx.memory.choose_device(choice);
                state.findings.device_count += 1;
                state.findings.last_device = choice;
            }
            Slot => placement::slot(operands, cx)?,
            Page => placement::page(word, operands, cx)?,
            Mmu => placement::mmu(operands, cx)?,
            Save(save) => state.saves.read(save, *around, operands, cx)?,

            Assert => messages::assert(operands, cx)?,
            Error => return Err(messages::error(operands)),
            Warning => cx.report(messages::warning(operands)),
            Display => messages::display(operands, cx)?,
            Options => {
                state.options.read(operands)?;
                inputs.expander.takes_whole_names_only = state.options.current.replaces_whole_names_only;
            }
            Ignored { .. } => _ = operands.take_rest(),
            Unwritten => {
                operands.take_rest();
                cx.report(messages::unwritten(word));
            }
            Lua => {
                cx.report(messages::unsupported(word));
                operands.take_rest();
                inputs.take_block(Block::Lua, word, true, cx)?;
            }
            EndLua => return Err(unopened("`LUA`")),
            Refused => return Err(messages::unsupported(word)),
            Equate | Assign | Macro => unreachable!("it takes its label, and has been done"),
        }
        Ok(())
    }
}
