//! The uses of `DEFL` names in a statement that may be misread.
//!
//! A `DEFL` name stands for a text, and its writer may take it for a value: after `k defl 1+1`, `k*3` is 4. So when a
//! name is expanded, its tokens are marked if an operator beside them could bind into them, or if their `$` has moved.
//! The check `text-as-value` then works out an expression with such marks in both ways.

use super::expression::{ADDITIVE, precedence};
use crate::object::Node;
use crate::syntax::{CallId, Kind, Token};

/// What may be misread in the text of a `DEFL`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ValueText {
    /// What its `$` meant, if it has one.
    pub here: Option<Node>,
    /// The precedence of its loosest operator.
    pub loosest: Option<u8>,
}

impl ValueText {
    /// Whether the token before the text, or the one after it, is an operator that would take only a part of it.
    pub fn is_bound_into(self, before: Option<Kind>, after: Option<Kind>) -> bool {
        let Some(loosest) = self.loosest else { return false };
        let is_sum = loosest >= ADDITIVE;
        let binds_before = match before {
            Some(Kind::Plus) => !is_sum,
            Some(Kind::Tilde | Kind::Bang | Kind::Minus) => true,
            _ => before.and_then(precedence).is_some_and(|outer| outer >= loosest),
        };
        binds_before
            || after.and_then(precedence).is_some_and(|outer| outer >= loosest && !(is_sum && outer == ADDITIVE))
    }
}

#[derive(Clone, Copy)]
pub struct TextUse<'s> {
    pub name: Token<'s>,
    pub text: ValueText,
}

/// Those among the tokens that were expanded last.
#[derive(Default)]
pub struct TextUses<'s>(Vec<TextUse<'s>>);

impl<'s> TextUses<'s> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// `tokens` are what `found` has expanded to.
    pub fn mark(&mut self, found: TextUse<'s>, tokens: &mut [Token<'s>]) {
        for token in tokens {
            token.is_final = true;
            token.call = CallId(self.0.len() as u32);
        }
        self.0.push(found);
    }

    /// For tokens that are to be kept beyond their statement.
    pub fn unmark(&mut self, tokens: &mut [Token<'s>]) {
        for token in tokens {
            token.is_final = false;
        }
        self.clear();
    }

    /// The use that a marked token came from.
    pub fn of(&self, token: &Token) -> Option<&TextUse<'s>> {
        self.0.get(mark_of(token)?)
    }
}

/// The index of a token's use. Once a statement is expanded, nothing else needs these two fields, so they hold it.
fn mark_of(token: &Token) -> Option<usize> {
    token.is_final.then_some(token.call.0 as usize)
}

pub fn has_marks(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| mark_of(token).is_some())
}

/// `tokens` with each marked text in parentheses.
pub fn with_texts_grouped<'s>(tokens: &[Token<'s>]) -> Vec<Token<'s>> {
    let mut grouped = Vec::new();
    for run in tokens.chunk_by(|first, second| mark_of(first) == mark_of(second)) {
        let bracket = |kind| mark_of(&run[0]).map(|_| Token::new(kind, b"", run[0].span, 0));
        grouped.extend(bracket(Kind::OpenParen).iter().chain(run).chain(&bracket(Kind::CloseParen)));
    }
    grouped
}
