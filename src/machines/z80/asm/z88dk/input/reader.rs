//! The stack of files and expansions, and the cutting of their tokens into statements.

use std::borrow::Cow;

use foldhash::HashMap;

use super::file::OpenFile;
use super::repeat::Passes;
use super::shared::Shared;
use super::text_macros::TextMacros;
use crate::host::normalised;
use crate::machines::z80::asm::z88dk::context::{Context, STEPS_TO_KEEP};
use crate::machines::z80::asm::z88dk::lexer::Lexer;
use crate::machines::z80::asm::z88dk::listing::Listing;
use crate::machines::z80::asm::z88dk::statement::statement_length;
use crate::machines::z80::object::Details;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, FileId, Folder, Includes, Result, Sources, Span};
use crate::syntax::lexing::check_length;
use crate::syntax::{Kind, Token};

const INCLUDE_ORDER: &[Folder] = &[Folder::Current, Folder::IncludePath, Folder::Input, Folder::Includer];
const NESTING: Limit = Limit { max: 10_000, unit: "nested macro calls, repeats and includes" };
const HELD_TOKENS: Limit = Limit { max: 8_000_000, unit: "tokens in open expansions" };

/// A long name is hashed at each use, so it costs more steps.
const BYTES_IN_A_STEP: usize = 32;

/// Where the tokens of a frame come from.
pub enum FrameKind<'s> {
    File,
    Macro,
    /// With the place of its directive.
    Repeat(Passes<'s>, Span),
    /// Statements that a text macro made.
    TextMacro,
    /// A statement to read again with a name changed, or the rest of one after a call.
    Text,
}

struct Frame<'s> {
    kind: FrameKind<'s>,
    /// A file's current line, or all of an expansion.
    tokens: Vec<Token<'s>>,
    next: usize,
    /// How many `LOCAL` names there were at the start.
    locals: usize,
    /// This counts the frames below as well.
    held_tokens: u64,
    /// What one reading of the tokens costs.
    steps: usize,
}

/// What is to be read next, for a caller that may know it already.
pub enum Upcoming<'r, 's> {
    /// The rest of an expansion.
    Statements(&'r [Token<'s>]),
    EndOfPass,
    /// Whole lines of a file that is long enough to have many twice.
    Lines(&'r mut OpenFile<'s>),
    /// Whole lines whose tokens other sources share.
    Header(&'r mut OpenFile<'s>),
    Other,
}

pub struct Reader<'a, 's> {
    frames: Vec<Frame<'s>>,
    /// One for each frame that is a file.
    files: Vec<OpenFile<'s>>,
    includes: Includes<'s>,
    shared: &'a Shared<'s>,
    /// The reader adds each line to it.
    pub listing: Option<Listing<'s>>,
    /// The depth of the frame that `EXITM` is leaving.
    exiting: Option<usize>,
    lines_lexed: u64,
    /// For `-ucase`, each name in capitals.
    upper_case: HashMap<&'s [u8], &'s [u8]>,
    spare_buffers: Vec<Vec<Token<'s>>>,
}

impl<'a, 's> Reader<'a, 's> {
    pub fn new(shared: &'a Shared<'s>, cx: &Context<'_, 's>) -> Self {
        Self {
            frames: Vec::new(),
            files: Vec::new(),
            includes: Includes::new(cx.sources, INCLUDE_ORDER, &cx.options.include_path),
            shared,
            listing: cx.options.listing.map(Listing::new),
            exiting: None,
            lines_lexed: 0,
            upper_case: HashMap::default(),
            spare_buffers: Vec::new(),
        }
    }

    pub fn lines_lexed(&self) -> u64 {
        self.lines_lexed
    }

    pub fn is_exiting(&self) -> bool {
        self.exiting.is_some()
    }

