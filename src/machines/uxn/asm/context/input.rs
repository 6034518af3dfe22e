//! Where tokens come from: a stack of open files and macro bodies.
//!
//! A span names the macro calls that lead to it, through a chain that is kept to the end of the build. A source may
//! make millions of calls, and most tokens never need a span. So a call is added to the chains only when a token
//! inside it asks where it is.

use std::ops::Range;

use bstr::ByteSlice;

use super::macro_store::{MacroId, MacroStore};
use crate::machines::uxn::asm::dialect::Dialect;
use crate::machines::uxn::asm::lexer::{Runes, Words};
use crate::machines::uxn::isa::spelling::is_false_space;
use crate::source::limits::Limit;
use crate::source::{ChainId, Diagnostic, Edit, FileId, Folder, Includes, Result, Sources, Span, Via, quoted};
use crate::target::Job;

const SEARCH_ORDER: &[Folder] = &[Folder::Current, Folder::Includer, Folder::IncludePath];

/// An open file, or a call of a macro.
struct Frame<'s> {
    text: &'s [u8],
    file: FileId,
    /// A call has none until a span is asked for.
    chain: Option<ChainId>,
    /// The current token. In an outer frame, that is the call or the include which opened the next frame.
    token: Range<usize>,
    /// For a call, the macro and the indices of its tokens that are still to come.
    body: Option<(MacroId, Range<usize>)>,
}

impl Frame<'_> {
    fn span(&self, chain: ChainId) -> Span {
        Span::start_of(self.file, chain).at(self.token.clone())
    }
}

pub struct Input<'s> {
    sources: &'s Sources,
    dialect: Dialect,
    frames: Vec<Frame<'s>>,
    includes: Includes<'s>,
    macros: MacroStore<'s>,
    /// While every file so far is in ASCII, no token needs to be searched for false spaces.
    is_all_ascii: bool,
}

impl<'s> Input<'s> {
    pub fn new(sources: &'s Sources, dialect: Dialect, job: &Job) -> Self {
        Self {
            sources,
            dialect,
            frames: Vec::new(),
            includes: Includes::new(sources, SEARCH_ORDER, &job.include_path),
            macros: MacroStore::new(job.wanted.debug_info),
            is_all_ascii: true,
        }
    }

