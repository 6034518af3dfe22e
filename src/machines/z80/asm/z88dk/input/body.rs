//! What all kinds of macro share: bodies, parameters and arguments.

use foldhash::{HashMap, HashSet};

use crate::machines::z80::asm::z88dk::expression::is_operator;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{CallId, Cursor, Kind, Token, check_argument_count};

/// Macros have this much room, and so have text macros.
pub const KEPT_TOKENS: Limit = Limit { max: 8_000_000, unit: "tokens in the definitions of macros" };

pub struct Body<'s> {
    parameters: usize,
    /// Each with the parameter that it names, found once so that a call looks nothing up.
    tokens: Vec<(Token<'s>, Option<u32>)>,
}

impl<'s> Body<'s> {
    pub fn new(tokens: &[Token<'s>], parameters: &[&'s [u8]]) -> Self {
        if parameters.is_empty() {
            return Self { parameters: 0, tokens: tokens.iter().map(|&token| (token, None)).collect() };
        }
        let indices: HashMap<&[u8], u32> = parameters.iter().copied().zip(0..).collect();
        let parameter = |token: &Token| indices.get(token.text).copied();
        Self { parameters: parameters.len(), tokens: tokens.iter().map(|token| (*token, parameter(token))).collect() }
    }

    pub fn parameter_count(&self) -> usize {
        self.parameters
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Its tokens, and as many as would fill its entry in a table.
    pub fn weight(&self) -> usize {
        self.len() + 3
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token<'s>> {
        self.tokens.iter().map(|(token, _)| token)
    }

    pub fn first(&self) -> Option<Token<'s>> {
        self.tokens.first().map(|&(token, _)| token)
    }

    /// Whether it has no parameters, and names no macro.
    #[inline]
    pub fn is_plain(&self, is_macro: impl Fn(&[u8]) -> bool) -> bool {
        self.parameters == 0 && !self.tokens.iter().any(|(token, _)| token.kind == Kind::Name && is_macro(token.text))
    }

    #[inline]
    pub fn check_arguments(&self, name: &Token, given: usize, definition: Span) -> Result<()> {
        check_argument_count(name, given, self.parameters, definition)
    }

    /// An argument takes its parameter's place, so that a message gives both the body's line and the call's.
    #[inline]
    pub fn substitute(
        &self,
        arguments: &[&[Token<'s>]],
        call: CallId,
        place: impl Fn(Span) -> Span,
        out: &mut Vec<Token<'s>>,
    ) -> Result<()> {
        if self.parameters == 0 {
            out.extend(self.tokens().map(|&token| Token { span: place(token.span), call, ..token }));
            return Ok(());
        }
        out.reserve(self.tokens.len());
        for &(token, parameter) in &self.tokens {
            let span = place(token.span);
            match parameter.map(|index| arguments[index as usize]) {
                None => out.push(Token { span, call, ..token }),
                Some(argument) => {
                    LINE_TOKENS.check((out.len() + argument.len()) as u64, span)?;
                    out.extend(argument.iter().map(|&token| Token { span, ..token }));
                }
            }
        }
        Ok(())
    }
}

/// At least one, and all different.
pub fn parameter_names<'s>(mut list: Cursor<'_, 's>) -> Result<Vec<&'s [u8]>> {
    let mut names = Vec::new();
    let mut seen = HashSet::default();
    loop {
        let name = list.expect(Kind::Name, "a parameter's name")?;
        if !seen.insert(name.text) {
            return Err(Diagnostic::error(name.span, format!("two parameters are called {}", quoted(name.text))));
        }
        names.push(name.text);
        if list.eat(Kind::Comma).is_none() {
            list.finish()?;
            return Ok(names);
        }
    }
}

/// At the commas outside parentheses. No tokens are one empty argument.
pub fn split_arguments<'t, 's>(list: &'t [Token<'s>]) -> Vec<&'t [Token<'s>]> {
    let mut depth = 0;
    let ends_argument = |token: &Token| {
        depth += token.kind.parenthesis();
        token.kind == Kind::Comma && depth <= 0
    };
    list.split(ends_argument).collect()
}

/// The argument list of a `MACRO` or `REPTI`, and what follows it. A first `(` encloses the list, unless a comma or
/// an operator follows its partner.
pub fn statement_arguments<'t, 's>(tokens: &'t [Token<'s>]) -> (&'t [Token<'s>], &'t [Token<'s>]) {
    let first_below = |level| {
        let mut depth = 0;
        tokens.iter().position(|token| {
            depth += token.kind.parenthesis();
            depth < level
        })
    };
    let partner = tokens.first().filter(|first| first.kind == Kind::OpenParen).and_then(|_| first_below(1));
    match partner
        .filter(|&at| tokens.get(at + 1).is_none_or(|next| next.kind != Kind::Comma && !is_operator(next.kind)))
    {
        Some(partner) => (&tokens[1..partner], &tokens[partner + 1..]),
        None => tokens.split_at(first_below(0).unwrap_or(tokens.len())),
    }
}
