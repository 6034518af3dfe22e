//! The stack of files, calls and repeats that statements come from.

use std::ops::Range;
use std::rc::Rc;

use super::arguments::Arguments;
use super::blocks::Block;
use super::expander::{Expander, Reach};
use super::text::{Layout, Text};
use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::names::{Scope, SymbolId};
use crate::machines::z80::asm::classic::verbs::reach_of;
use crate::object::Event;
use crate::source::limits::Limit;
use crate::source::{ChainId, Diagnostic, Result, Span, quoted};
use crate::syntax::{Token, filled_in, span_of};

const STEPS_OF_STATEMENT: usize = 4;
const NESTING: Limit = Limit { max: 1000, unit: "nested macro calls, repeats and includes" };

/// Statements to read, and the arguments that hold in them.
#[derive(Clone)]
pub struct Body<'s> {
    pub text: Rc<Text<'s>>,
    pub statements: Range<usize>,
    pub arguments: Option<Rc<Arguments<'s>>>,
}

impl<'s> Body<'s> {
    pub fn whole(text: Rc<Text<'s>>, arguments: Option<Rc<Arguments<'s>>>) -> Self {
        Self { statements: 0..text.statements.len(), text, arguments }
    }
}

/// Why a body is being read.
pub enum Reading<'s> {
    File,
    Call,
    Repeat(Rounds<'s>),
}

/// The rounds that a repeat has left.
pub enum Rounds<'s> {
    Counted {
        left: u32,
        counter: Option<Counter>,
    },
    /// The directive and its condition, whose defines are replaced afresh for each round.
    While(Vec<Token<'s>>),
    /// The last of the `values` is next.
    Each {
        parameter: Rc<[&'s [u8]]>,
        values: Vec<Vec<Token<'s>>>,
        outer: Option<Rc<Arguments<'s>>>,
    },
}

/// The variable that a repeat counts in.
pub struct Counter {
    pub symbol: SymbolId,
    pub span: Span,
    pub next: i32,
    pub step: i32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branch {
    /// None has been taken yet.
    Sought,
    Taken,
    /// The `ELSE` has been passed.
    Last,
}

pub struct Condition {
    pub opener: Span,
    /// It has a dot, in column 1.
    pub is_dotted: bool,
    pub branch: Branch,
}

pub struct Frame<'s> {
    pub body: Body<'s>,
    pub reading: Reading<'s>,
    /// The index of the next statement.
    pub position: usize,
    pub chain: ChainId,
    /// To go back to at its end.
    pub scope: Scope,
    pub conditions: Vec<Condition>,
}

impl Frame<'_> {
    fn span_of(&self, index: usize) -> Span {
        let text = &self.body.text;
        Span { chain: self.chain, ..span_of(text.tokens(&text.statements[index])) }
    }

    /// Adds the statement that was taken last to the transcript, unless it only closes a body.
    #[cold]
    fn transcribe_last(&self, expansion: &[Token], cx: &mut Context) {
        let Body { text, statements, arguments } = &self.body;
        let index = self.position - 1;
        let ends_body = self.position == statements.end && !matches!(self.reading, Reading::File);
        if ends_body && text.tokens(&text.statements[index]).len() == 1 {
            return;
        }
        let written = self.span_of(index);
        let event = if arguments.is_some() { filled_in(written, expansion, cx.sources) } else { Event::Read };
        cx.transcribe(written, event);
    }
}

#[derive(Default)]
pub struct Inputs<'s> {
    frames: Vec<Frame<'s>>,
    pub expander: Expander<'s>,
}

