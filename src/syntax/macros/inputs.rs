//! The stack of files, macro calls and repeats that lines come from.

use std::rc::Rc;

use super::body::{Body, Call, bytes_in};
use super::directive::never_closed;
use super::host::MacroHost;
use crate::object::Event;
use crate::source::limits::Limit;
use crate::source::{FileId, Result, Span};
use crate::syntax::{Token, filled_in, lexing, span_of};

const NESTING: Limit = Limit { max: 200, unit: "nested macro calls and includes" };
const EXPANDED_LINES: Limit = Limit { max: 10_000_000, unit: "lines from macros and repeats" };
const EXPANDED_TOKENS: Limit = Limit { max: 100_000_000, unit: "tokens from macros and repeats" };
pub const EXPANDED_BYTES: Limit = Limit { max: 1 << 30, unit: "bytes from macros, repeats or text aliases" };
const HELD_TOKENS: Limit = Limit { max: 16_000_000, unit: "tokens in open macro calls and repeats" };

enum Reader<'s> {
    File { text: &'s [u8], start: Span },
    Call(Rc<Body<'s>>, Call<'s>),
    Repeat { body: Body<'s>, rounds_left: u64 },
}

impl Reader<'_> {
    /// How many tokens it keeps in memory. A macro's body is counted at its definition.
    fn held_tokens(&self) -> usize {
        match self {
            Self::File { .. } => 0,
            Self::Call(_, call) => call.arguments.iter().map(Vec::len).sum(),
            Self::Repeat { body, .. } => body.tokens.len(),
        }
    }
}

/// A condition, one of whose branches is being assembled.
pub struct OpenCondition {
    pub opener: Span,
    pub is_in_else: bool,
}

struct Input<'s> {
    reader: Reader<'s>,
    /// A byte of a file, or a line of a body.
    position: usize,
    conditions: Vec<OpenCondition>,
    /// These count all the inputs below as well.
    depth: u64,
    held_tokens: u64,
}

#[derive(Default)]
pub struct Inputs<'s> {
    stack: Vec<Input<'s>>,
    expanded_lines: u64,
    expanded_tokens: u64,
    expanded_bytes: u64,
    is_beyond_ascii: bool,
    wants_transcript: bool,
}

impl<'s> Inputs<'s> {
    pub fn new(wants_transcript: bool) -> Self {
        Self { wants_transcript, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.stack.is_empty()
    }

    /// Whether any file so far has other characters than ASCII's.
    #[inline]
    pub fn is_beyond_ascii(&self) -> bool {
        self.is_beyond_ascii
    }

    /// Counts tokens of the last line once more, if it came from a macro or a repeat.
    pub fn read_again(&mut self, count: usize, span: Span) -> Result<()> {
        let is_expanded = self.stack.last().is_some_and(|input| !matches!(input.reader, Reader::File { .. }));
        EXPANDED_TOKENS.spend(&mut self.expanded_tokens, if is_expanded { count as u64 } else { 0 }, span)
    }

    pub fn conditions(&mut self) -> &mut Vec<OpenCondition> {
        &mut self.stack.last_mut().expect("a line has its input").conditions
    }

    pub fn push_file<H: MacroHost<'s>>(&mut self, file: FileId, from: Option<Span>, host: &mut H) -> Result<()> {
        let (text, start) = host.includes().enter(file, from)?;
        self.is_beyond_ascii |= !text.is_ascii();
        let nests = H::COUNTS_INCLUDES && from.is_some();
        self.push(Reader::File { text, start }, nests, from.unwrap_or(start))
    }

    pub fn push_call(&mut self, body: Rc<Body<'s>>, call: Call<'s>, span: Span) -> Result<()> {
        self.push(Reader::Call(body, call), true, span)
    }

    pub fn push_repeat(&mut self, body: Body<'s>, rounds: u64, span: Span) -> Result<()> {
        let lines = rounds.saturating_mul(body.line_count() as u64);
        EXPANDED_LINES.check(self.expanded_lines.saturating_add(lines), span)?;
        if lines == 0 {
            return Ok(());
        }
        self.push(Reader::Repeat { body, rounds_left: rounds - 1 }, false, span)
    }

