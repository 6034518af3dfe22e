//! Where tokens come from: a stack of open files and macro bodies.
//!
//! Most tokens never need a span, and a run may call millions of macros. So a call is entered in the chain of spans
//! only once something inside it asks where it is.

use std::ops::Range;

use super::Dialect;
use super::macros::{MacroId, Macros};
use super::words::Words;
use crate::source::{ChainId, FileId, Sources, Span, Via};

struct Frame<'s> {
    text: &'s [u8],
    file: FileId,
    /// Absent until a span is asked for.
    chain: Option<ChainId>,
    /// The last one read. In an outer frame, that is the call or the include.
    token: Range<usize>,
    /// For a macro, the indices of the tokens still to come.
    body: Option<(MacroId, Range<usize>)>,
}

impl Frame<'_> {
    fn span(&self, chain: ChainId) -> Span {
        Span::start_of(self.file, chain).at(self.token.clone())
    }
}

/// What has run out of tokens.
pub enum Ended {
    File(FileId),
    Macro(MacroId),
}

pub struct Input<'s> {
    sources: &'s Sources,
    dialect: Dialect,
    frames: Vec<Frame<'s>>,
}

impl<'s> Input<'s> {
    pub fn new(sources: &'s Sources, dialect: Dialect) -> Self {
        Self { sources, dialect, frames: Vec::new() }
    }

    pub fn push_file(&mut self, text: &'s [u8], start: Span) {
        self.frames.push(Frame { text, file: start.file, chain: Some(start.chain), token: start.range(), body: None });
    }

    pub fn push_macro(&mut self, id: MacroId, macros: &Macros<'s>) {
        let called = &macros.list[id];
        let body = Some((id, called.body.clone()));
        self.frames.push(Frame { text: called.text, file: called.definition.file, chain: None, token: 0..0, body });
    }

    pub fn pop(&mut self) -> Option<Ended> {
        self.frames.pop().map(|frame| frame.body.map_or(Ended::File(frame.file), |(id, _)| Ended::Macro(id)))
    }

    /// Makes a token that was read long ago the current one, for the work that it put off.
    pub fn revisit(&mut self, span: Span) {
        self.frames.clear();
        self.push_file(self.sources.text(span.file), span);
    }

    /// Reads on in the innermost file or macro, to the first token that is wanted.
    #[inline(always)]
    pub fn find(&mut self, macros: &Macros, mut is_wanted: impl FnMut(&[u8]) -> bool) -> Option<&'s [u8]> {
        let frame = self.frames.last_mut()?;
        let (text, mut words) = (frame.text, Words::new(frame.text, frame.token.end, self.dialect));
        loop {
            let token = match &mut frame.body {
                None => words.next()?,
                Some((_, rest)) => macros.token(rest.next()?),
            };
            let spelling = &text[token.clone()];
            if is_wanted(spelling) {
                frame.token = token;
                return Some(spelling);
            }
        }
    }

    /// Drops the rest of the line. No macro body holds a comment, so this is in a file.
    pub fn skip_line(&mut self) {
        let frame = self.frames.last_mut().expect("a token has been read");
        let rest = &frame.text[frame.token.end..];
        frame.token.end += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    }

    /// Where the current token is written, however it was reached.
    pub fn spot(&self) -> Span {
        self.frames.last().expect("a token has been read").span(ChainId::ROOT)
    }

    /// The current token, and the way there.
    pub fn span(&mut self) -> Span {
        let mut known = self.frames.iter().enumerate().rev().filter_map(|(at, frame)| Some((at, frame.chain?)));
        let (at, chain) = known.next().expect("the outermost frame is a file");
        let mut span = self.frames[at].span(chain);
        for frame in &mut self.frames[at + 1..] {
            let chain = self.sources.chains.extend(Via::Macro(span));
            frame.chain = Some(chain);
            span = frame.span(chain);
        }
        span
    }

    /// The current token's last bytes, which spell `name`.
    pub fn span_of(&mut self, name: &[u8]) -> Span {
        let span = self.span();
        Span { start: span.end - name.len() as u32, ..span }
    }
}
