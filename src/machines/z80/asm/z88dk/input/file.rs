//! A file that is being read, line by line.

use std::sync::Arc;

use super::header::{DefiningLine, HeaderTokens};
use super::shared::Shared;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::lexer::{Lexed, Lexer};
use crate::machines::z80::asm::z88dk::listing::Listing;
use crate::machines::z80::object::Line;
use crate::source::text::lines;
use crate::source::{FileId, LineMark, Span};
use crate::syntax::Token;

pub struct OpenFile<'s> {
    lexer: Lexer<'s>,
    /// The offset of the next line.
    next: usize,
    /// The tokens of all its lines if they are at hand, and the index of the next.
    header: Option<(Arc<HeaderTokens<'s>>, usize)>,
    /// The one that was read last.
    line: Line,
    /// Line numbers count up, which they do not after `C_LINE`.
    advances: bool,
    may_have_known_lines: bool,
}

impl<'s> OpenFile<'s> {
    /// `name` is the index of its name among the object's files.
    pub fn new(lexer: Lexer<'s>, name: u32, is_included: bool, shared: &Shared<'s>) -> Self {
        let header = if is_included { shared.include(lexer) } else { None };
        Self {
            lexer,
            next: 0,
            may_have_known_lines: shared.wants_known_lines(lexer.text),
            header: header.map(|header| (header, 0)),
            line: Line { file: name, number: 0 },
            advances: true,
        }
    }

    pub fn id(&self) -> FileId {
        self.lexer.file.file
    }

    pub fn start(&self) -> Span {
        self.lexer.file
    }

    pub fn is_at_end(&self) -> bool {
        self.next >= self.lexer.text.len()
    }

    /// Makes this file's line the current one.
    pub fn resume(&self, cx: &mut Context) {
        cx.set_line(self.line);
        cx.set_in_c_source(!self.advances);
    }

    /// Adds the tokens of the next line.
    #[inline(always)]
    pub fn read_line(
        &mut self,
        tokens: &mut Vec<Token<'s>>,
        listing: &mut Option<Listing<'s>>,
        cx: &mut Context,
    ) -> Lexed {
        let lexed = match &mut self.header {
            None => self.lexer.line(self.next, tokens),
            Some((header, index)) => {
                *index += 1;
                header.line(*index - 1, self.lexer.file, tokens)
            }
        };
        if lexed.is_joined || listing.is_some() {
            for text in lines(&self.lexer.text[self.next..lexed.next]) {
                self.list_line(text, listing);
            }
        } else {
            self.line = self.next_line();
        }
        self.next = lexed.next;
        cx.set_line(self.line);
        lexed
    }

    /// Counts a line, and adds it to the listing if there is one.
    pub fn list_line(&mut self, text: &'s [u8], listing: &mut Option<Listing<'s>>) {
        self.line = self.next_line();
        if let Some(listing) = listing {
            listing.add_line(self.line, text);
        }
    }

    pub fn may_have_known_lines(&self) -> bool {
        self.may_have_known_lines
    }

    /// Whether its lines come as tokens that other sources share.
    pub fn is_shared_header(&self) -> bool {
        self.header.is_some()
    }

    /// Passes each line of a shared header that only defines a name, for as long as `define` takes them.
    #[inline]
    pub fn read_definitions(&mut self, mut define: impl FnMut(&DefiningLine<'_, 's>, Line) -> bool) {
        let Some((header, mut index)) = self.header.take() else { return };
        while let Some(defining) = header.defining_line(index, self.lexer.file)
            && define(&defining, self.next_line())
        {
            index += 1;
            self.line = self.next_line();
            self.next = defining.next;
        }
        self.header = Some((header, index));
    }

    pub fn unread(&self) -> &'s [u8] {
        &self.lexer.text[self.next..]
    }

    /// The place of the line that [`Self::unread`] starts with.
    pub fn next_line(&self) -> Line {
        Line { number: self.line.number.wrapping_add(self.advances.into()), ..self.line }
    }

    /// Passes that line, after which `unread` is left.
    pub fn skip_line(&mut self, unread: &[u8]) {
        self.line = self.next_line();
        self.next = self.lexer.text.len() - unread.len();
    }

    /// The name or the number that `rest`, an end of the text, starts with.
    #[inline(always)]
    pub fn term_at(&self, rest: &'s [u8]) -> Option<Token<'s>> {
        self.lexer.term(self.lexer.text.len() - rest.len())
    }

    /// Gives the next line another number, and perhaps another file's name.
    pub fn renumber(&mut self, mark: LineMark, name: u32, cx: &mut Context) {
        self.advances = mark.advances;
        self.line = Line { file: name, number: (mark.line as i32).wrapping_sub(mark.advances.into()) };
        self.lexer.file.file = cx.sources.renumbered(self.id(), self.next, mark);
        self.resume(cx);
    }
}