    /// `nests` says that the input counts towards [`NESTING`].
    fn push(&mut self, reader: Reader<'s>, nests: bool, span: Span) -> Result<()> {
        let (depth, held_tokens) = self.stack.last().map_or((0, 0), |below| (below.depth, below.held_tokens));
        let depth = depth + u64::from(nests);
        let held_tokens = held_tokens + reader.held_tokens() as u64;
        self.stack.push(Input { reader, position: 0, conditions: Vec::new(), depth, held_tokens });
        NESTING.check(depth, span).and(HELD_TOKENS.check(held_tokens, span))
    }

    /// Reads from the top input alone, and says whether that had another line.
    #[inline(always)]
    pub fn next_line<H: MacroHost<'s>>(&mut self, line: &mut Vec<Token<'s>>, host: &mut H) -> Result<bool> {
        line.clear();
        let Some(Input { reader: Reader::File { text, start }, position, .. }) = self.stack.last_mut() else {
            return self.next_expanded_line(line);
        };
        while *position < text.len() {
            *position = host.lex_line(text, *position, *start, line);
            if !line.is_empty() {
                return lexing::check_length(line).map(|()| true);
            }
        }
        Ok(false)
    }

    fn next_expanded_line(&mut self, line: &mut Vec<Token<'s>>) -> Result<bool> {
        let Some(Input { reader, position, .. }) = self.stack.last_mut() else { return Ok(false) };
        let span = match reader {
            Reader::File { .. } => unreachable!("a file is no expansion"),
            Reader::Call(body, call) => {
                let Some(tokens) = body.line(*position) else { return Ok(false) };
                call.expand(tokens, line)?;
                Span { chain: call.chain, ..tokens[0].0.span }
            }
            Reader::Repeat { body, .. } => {
                let Some(tokens) = body.line(*position) else { return Ok(false) };
                line.extend(tokens.iter().map(|&(token, _)| token));
                line[0].span
            }
        };
        *position += 1;
        EXPANDED_LINES.spend(&mut self.expanded_lines, 1, span)?;
        EXPANDED_TOKENS.spend(&mut self.expanded_tokens, line.len() as u64, span)?;
        EXPANDED_BYTES.spend(&mut self.expanded_bytes, bytes_in(line), span)?;
        Ok(true)
    }

    /// Adds the line that was read last to the transcript, if one is wanted.
    #[inline]
    pub fn transcribe(&self, line: &[Token<'s>], is_skipped: bool, host: &mut impl MacroHost<'s>) {
        if self.wants_transcript && !line.is_empty() {
            self.add_to_transcript(line, is_skipped, host);
        }
    }

    #[cold]
    fn add_to_transcript(&self, line: &[Token<'s>], is_skipped: bool, host: &mut impl MacroHost<'s>) {
        let sources = host.diagnostics().sources();
        let written = self.line_in_body().unwrap_or_else(|| span_of(line));
        let event = match sources.chains.outermost_call(written) {
            _ if is_skipped => Event::Skipped,
            Some(_) => filled_in(written, line, sources),
            None => Event::Read,
        };
        if let Some(notes) = host.notes() {
            notes.transcribe(written, event);
        }
    }

    /// The place of the last line, if a call has given it. An empty argument leaves no token to show that.
    fn line_in_body(&self) -> Option<Span> {
        let Input { reader: Reader::Call(body, call), position, .. } = self.stack.last()? else { return None };
        let tokens = body.line(position.checked_sub(1)?)?;
        Some(Span { chain: call.chain, ..tokens.first()?.0.span.to(tokens.last()?.0.span) })
    }

    /// Starts the next round of a repeat, or else goes back to the input below.
    pub fn end_of_input<H: MacroHost<'s>>(&mut self, host: &mut H) {
        for condition in self.conditions().drain(..) {
            host.diagnostics().push(never_closed(condition.opener));
        }
        match self.stack.last_mut() {
            Some(Input { reader: Reader::Repeat { rounds_left: rounds_left @ 1.., .. }, position, .. }) => {
                *rounds_left -= 1;
                *position = 0;
            }
            _ => self.pop(host),
        }
    }

    pub fn abandon<H: MacroHost<'s>>(&mut self, host: &mut H) {
        while !self.is_empty() {
            self.pop(host);
        }
    }

    fn pop<H: MacroHost<'s>>(&mut self, host: &mut H) {
        if let Some(Input { reader: Reader::File { start, .. }, .. }) = self.stack.pop() {
            host.includes().leave(start.file);
        }
    }
}
