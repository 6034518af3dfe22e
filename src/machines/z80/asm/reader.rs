//! The stack of files and expansions, and the cutting of their tokens into statements.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;

use super::Assembler;
use super::headers::Header;
use super::known_lines::{NextLine, SHORTEST_FILE};
use super::repeats::Repeat;
use super::statement::name_length;
use crate::host::normalised;
use crate::machines::z80::lexer::{Lexed, Lexer, literal};
use crate::machines::z80::object::Line;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, FileId, Folder, Includes, LineMark, Result, Sources, Span};
use crate::syntax::lexing::check_length;
use crate::syntax::{Cursor, Kind, Token};

const INCLUDE_ORDER: &[Folder] = &[Folder::Current, Folder::IncludePath, Folder::Input, Folder::Includer];
const NESTING: Limit = Limit { max: 10_000, unit: "nested macro calls, repeats and includes" };
const HELD_TOKENS: Limit = Limit { max: 8_000_000, unit: "tokens in open expansions" };
const EXPANSION_STEPS: Limit = Limit { max: 200_000_000, unit: "steps of expansion in a source" };

/// What an expansion is charged beyond its tokens, for the name, chain or message that outlives it.
pub const STEPS_TO_KEEP: usize = 32;
/// A long name is hashed at each use.
const BYTES_IN_A_STEP: usize = 32;
const STEPS_TO_REPORT: u64 = 1000;

pub enum Source<'s> {
    File,
    Macro,
    Repeat(Repeat<'s>),
    /// Statements that a text macro made, or the rest of one after a call.
    Text,
}

struct Input<'s> {
    source: Source<'s>,
    /// A file's current line, or all of an expansion.
    tokens: Vec<Token<'s>>,
    next: usize,
    /// How many `LOCAL` names there were at the start.
    locals: usize,
    /// This counts the inputs below as well.
    held_tokens: u64,
    /// What one reading of the tokens costs.
    steps: usize,
}

struct File<'s> {
    lexer: Lexer<'s>,
    next: usize,
    /// The tokens of all its lines if they are at hand, and the index of the next.
    header: Option<(Arc<Header<'s>>, usize)>,
    /// The one that was read last.
    line: Line,
    /// Not so after `C_LINE`.
    advances: bool,
}

impl<'s> File<'s> {
    #[inline(always)]
    fn next_line(&mut self, tokens: &mut Vec<Token<'s>>) -> Lexed {
        let Some((header, index)) = &mut self.header else { return self.lexer.line(self.next, tokens) };
        *index += 1;
        header.line(*index - 1, self.lexer.file, tokens)
    }

    fn may_have_known_lines(&self) -> bool {
        self.header.is_none() && self.lexer.text.len() >= SHORTEST_FILE
    }

    #[inline]
    fn count_line(&mut self) {
        self.line.number = self.line.number.wrapping_add(self.advances.into());
    }
}

pub struct Reader<'s> {
    inputs: Vec<Input<'s>>,
    files: Vec<File<'s>>,
    pub includes: Includes<'s>,
    /// The depth of the input that `EXITM` is leaving.
    exiting: Option<usize>,
    pub lines_read: u64,
    steps: u64,
    spare_buffers: Vec<Vec<Token<'s>>>,
}

impl<'s> Reader<'s> {
    pub fn new(sources: &'s Sources, include_path: &[PathBuf]) -> Self {
        let includes = Includes::new(sources, INCLUDE_ORDER, include_path);
        Self { inputs: vec![], files: vec![], includes, exiting: None, lines_read: 0, steps: 0, spare_buffers: vec![] }
    }

    /// The line that was read last from a file.
    #[inline]
    pub fn line(&self) -> Line {
        self.files.last().map(|file| file.line).unwrap_or_default()
    }

    pub fn is_in_c_source(&self) -> bool {
        self.files.last().is_some_and(|file| !file.advances)
    }

    #[inline]
    pub fn is_exiting(&self) -> bool {
        self.exiting.is_some()
    }

    /// An empty vector, which may have room from an earlier use.
    pub fn buffer(&mut self) -> Vec<Token<'s>> {
        self.spare_buffers.pop().unwrap_or_default()
    }

    pub fn recycle(&mut self, mut buffer: Vec<Token<'s>>) {
        buffer.clear();
        self.spare_buffers.push(buffer);
    }

    #[inline]
    pub fn spend(&mut self, steps: usize, span: Span) -> Result<()> {
        EXPANSION_STEPS.spend(&mut self.steps, steps as u64, span)
    }

    /// Skips the rest of the innermost macro or repeat.
    pub fn exit(&mut self, word: &Token) -> Result<()> {
        self.exiting = self.inputs.iter().rposition(|input| matches!(input.source, Source::Macro | Source::Repeat(_)));
        self.exiting.map(|_| ()).ok_or_else(|| Diagnostic::error(word.span, "this is outside any macro or repeat"))
    }
}

