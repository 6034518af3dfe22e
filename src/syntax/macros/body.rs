//! The stored lines of a macro or a repeat, and what a call makes of them.

use crate::source::limits::Limit;
use crate::source::{ChainId, Result, Span};
use crate::syntax::{CallId, Token};

const LINE_TOKENS: Limit = Limit { max: 4_000_000, unit: "tokens in an expanded line" };

/// What a token of a macro's body becomes at a call.
#[derive(Clone, Copy)]
pub enum Role {
    Plain,
    Parameter(usize),
    OwnLabel,
}

/// Lines that are kept to be read again.
#[derive(Default)]
pub struct Body<'s> {
    pub tokens: Vec<(Token<'s>, Role)>,
    line_ends: Vec<usize>,
}

impl<'s> Body<'s> {
    pub fn push_line(&mut self, line: &[Token<'s>]) {
        if !line.is_empty() {
            self.tokens.extend(line.iter().map(|&token| (token, Role::Plain)));
            self.line_ends.push(self.tokens.len());
        }
    }

    pub fn line_count(&self) -> usize {
        self.line_ends.len()
    }

    pub fn line(&self, index: usize) -> Option<&[(Token<'s>, Role)]> {
        let start = index.checked_sub(1).map_or(0, |previous| self.line_ends[previous]);
        Some(&self.tokens[start..*self.line_ends.get(index)?])
    }
}

pub struct Call<'s> {
    pub id: CallId,
    pub chain: ChainId,
    pub arguments: Vec<Vec<Token<'s>>>,
}

impl<'s> Call<'s> {
    /// An argument takes its parameter's place, so that a message gives both the body's line and the call's.
    pub fn expand(&self, body_line: &[(Token<'s>, Role)], line: &mut Vec<Token<'s>>) -> Result<()> {
        for &(token, role) in body_line {
            let span = Span { chain: self.chain, ..token.span };
            match role {
                Role::Plain => line.push(Token { span, ..token }),
                Role::OwnLabel => line.push(Token { span, call: self.id, ..token }),
                Role::Parameter(index) => push_in_place_of(&Token { span, ..token }, &self.arguments[index], line)?,
            }
        }
        Ok(())
    }
}

pub fn bytes_in(tokens: &[Token]) -> u64 {
    tokens.iter().map(|token| token.text.len() as u64).sum()
}

/// Adds `text` to a line, where it stands for `name` and has its place.
pub fn push_in_place_of<'s>(name: &Token, text: &[Token<'s>], line: &mut Vec<Token<'s>>) -> Result<()> {
    LINE_TOKENS.check((line.len() + text.len()) as u64, name.span)?;
    let is_spaced = |index, token: &Token| if index == 0 { name.is_spaced } else { token.is_spaced };
    line.extend(text.iter().enumerate().map(|(index, token)| Token {
        span: name.span,
        is_spaced: is_spaced(index, token),
        ..*token
    }));
    Ok(())
}
