//! The arguments of a macro's call.

use std::rc::Rc;

use super::lexer::lex_piece;
use crate::machines::z80::asm::classic::context::Context;
use crate::source::{Diagnostic, Result};
use crate::syntax::{Kind, Token};

pub struct Arguments<'s> {
    pub parameters: Rc<[&'s [u8]]>,
    /// Those that are missing at the end are empty.
    pub values: Vec<Vec<Token<'s>>>,
    /// Those that held where the macro was defined.
    pub outer: Option<Rc<Self>>,
}

impl<'s> Arguments<'s> {
    pub fn value_of(&self, name: &[u8]) -> Option<&[Token<'s>]> {
        std::iter::successors(Some(self), |inner| inner.outer.as_deref()).find_map(|arguments| {
            let index = arguments.parameters.iter().position(|&parameter| parameter == name)?;
            Some(arguments.values.get(index).map_or(&[][..], Vec::as_slice))
        })
    }

    /// With those of the outer calls.
    pub fn parameter_count(&self) -> usize {
        self.parameters.len() + self.outer.as_ref().map_or(0, |outer| outer.parameter_count())
    }
}

/// Cuts at commas, but for those in `< >`. No tokens give no arguments.
pub fn split_arguments<'s>(mut tokens: &[Token<'s>], cx: &mut Context<'s>) -> Result<Vec<Vec<Token<'s>>>> {
    let mut arguments = Vec::new();
    while let Some(first) = tokens.first() {
        let (argument, length) = if first.text[0] == b'<' {
            grouped(tokens, cx)?
        } else {
            let length = tokens.iter().take_while(|token| token.kind != Kind::Comma).count();
            (tokens[..length].to_vec(), length)
        };
        arguments.push(argument);
        tokens = match &tokens[length..] {
            [next, ..] if next.kind != Kind::Comma => return Err(next.unexpected("`,` after the `>` of an argument")),
            [_, rest @ ..] | rest => rest,
        };
    }
    Ok(arguments)
}

/// What stands in `< >`, and how many tokens that takes. A bracket may be part of a token such as `<>`, so this goes by
/// bytes.
fn grouped<'s>(tokens: &[Token<'s>], cx: &mut Context<'s>) -> Result<(Vec<Token<'s>>, usize)> {
    let mut inside = Vec::new();
    let mut may_escape = false;
    for (index, token) in tokens.iter().enumerate() {
        if token.is_spaced {
            inside.push(b' ');
            may_escape = false;
        }
        for (offset, &byte) in token.text.iter().enumerate().skip(usize::from(index == 0)) {
            let is_mark = matches!(byte, b'>' | b'!');
            let is_escaped = is_mark && may_escape;
            may_escape = is_mark && !is_escaped && byte == b'!';
            if is_escaped {
                inside.pop();
            } else if byte == b'>' && offset + 1 == token.text.len() {
                cx.spend_on_text(inside.len(), tokens[0].span)?;
                return Ok((lex_piece(&inside, tokens[0].span, cx.sources), index + 1));
            }
            inside.push(byte);
        }
    }
    Err(Diagnostic::error(tokens[0].span, "a `>` is missing for this `<`"))
}