    /// Where the last statement has come from.
    pub fn innermost(&self) -> Option<&FrameKind<'s>> {
        self.frames.last().map(|frame| &frame.kind)
    }

    /// The place of the last statement, if it is one of a body. An empty argument leaves no token to show that.
    pub fn place_in_body(&self) -> Option<Span> {
        let frame = self.frames.last()?;
        let end = frame.tokens.get(frame.next.checked_sub(1)?)?;
        (end.kind == Kind::LineEnd).then_some(end.span)
    }

    /// Starts to skip the rest of the innermost macro or repeat.
    pub fn exit(&mut self, word: &Token) -> Result<()> {
        self.exiting =
            self.frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Macro | FrameKind::Repeat(..)));
        if self.exiting.is_none() {
            return Err(Diagnostic::error(word.span, "this is outside any macro or repeat"));
        }
        Ok(())
    }

    /// An empty vector, which may have room from an earlier use.
    pub fn buffer(&mut self) -> Vec<Token<'s>> {
        self.spare_buffers.pop().unwrap_or_default()
    }

    pub fn recycle(&mut self, mut buffer: Vec<Token<'s>>) {
        buffer.clear();
        self.spare_buffers.push(buffer);
    }

    /// The file that `INCLUDE` or `BINARY` names.
    pub fn find_file(&mut self, name: &[u8], span: Span) -> Result<FileId> {
        self.includes.find(name, span)
    }

    /// `from` is the directive that includes it, if any. `details` gets its name. Gives the length of its text.
    pub fn open_file(
        &mut self,
        file: FileId,
        from: Option<Span>,
        text_macros: &TextMacros,
        details: &mut Details<'s>,
        cx: &mut Context<'_, 's>,
    ) -> Result<usize> {
        let (text, start) = self.includes.enter(file, from)?;
        let name = details.add_file(match cx.sources.name_in_outputs(file) {
            Cow::Borrowed(name) => normalised(name),
            Cow::Owned(name) => normalised(&name).into_owned().into(),
        });
        let lexer = Lexer { text, file: start, has_raw_strings: cx.options.has_raw_strings };
        self.files.push_mut(OpenFile::new(lexer, name, from.is_some(), self.shared)).resume(cx);
        let tokens = self.buffer();
        self.push(FrameKind::File, tokens, from.unwrap_or(start), text_macros, cx)?;
        Ok(text.len())
    }

    /// The innermost file, whatever macros it has called.
    pub fn current_file(&mut self) -> &mut OpenFile<'s> {
        self.files.last_mut().expect("every statement comes from a file")
    }

    #[inline(always)]
    pub fn upcoming(&mut self) -> Upcoming<'_, 's> {
        let Some((frame, file)) = self.frames.last().zip(self.files.last_mut()) else { return Upcoming::Other };
        match (&frame.kind, frame.tokens.get(frame.next..)) {
            (FrameKind::File, Some([_, ..])) => Upcoming::Other,
            (FrameKind::File, _) if file.is_shared_header() => Upcoming::Header(file),
            (FrameKind::File, _) if file.may_have_known_lines() => Upcoming::Lines(file),
            (FrameKind::File, _) => Upcoming::Other,
            (_, Some(tokens @ [_, ..])) => Upcoming::Statements(tokens),
            _ => Upcoming::EndOfPass,
        }
    }

    /// Passes so many of the [upcoming statements'](Upcoming::Statements) tokens.
    pub fn skip_tokens(&mut self, count: usize) {
        self.frames.last_mut().expect("the tokens are those of a frame").next += count;
    }

    /// Makes `tokens` the next to be read.
    pub fn push(
        &mut self,
        kind: FrameKind<'s>,
        tokens: Vec<Token<'s>>,
        span: Span,
        text_macros: &TextMacros,
        cx: &mut Context,
    ) -> Result<()> {
        let held_tokens = self.frames.last().map_or(0, |below| below.held_tokens) + tokens.len() as u64;
        NESTING.check(self.frames.len() as u64, span)?;
        HELD_TOKENS.check(held_tokens, span)?;
        let steps = tokens.iter().map(|token| 1 + token.text.len() / BYTES_IN_A_STEP).sum();
        cx.spend(steps + STEPS_TO_KEEP, span)?;
        if !matches!(kind, FrameKind::File) {
            cx.enter_expansion();
        }
        // A repeat starts at its end, where it sets up each pass.
        let next = if let FrameKind::Repeat(..) = kind { tokens.len() } else { 0 };
        self.frames.push(Frame { kind, tokens, next, locals: text_macros.local_count(), held_tokens, steps });
        Ok(())
    }

    fn pop(&mut self) {
        let frame = self.frames.pop().expect("a frame has ended");
        self.recycle(frame.tokens);
        if self.exiting == Some(self.frames.len()) {
            self.exiting = None;
        }
    }

    /// Fills `statement` with at least one token, or says that the source has ended.
    #[inline(always)]
    pub fn next_statement(
        &mut self,
        statement: &mut Vec<Token<'s>>,
        text_macros: &mut TextMacros<'s>,
        cx: &mut Context<'_, 's>,
    ) -> Result<bool> {
        statement.clear();
        while let Some(frame) = self.frames.last_mut() {
            if let Some(rest @ [_, ..]) = frame.tokens.get(frame.next..) {
                let length = statement_length(rest);
                statement.extend_from_slice(&rest[..length]);
                frame.next += length + 1;
            } else if let FrameKind::File = frame.kind {
                self.read_line(statement, text_macros, cx)?;
            } else {
                self.end_pass(text_macros, cx)?;
            }
            if !statement.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Starts the next pass of a repeat, or else leaves the expansion.
    pub fn end_pass(&mut self, text_macros: &mut TextMacros<'s>, cx: &mut Context) -> Result<()> {
        let frame = self.frames.last_mut().expect("an expansion has ended");
        text_macros.drop_locals(frame.locals);
        if let FrameKind::Repeat(passes, span) = &mut frame.kind
            && self.exiting.is_none()
            && passes.start_next(text_macros)
        {
            frame.next = 0;
            return cx.spend(frame.steps + 1, *span);
        }
        self.pop();
        cx.leave_expansion();
        Ok(())
    }

    /// Reads a line of the top file. If that is one statement it goes to `statement`, and otherwise to the frame.
    #[inline(always)]
    fn read_line(
        &mut self,
        statement: &mut Vec<Token<'s>>,
        text_macros: &mut TextMacros,
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        let Some(file) = self.files.last_mut().filter(|file| !file.is_at_end()) else {
            self.close_file(cx);
            return Ok(());
        };
        if self.frames.len() == 1 {
            text_macros.forget_expansions();
        }
        let lexed = file.read_line(statement, &mut self.listing, cx);
        self.lines_lexed += 1;
        if cx.options.folds_case {
            self.fold_case(statement, cx.sources);
        }
        check_length(statement)?;
        if lexed.may_divide
            && statement_length(statement) < statement.len()
            && let Some(frame) = self.frames.last_mut()
        {
            frame.next = 0;
            std::mem::swap(statement, &mut frame.tokens);
            statement.clear();
        }
        Ok(())
    }

    fn fold_case(&mut self, tokens: &mut [Token<'s>], sources: &'s Sources) {
        for Token { text, .. } in tokens.iter_mut().filter(|token| token.kind == Kind::Name) {
            *text = self.upper_case.entry(text).or_insert_with(|| sources.keep(text.to_ascii_uppercase()));
        }
    }

    #[inline(never)]
    fn close_file(&mut self, cx: &mut Context) {
        let mut file = self.files.pop().expect("each file's frame has its file");
        file.list_line(b"", &mut self.listing);
        self.includes.leave(file.id());
        self.pop();
        if let Some(includer) = self.files.last() {
            includer.resume(cx);
        }
    }
}