    pub fn macros(&self) -> &MacroStore<'s> {
        &self.macros
    }

    pub fn macros_mut(&mut self) -> &mut MacroStore<'s> {
        &mut self.macros
    }

    /// Starts over with an outermost file. For a sub-assembly, `from` is the token that named it.
    pub fn start(&mut self, file: FileId, from: Option<Span>) -> Result<()> {
        self.frames.clear();
        self.enter(file, from)
    }

    /// Makes a token that was read earlier the current one again, so that its deferred work can find fault with it.
    pub fn revisit(&mut self, token: Span) {
        self.frames.clear();
        self.push_file(self.sources.text(token.file), token);
    }

    /// `~path`
    pub fn include(&mut self, path: &[u8]) -> Result<()> {
        let file = self.find_file(path)?;
        let from = self.span();
        self.enter(file, Some(from))
    }

    /// Finds and reads the file that the current token names.
    pub fn find_file(&mut self, path: &[u8]) -> Result<FileId> {
        if path.is_empty() {
            return Err(self.fault("needs the name of a file after it"));
        }
        let span = self.span();
        self.includes.find(path, span)
    }

    /// The contents of the file that the current token names.
    pub fn file_bytes(&mut self, path: &[u8]) -> Result<&'s [u8]> {
        let file = self.find_file(path)?;
        Ok(self.sources.bytes(file))
    }

    fn enter(&mut self, file: FileId, from: Option<Span>) -> Result<()> {
        let (text, start) = self.includes.enter(file, from)?;
        self.is_all_ascii &= text.is_ascii();
        self.push_file(text, start);
        Ok(())
    }

    fn push_file(&mut self, text: &'s [u8], start: Span) {
        self.frames.push(Frame { text, file: start.file, chain: Some(start.chain), token: start.range(), body: None });
    }

    /// Goes on with the body of the macro that the current token names.
    pub fn call(&mut self, id: MacroId) -> Result<()> {
        if self.macros.records_uses() {
            let span = self.span();
            self.macros.note_use(id, span);
        }
        if self.macros.is_running(id) {
            return Err(self.fault("is a macro that calls itself"));
        }
        if let Err(limit) = self.macros.enter(id) {
            return Err(self.over(limit));
        }
        let called = self.macros.get(id);
        let body = Some((id, called.body.clone()));
        self.frames.push(Frame { text: called.text, file: called.definition.file, chain: None, token: 0..0, body });
        Ok(())
    }

    /// Leaves the innermost file or macro, which has run out of tokens.
    pub fn leave(&mut self) {
        match self.frames.pop() {
            Some(Frame { body: Some((id, _)), .. }) => self.macros.leave(id),
            Some(Frame { file, .. }) => self.includes.leave(file),
            None => {}
        }
    }

    pub fn is_finished(&self) -> bool {
        self.frames.is_empty()
    }

    /// The tokens that are left in the innermost file or macro.
    #[inline]
    pub fn scan(&mut self) -> Scan<'_, 's> {
        let frame = self.frames.last_mut().expect("a file is open");
        let words = Words::new(frame.text, frame.token.end, self.dialect);
        Scan { text: frame.text, words, macros: &self.macros, last: 0..0, frame }
    }

    /// Reads on in the innermost file or macro, and makes the first token that is wanted the current one.
    #[inline]
    pub fn find(&mut self, is_wanted: impl Fn(&[u8]) -> bool) -> Option<&'s [u8]> {
        let mut scan = self.scan();
        loop {
            let token = scan.next_token()?;
            if is_wanted(token) {
                scan.stop();
                return Some(token);
            }
        }
    }

    /// Drops the rest of the line. This only happens in a file, since comments are left out of a macro's body.
    pub fn skip_line(&mut self) {
        let frame = self.frames.last_mut().expect("a token has been read");
        let rest = &frame.text[frame.token.end..];
        frame.token.end += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    }

    /// Where the current token is written, without the calls and includes that led to it.
    pub fn span_in_file(&self) -> Span {
        self.frames.last().expect("a token has been read").span(ChainId::ROOT)
    }

    /// The current token, with the calls and includes that led to it.
    pub fn span(&mut self) -> Span {
        let mut chained = self.frames.iter().enumerate().rev().filter_map(|(at, frame)| Some((at, frame.chain?)));
        let (at, chain) = chained.next().expect("the outermost frame is a file");
        let mut span = self.frames[at].span(chain);
        for frame in &mut self.frames[at + 1..] {
            let chain = self.sources.chains.extend(Via::Macro(span));
            frame.chain = Some(chain);
            span = frame.span(chain);
        }
        span
    }

    /// The last bytes of the current token, which spell `name`.
    pub fn span_of(&mut self, name: &[u8]) -> Span {
        let span = self.span();
        Span { start: span.end - name.len() as u32, ..span }
    }

    /// An error whose message is the current token and then `predicate`.
    #[cold]
    pub fn fault(&mut self, predicate: impl AsRef<str>) -> Diagnostic {
        let span = self.span();
        Diagnostic::error(span, format!("{} {}", quoted(self.sources.spelling(span)), predicate.as_ref()))
    }

    /// Like [`Limit::check`] at the current token, but it works out the span only for an error.
    #[inline]
    pub fn check_limit(&mut self, limit: &Limit, count: u64) -> Result<()> {
        if limit.allows(count) { Ok(()) } else { Err(self.over(limit)) }
    }

    #[cold]
    fn over(&mut self, limit: &Limit) -> Diagnostic {
        Diagnostic::fatal(self.span(), limit.to_string())
    }

    /// Refuses a character such as the no-break space in the current token, unless that is a string or a comment.
    /// The error is fatal, since what looks like a second token may be a brace or an address.
    #[inline]
    pub fn refuse_false_space(&mut self, token: &[u8], runes_off: Runes) -> Result<()> {
        if self.is_all_ascii || token.is_ascii() { Ok(()) } else { self.search_for_false_space(token, runes_off) }
    }

    #[cold]
    fn search_for_false_space(&mut self, token: &[u8], runes_off: Runes) -> Result<()> {
        if matches!(token, [b'"' | b'(', ..] | [b'\\', b'\\', ..]) && !runes_off.has(token[0]) {
            return Ok(());
        }
        let Some(space) = token.chars().find(|&character| is_false_space(character)) else { return Ok(()) };
        let error = self.fault(format!("holds the space {}, which does not part tokens", quoted(space.to_string())));
        let mended = token.replace(space.to_string(), if space.is_whitespace() { " " } else { "" });
        Err(error.into_fatal().help("put a plain space there, or nothing").fix(Edit::replace(self.span(), mended)))
    }
}

/// A quick pass over tokens, which does not make each the current one. It ends with [`Scan::stop`], or else with the
/// last token of the file or macro.
pub struct Scan<'i, 's> {
    frame: &'i mut Frame<'s>,
    macros: &'i MacroStore<'s>,
    text: &'s [u8],
    words: Words<'s>,
    last: Range<usize>,
}

impl<'s> Scan<'_, 's> {
    #[inline]
    pub fn next_token(&mut self) -> Option<&'s [u8]> {
        self.last = match &mut self.frame.body {
            None => self.words.next()?,
            Some((_, rest)) => self.macros.token(rest.next()?),
        };
        Some(&self.text[self.last.clone()])
    }

    /// Makes the token that was given last the current one.
    #[inline]
    pub fn stop(self) {
        self.frame.token = self.last;
    }
}