impl<'s> Inputs<'s> {
    pub fn innermost(&mut self) -> Option<&mut Frame<'s>> {
        self.frames.last_mut()
    }

    /// That of the statement which is being assembled.
    pub fn current(&mut self) -> &mut Frame<'s> {
        self.frames.last_mut().expect("a statement comes from a frame")
    }

    /// `word` is the directive or the macro's name.
    pub fn enter(
        &mut self,
        body: Body<'s>,
        reading: Reading<'s>,
        chain: ChainId,
        word: &Token,
        cx: &Context,
    ) -> Result<()> {
        if !NESTING.allows(self.frames.len() as u64) {
            return Err(Diagnostic::fatal(word.span, format!("{} goes {NESTING}", quoted(word.text))));
        }
        // A repeat starts at its end, where its first round is decided as any other is.
        let position = if matches!(reading, Reading::Repeat(_)) { body.statements.end } else { body.statements.start };
        self.frames.push(Frame { body, reading, position, chain, scope: cx.names.scope(), conditions: Vec::new() });
        Ok(())
    }

    pub fn leave(&mut self, cx: &mut Context) {
        if let Some(frame) = self.frames.pop() {
            cx.names.return_to(frame.scope);
        }
    }

    /// The index of the innermost frame that is a call or a repeat.
    pub fn innermost_expansion(&self) -> Option<usize> {
        self.frames.iter().rposition(|frame| !matches!(frame.reading, Reading::File))
    }

    pub fn leave_to(&mut self, depth: usize, cx: &mut Context) {
        while self.frames.len() > depth {
            self.leave(cx);
        }
    }

    /// Whether the innermost frame has another statement, and its layout.
    #[inline]
    pub fn peek(&self) -> Option<Layout> {
        let frame = self.frames.last().filter(|frame| frame.position < frame.body.statements.end)?;
        Some(frame.body.text.statements[frame.position].layout)
    }

    /// Adds the expansion of the statement that [`Self::peek`] has found to `out`.
    #[inline]
    pub fn take(&mut self, out: &mut Vec<Token<'s>>, cx: &mut Context<'s>) -> Result<()> {
        let start = out.len();
        self.expand_next(out, cx)?;
        if cx.transcript.is_some() {
            self.current().transcribe_last(&out[start..], cx);
        }
        Ok(())
    }

    #[inline]
    fn expand_next(&mut self, out: &mut Vec<Token<'s>>, cx: &mut Context<'s>) -> Result<()> {
        let Frame { body, position, chain, .. } = self.frames.last_mut().expect("it has a statement");
        let statement = &body.text.statements[*position];
        let tokens = body.text.tokens(statement);
        *position += 1;
        let chained = |&token: &Token<'s>| Token { span: Span { chain: *chain, ..token.span }, ..token };
        cx.spend(STEPS_OF_STATEMENT + tokens.len(), chained(&tokens[0]).span)?;
        if body.arguments.is_none() && cx.defines.is_empty() && !statement.has_builtin_text {
            out.extend(tokens.iter().map(chained));
            return Ok(());
        }
        let reach = reach_of(tokens, statement.layout);
        self.expander.expand(tokens, *chain, body.arguments.as_deref(), reach, out, cx)
    }

    /// Replaces the defines in tokens that have been kept.
    pub fn expand_defines(&mut self, tokens: &[Token<'s>], cx: &mut Context<'s>) -> Result<Vec<Token<'s>>> {
        let mut out = Vec::new();
        self.expander.expand(tokens, tokens[0].span.chain, None, Reach::All, &mut out, cx)?;
        Ok(out)
    }

    /// Goes on at the statement that continues or closes the block which `opener` has just opened or continued.
    pub fn skip(&mut self, block: Block, opener: &Token, is_dotted: bool, cx: &mut Context) -> Result<()> {
        let frame = self.current();
        let mut steps = 0;
        let partner = block.partner(&frame.body.text, frame.position - 1, is_dotted, &mut steps);
        let partner = partner.filter(|&partner| partner < frame.body.statements.end);
        let passed = frame.position..partner.unwrap_or(frame.body.statements.end);
        frame.position = passed.end;
        if block == Block::Condition && cx.transcript.as_ref().is_some_and(|transcript| !transcript.is_full()) {
            passed.for_each(|index| cx.transcribe(frame.span_of(index), Event::Skipped));
        }
        cx.spend(steps as usize, opener.span)?;
        let closer = match block {
            _ if partner.is_some() => return Ok(()),
            // The frame's end reports it.
            Block::Condition => return Ok(()),
            Block::Body if opener.text.to_ascii_lowercase().ends_with(b"dup") => "EDUP",
            Block::Body => "ENDM",
            Block::Lua => "ENDLUA",
        };
        Err(Diagnostic::fatal(opener.span, format!("this {} has no `{closer}`", quoted(opener.text))))
    }

    /// The block that `opener` has just opened. It keeps its last statement, which may have a label.
    pub fn take_block(&mut self, block: Block, opener: &Token, is_dotted: bool, cx: &mut Context) -> Result<Body<'s>> {
        let start = self.current().position;
        self.skip(block, opener, is_dotted, cx)?;
        let frame = self.current();
        frame.position += 1;
        Ok(Body { statements: start..frame.position, ..frame.body.clone() })
    }
}