impl<'s> Assembler<'_, 's> {
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.reader.inputs.len() > self.reader.files.len() {
            self.reader.steps += STEPS_TO_REPORT;
        }
        self.known_lines.spoil();
        self.diagnostics.push(diagnostic);
    }

    pub fn open_file(&mut self, file: FileId, from: Option<Span>) -> Result<()> {
        let (text, start) = self.reader.includes.enter(file, from)?;
        let name = match self.sources.name_in_outputs(file) {
            Cow::Borrowed(name) => normalised(name),
            Cow::Owned(name) => normalised(&name).into_owned().into(),
        };
        let line = Line { file: self.name_file(name), number: 0 };
        let lexer = Lexer { text, file: start, has_raw_strings: self.options.has_raw_strings };
        let header = from.and_then(|_| self.headers.include(lexer)).map(|header| (header, 0));
        self.reader.files.push(File { lexer, next: 0, header, line, advances: true });
        self.symbols.expect_text(text.len(), &mut self.object);
        let tokens = self.reader.buffer();
        self.push_input(Source::File, tokens, from.unwrap_or(start))
    }

    fn name_file(&mut self, name: Cow<'s, [u8]>) -> u32 {
        self.object.details.files.push(name);
        self.object.details.files.len() as u32 - 1
    }

    pub fn push_input(&mut self, source: Source<'s>, tokens: Vec<Token<'s>>, span: Span) -> Result<()> {
        let reader = &mut self.reader;
        let held_tokens = reader.inputs.last().map_or(0, |below| below.held_tokens) + tokens.len() as u64;
        NESTING.check(reader.inputs.len() as u64, span)?;
        HELD_TOKENS.check(held_tokens, span)?;
        let steps = tokens.iter().map(|token| 1 + token.text.len() / BYTES_IN_A_STEP).sum();
        reader.spend(steps + STEPS_TO_KEEP, span)?;
        // A repeat starts at its end, where it sets up each pass.
        let next = if let Source::Repeat(_) = source { tokens.len() } else { 0 };
        reader.inputs.push(Input { source, tokens, next, locals: self.text_macros.local_count(), held_tokens, steps });
        Ok(())
    }

    /// `LINE` and `C_LINE`.
    pub fn mark_line(&mut self, mut operands: Cursor<'_, 's>, advances: bool) -> Result<()> {
        let number = literal(operands.expect(Kind::Number, "a line number")?) as i32;
        let name =
            operands.eat(Kind::Comma).map(|_| operands.expect(Kind::String, "a file name in quotes")).transpose()?;
        operands.finish()?;
        let current =
            || self.sources.marked_line(self.reader.files[self.reader.files.len() - 1].lexer.file).0.to_owned();
        let path = name.map_or_else(current, |name| name.between_quotes().to_path_lossy().into_owned());
        let name = name.map_or(self.reader.line().file, |name| self.name_file(name.between_quotes().into()));
        self.reader.spend(path.as_os_str().len() + STEPS_TO_KEEP, operands.previous().span)?;
        let file = self.reader.files.last_mut().expect("a statement comes from a file");
        file.lexer.file.file =
            self.sources.renumbered(file.lexer.file.file, file.next, LineMark { path, line: number.into(), advances });
        (file.line, file.advances) = (Line { file: name, number: number.wrapping_sub(advances.into()) }, advances);
        Ok(())
    }

    /// Takes the blank and the known lines that come next in a file.
    #[inline(always)]
    pub fn pass_known_lines(&mut self) {
        self.known_lines.spoil();
        let is_at_a_line = |input: &Input| matches!(input.source, Source::File) && input.next >= input.tokens.len();
        let may_pass = self.reader.files.last().is_some_and(File::may_have_known_lines)
            && self.reader.inputs.last().is_some_and(is_at_a_line)
            && self.conditions.is_live()
            && !(self.reader.is_exiting() || self.is_watched() || self.group.is_some());
        let Some(file) = self.reader.files.last_mut().filter(|_| may_pass) else { return };
        let (mut rest, macro_count) =
            (&file.lexer.text[file.next..], self.macros.additions + self.text_macros.additions());
        while let Some(line) = NextLine::of(rest) {
            if !line.is_blank() {
                let Some(bytes) = self.known_lines.look_up(&line, macro_count) else { break };
                if !self.sections.take_room(&self.object, bytes.count.into()) {
                    break;
                }
                self.object.emit_first(self.sections.current, bytes.padded, bytes.count.into());
                self.symbols.end_statement();
            }
            rest = line.rest();
            file.count_line();
            self.reader.lines_read += 1;
        }
        file.next = file.lexer.text.len() - rest.len();
    }

    /// The same as [`Self::next_statement`], for the callers outside the main loop.
    #[inline(never)]
    pub fn further_statement(&mut self, statement: &mut Vec<Token<'s>>) -> Result<bool> {
        self.next_statement(statement)
    }

    /// Fills `statement` with at least one token, unless the source has ended.
    #[inline(always)]
    pub fn next_statement(&mut self, statement: &mut Vec<Token<'s>>) -> Result<bool> {
        statement.clear();
        while let Some(input) = self.reader.inputs.last_mut() {
            if let Some(rest @ [_, ..]) = input.tokens.get(input.next..) {
                let length = statement_length(rest);
                statement.extend_from_slice(&rest[..length]);
                input.next += length + 1;
            } else if let Source::File = input.source {
                self.read_line(statement)?;
            } else {
                self.end_pass()?;
            }
            if !statement.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Starts the next pass of a repeat, or else leaves the expansion.
    fn end_pass(&mut self) -> Result<()> {
        let (is_exiting, depth) = (self.reader.is_exiting(), self.reader.inputs.len() - 1);
        let input = &mut self.reader.inputs[depth];
        self.text_macros.drop_locals(input.locals);
        if let Source::Repeat(repeat) = &mut input.source
            && !is_exiting
            && repeat.start_pass(&mut self.text_macros)
        {
            let (steps, span) = (input.steps + 1, repeat.span);
            input.next = 0;
            return self.reader.spend(steps, span);
        }
        self.pop_input();
        Ok(())
    }

    fn pop_input(&mut self) {
        let tokens = self.reader.inputs.pop().map(|input| input.tokens).unwrap_or_default();
        self.reader.recycle(tokens);
        self.reader.exiting.take_if(|depth| *depth == self.reader.inputs.len());
    }

    /// Reads a line of the top file. If that is one statement it goes to `statement`, and otherwise to the input.
    #[inline(always)]
    fn read_line(&mut self, statement: &mut Vec<Token<'s>>) -> Result<()> {
        let Reader { inputs, files, lines_read, .. } = &mut self.reader;
        let Some(file) = files.last_mut().filter(|file| file.next < file.lexer.text.len()) else {
            return self.close_file();
        };
        if inputs.len() == 1 {
            self.text_macros.forget_expansions();
        }
        let lexed = file.next_line(statement);
        let start = std::mem::replace(&mut file.next, lexed.next);
        *lines_read += 1;
        if lexed.is_joined || self.listing.is_some() {
            for text in crate::source::text::lines(&file.lexer.text[start..lexed.next]) {
                file.count_line();
                self.listing.iter_mut().for_each(|listing| listing.add_line(file.line, text));
            }
        } else {
            file.count_line();
        }
        if self.options.folds_case {
            self.symbols.fold_case(statement, self.sources);
        }
        check_length(statement)?;
        if lexed.may_divide
            && statement_length(statement) < statement.len()
            && let Some(input) = inputs.last_mut()
        {
            input.next = 0;
            std::mem::swap(statement, &mut input.tokens);
            statement.clear();
        }
        Ok(())
    }

    #[inline(never)]
    fn close_file(&mut self) -> Result<()> {
        let mut file = self.reader.files.pop().expect("each file's input has its file");
        file.count_line();
        self.listing.iter_mut().for_each(|listing| listing.add_line(file.line, b""));
        self.reader.includes.leave(file.lexer.file.file);
        self.pop_input();
        Ok(())
    }
}

/// A `:` ends a statement, unless it answers a `?`, is in parentheses, or makes the first name a label.
#[inline]
fn statement_length(tokens: &[Token]) -> usize {
    match tokens.iter().position(|token| matches!(token.kind, Kind::LineEnd | Kind::Backslash | Kind::Colon)) {
        Some(end) if tokens[end].kind == Kind::LineEnd => end,
        Some(_) => length_past_colons(tokens),
        None => tokens.len(),
    }
}

fn length_past_colons(tokens: &[Token]) -> usize {
    let (is_hash_line, mut depth, mut questions) = (tokens[0].kind == Kind::Hash, 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::LineEnd => return index,
            _ if is_hash_line => {}
            Kind::Backslash => return index,
            Kind::OpenParen => depth += 1,
            Kind::CloseParen => depth -= 1,
            Kind::Question if depth <= 0 => questions += 1,
            Kind::Colon if depth > 0 => {}
            Kind::Colon if questions > 0 => questions -= 1,
            Kind::Colon if index == 0 || name_length(tokens) != index => return index,
            _ => {}
        }
    }
    tokens.len()
}
