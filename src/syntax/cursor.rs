//! A reader over the tokens of one statement. It is cheap to copy, so a parser can look ahead and go back.

use super::{Kind, Token};
use crate::source::{Diagnostic, Result, quoted};

#[derive(Clone, Copy)]
pub struct Cursor<'t, 's> {
    rest: &'t [Token<'s>],
    /// The last thing read, which a message about something missing points at.
    previous: &'t Token<'s>,
}

impl<'t, 's> Cursor<'t, 's> {
    /// A cursor over `rest`, which follows `previous` in its statement.
    #[inline]
    pub fn after(previous: &'t Token<'s>, rest: &'t [Token<'s>]) -> Self {
        Self { rest, previous }
    }

    /// A cursor over at least one token.
    #[inline]
    pub fn over(tokens: &'t [Token<'s>]) -> Self {
        Self::after(&tokens[0], tokens)
    }

    #[inline]
    pub fn rest(&self) -> &'t [Token<'s>] {
        self.rest
    }

    #[inline]
    pub fn previous(&self) -> &'t Token<'s> {
        self.previous
    }

    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub fn peek(&self) -> Option<&'t Token<'s>> {
        self.rest.first()
    }

    #[inline]
    pub fn peek_kind(&self) -> Option<Kind> {
        self.peek().map(|token| token.kind)
    }

    #[inline]
    pub fn advance(&mut self) -> Option<&'t Token<'s>> {
        self.previous = self.rest.split_off_first()?;
        Some(self.previous)
    }

    #[inline]
    pub fn eat(&mut self, kind: Kind) -> Option<&'t Token<'s>> {
        if self.peek_kind() == Some(kind) { self.advance() } else { None }
    }

    /// Reads an operand that is one number or name, as most are, perhaps in parentheses.
    #[inline(always)]
    pub fn eat_lone_term(&mut self) -> Option<&'t Token<'s>> {
        let (term, last, rest) = match self.rest {
            [term, rest @ ..] if rest.first().is_none_or(|next| next.kind == Kind::Comma) => (term, term, rest),
            [open, term, close] if open.kind == Kind::OpenParen && close.kind == Kind::CloseParen => {
                (term, close, &[][..])
            }
            _ => return None,
        };
        if !matches!(term.kind, Kind::Number | Kind::Name) {
            return None;
        }
        *self = Self::after(last, rest);
        Some(term)
    }

    #[inline]
    pub fn expect(&mut self, kind: Kind, wanted: &str) -> Result<&'t Token<'s>> {
        self.eat(kind).ok_or_else(|| self.expected(wanted))
    }

    /// Stops before the next token of this kind, or else at the end.
    pub fn skip_to(&mut self, kind: Kind) {
        while self.peek_kind().is_some_and(|next| next != kind) {
            self.advance();
        }
    }

    /// Reads all that is left.
    pub fn take_rest(&mut self) -> &'t [Token<'s>] {
        self.previous = self.rest.last().unwrap_or(self.previous);
        std::mem::take(&mut self.rest)
    }

    /// The tokens that have been read since the cursor was `earlier`.
    #[inline]
    pub fn since(&self, earlier: Self) -> &'t [Token<'s>] {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }

    /// Refuses anything that is left.
    #[inline]
    pub fn finish(&self) -> Result<()> {
        match self.peek() {
            Some(extra) => Err(extra.unexpected("the end of the statement")),
            None => Ok(()),
        }
    }

    #[cold]
    pub fn expected(&self, wanted: &str) -> Diagnostic {
        match self.peek() {
            Some(token) => token.unexpected(wanted),
            None => {
                Diagnostic::error(self.previous.span, format!("expected {wanted} after {}", quoted(self.previous.text)))
            }
        }
    }
}
