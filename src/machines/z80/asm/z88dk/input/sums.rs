//! Runs of constant terms in a `DEFL` text, each kept as one number.
//!
//! A counter such as `k defl k+1` grows by a term at each step, which would make a long table take quadratic time. So
//! does a checksum or a mask, and a run of `^`, `|`, `&` or `*` counts as a sum here. The number means the same as its
//! terms in integers, for as long as their names keep their meaning. For `FLOAT`, and when one of the names changes, the
//! terms are put back.

use std::ops::Range;

use foldhash::HashSet;

use crate::source::Result;
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{Kind, Token};

/// A number's value has 32 bits. A sum is a number whose bits above those count down from this one, by its index.
const FIRST_TAG: i64 = -2;

struct Sum<'s> {
    /// They may hold earlier sums.
    terms: Box<[Token<'s>]>,
    /// They start with an operator, which the one before the number has replaced.
    has_operator: bool,
}

#[derive(Default)]
pub struct Sums<'s> {
    sums: Vec<Sum<'s>>,
    names: HashSet<&'s [u8]>,
    /// One of the names has another meaning now.
    is_stale: bool,
    /// In tokens.
    weight: usize,
}

impl<'s> Sums<'s> {
    pub fn is_sum(token: &Token) -> bool {
        token.kind == Kind::Number && token.value >> 32 <= FIRST_TAG
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    pub fn weight(&self) -> usize {
        self.weight
    }

    #[inline]
    pub fn note_change_of(&mut self, name: &[u8]) {
        self.is_stale |= !self.names.is_empty() && self.names.contains(name);
    }

    /// `range` is all that stands between two brackets.
    pub fn replace_group(&mut self, text: &mut Vec<Token<'s>>, range: Range<usize>, value: i64) {
        let number = self.add(&text[range.clone()], false, value);
        text.splice(range, [number]);
    }

    /// `range` starts at an operator, and ends before another. `operator` and `value` together do what it does.
    pub fn replace_terms(&mut self, text: &mut Vec<Token<'s>>, range: Range<usize>, operator: Token<'s>, value: i64) {
        let number = self.add(&text[range.clone()], true, value);
        text.splice(range, [operator, number]);
    }

    fn add(&mut self, terms: &[Token<'s>], has_operator: bool, value: i64) -> Token<'s> {
        let tag = FIRST_TAG - self.sums.len() as i64;
        self.names.extend(terms.iter().filter(|term| term.kind == Kind::Name).map(|name| name.text));
        self.weight += terms.len();
        self.sums.push(Sum { terms: terms.into(), has_operator });
        Token::new(Kind::Number, b"", terms[0].span, tag << 32 | i64::from(value as u32))
    }

    /// Puts the terms of each sum in its place.
    pub fn write_out(&self, text: &mut Vec<Token<'s>>) -> Result<()> {
        if self.sums.is_empty() || !text.iter().any(Self::is_sum) {
            return Ok(());
        }
        let mut unread = std::mem::take(text);
        unread.reverse();
        while let Some(token) = unread.pop() {
            if !Self::is_sum(&token) {
                text.push(token);
                continue;
            }
            let sum = &self.sums[(FIRST_TAG - (token.value >> 32)) as usize];
            if sum.has_operator {
                text.pop();
            }
            let Token { span, call, is_final, .. } = token;
            unread.extend(sum.terms.iter().rev().map(|&term| Token { span, call, is_final, ..term }));
            LINE_TOKENS.check((text.len() + unread.len()) as u64, span)?;
        }
        Ok(())
    }
}
