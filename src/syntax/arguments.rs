//! The second reading of an expression that holds a macro's argument.
//!
//! An argument is text, so `v*2` with `1+2` is 5, where its writer may have meant 6. To notice that, a call marks the
//! operators of each argument that is an expression, and the marks travel with the tokens through further calls. An
//! expression whose operators have different marks is then read again, with parentheses where the marks change.

use super::{Cursor, ExprParser, Grammar, Kind, Token, checks, span_of};
use crate::object::{Module, Node};
use crate::source::{Diagnostic, Diagnostics, Result, Span};

/// The fewest tokens in which an operator can bind into an argument: `-1+2`.
const FEWEST_TOKENS: usize = 4;

/// An operator has no other use for its token's value, which holds these two marks.
const STARTS_ARGUMENT: i64 = 1;
const ONE_LEVEL: i64 = 2;

fn is_term(token: &Token) -> bool {
    matches!(token.kind, Kind::Name | Kind::Number | Kind::Character | Kind::String | Kind::Dollar | Kind::Dot)
}

/// How many arguments an operator or a parenthesis lies in.
fn level(operator: &Token) -> i64 {
    operator.value / ONE_LEVEL
}

/// Marks the operators of an argument, if it is an expression that another operator could bind into.
pub(super) fn mark_argument(argument: &mut [Token], parser: &mut ExprParser) {
    const GRAMMAR: Grammar = Grammar::like_c(-1);
    if argument.len() < FEWEST_TOKENS - 1 || !parser.recognizes(&GRAMMAR, argument, is_term) {
        return;
    }
    for (index, operator) in argument.iter_mut().enumerate().filter(|(_, token)| !is_term(token)) {
        operator.value += ONE_LEVEL;
        if index == 0 {
            operator.value |= STARTS_ARGUMENT;
        }
    }
}

fn has_mixed_levels(expression: &[Token]) -> bool {
    let mut levels = expression.iter().filter(|token| !is_term(token)).map(level);
    levels.next().is_some_and(|first| levels.any(|level| level != first))
}

/// The expression with each argument in parentheses. Nothing if an argument is no operand, but adds to the value
/// before it, as `+1` does in `base offset`.
fn with_parentheses<'s>(expression: &[Token<'s>]) -> Option<Vec<Token<'s>>> {
    let span = expression[0].span;
    let mut tokens = Vec::new();
    let mut open = 0;
    for (index, token) in expression.iter().enumerate() {
        let before = expression[..index].last();
        let wanted = if is_term(token) {
            before.map_or(0, level).max(expression.get(index + 1).map_or(0, level))
        } else {
            let follows_value = before.is_some_and(|before| is_term(before) || before.kind == Kind::CloseParen);
            if follows_value && token.value & STARTS_ARGUMENT != 0 {
                return None;
            }
            level(token)
        };
        tokens.extend((open..wanted).map(|_| Token::new(Kind::OpenParen, b"(", span, 0)));
        tokens.extend((wanted..open).map(|_| Token::new(Kind::CloseParen, b")", span, 0)));
        tokens.push(*token);
        open = wanted;
    }
    tokens.extend((0..open).map(|_| Token::new(Kind::CloseParen, b")", span, 0)));
    Some(tokens)
}

/// An expression with its arguments as values, where that is another expression than with them as text.
pub struct SecondReading {
    /// Nothing if it has no value, as after a division by zero.
    nodes: Option<Vec<Node>>,
    span: Span,
}

impl ExprParser {
    /// As [`parse`](Self::parse), for the languages with the macro layer.
    #[inline(always)]
    pub fn parse_both_ways<'t, 's>(
        &mut self,
        grammar: &Grammar,
        cursor: &mut Cursor<'t, 's>,
        mut term: impl FnMut(&'t Token<'s>) -> Result<Node>,
    ) -> Result<Option<Box<SecondReading>>> {
        let start = *cursor;
        self.parse(grammar, cursor, &mut term)?;
        let expression = cursor.since(start);
        if expression.len() < FEWEST_TOKENS || !has_mixed_levels(expression) {
            return Ok(None);
        }
        Ok(self.read_again(grammar, expression, &mut term))
    }

    #[cold]
    fn read_again<'t, 's>(
        &self,
        grammar: &Grammar,
        expression: &'t [Token<'s>],
        term: &mut dyn FnMut(&'t Token<'s>) -> Result<Node>,
    ) -> Option<Box<SecondReading>> {
        let tokens = with_parentheses(expression)?;
        // A machine may know a term by its place in the line, so it gets the tokens that it got the first time.
        let mut terms = expression.iter().filter(|token| is_term(token));
        let term = |_| terms.next().map_or_else(|| Err(Diagnostic::already_reported()), &mut *term);
        let nodes = Self::default().parse(grammar, &mut Cursor::over(&tokens), term).ok().map(<[Node]>::to_vec);
        let differs = nodes.as_deref() != Some(self.nodes());
        differs.then(|| Box::new(SecondReading { nodes, span: span_of(expression) }))
    }
}

impl SecondReading {
    /// Reports a value that differs from that of `as_text`. If either waits for a label, the linker compares them.
    #[cold]
    pub fn compare(&self, as_text: &[Node], module: &mut Module, diagnostics: &mut Diagnostics) -> Result<()> {
        match (as_text, self.nodes.as_deref()) {
            _ if !diagnostics.wants(&checks::TEXT_AS_VALUE) => {}
            (&[Node::Number(text)], Some(&[Node::Number(value)])) => {
                diagnostics.push(split_argument(self.span, Some((text, value))));
            }
            (_, None) => diagnostics.push(split_argument(self.span, None)),
            (_, Some(as_value)) => module.compare_later([as_text, as_value], None, self.span)?,
        }
        Ok(())
    }
}

/// `results` are those with the argument as text, and as one value.
pub fn split_argument(span: Span, results: Option<(i64, i64)>) -> Diagnostic {
    let effect = match results {
        Some((text, value)) => format!("so the result is {text}, and not {value}"),
        None => "which changes the result".into(),
    };
    let message = format!("an operator binds into a macro's argument, {effect}");
    let help = "for the argument as one value, put it or its parameter in parentheses; \
                for it as text, pass its parts as separate arguments";
    Diagnostic::named(&checks::TEXT_AS_VALUE, span, message).help(help)
}
