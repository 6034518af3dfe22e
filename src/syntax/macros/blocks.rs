//! Reading the lines of a block without assembling them: to skip them, or to keep them as a body.

use super::body::Body;
use super::directive::{Directive, never_closed};
use super::host::{MacroHost, Parts, report, reported};
use super::inputs::Inputs;
use super::quotes::warn_of_stray_quotes;
use super::spaces;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span};
use crate::syntax::{Cursor, Kind, Token, span_of};

pub const KEPT_TOKENS: Limit = Limit { max: 8_000_000, unit: "tokens in the definitions of macros and text aliases" };
pub const OPEN_BLOCKS: Limit = Limit { max: 1_000_000, unit: "open conditions and other blocks" };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Block {
    Condition,
    Repeat,
    Macro,
    /// A macro between `{` and `}`.
    Braces,
}

/// What a line does to the nesting of blocks.
enum Bracket {
    Opens(Block),
    /// Without a kind, it closes any.
    Closes(Option<Block>),
    StartsBranch,
}

impl Bracket {
    fn of(parts: &Parts) -> Option<Self> {
        let ends_with = |kind| parts.statement.last().is_some_and(|token| token.kind == kind);
        Some(match parts.directive.map(|(directive, _)| directive) {
            Some(Directive::If | Directive::IfDef | Directive::IfNotDef) => Self::Opens(Block::Condition),
            Some(Directive::Repeat) => Self::Opens(Block::Repeat),
            Some(Directive::Macro) if ends_with(Kind::OpenBrace) => Self::Opens(Block::Braces),
            Some(Directive::Macro) => Self::Opens(Block::Macro),
            Some(Directive::ElseIf | Directive::Else) => Self::StartsBranch,
            Some(Directive::EndIf) => Self::Closes(Some(Block::Condition)),
            Some(Directive::EndRepeat) => Self::Closes(Some(Block::Repeat)),
            Some(Directive::EndMacro) => Self::Closes(Some(Block::Macro)),
            Some(Directive::End) => Self::Closes(None),
            None if parts.statement.len() == 1 && ends_with(Kind::CloseBrace) => Self::Closes(Some(Block::Braces)),
            _ => return None,
        })
    }
}

/// Reads up to the statement that ends a block or a branch, and gives that. The lines before it go to `body`,
/// and without one they are skipped.
pub fn scan<'s>(
    block: Block,
    opener: Span,
    mut body: Option<&mut Body<'s>>,
    inputs: &mut Inputs<'s>,
    host: &mut impl MacroHost<'s>,
) -> Result<Vec<Token<'s>>> {
    let mut line = Vec::new();
    let mut inner = Vec::<(Block, Span)>::new();
    while inputs.next_line(&mut line, host)? {
        if inputs.is_beyond_ascii()
            && let Some(space) = spaces::take_out(&mut line)
            && (body.is_some() || space.hides_directive(&line, host))
        {
            report(space.error, host)?;
        }
        if body.is_none() {
            warn_of_stray_quotes(&line, host.diagnostics());
        }
        let parts = Parts::of(&line, host);
        let ends_ours = match (Bracket::of(&parts), inner.last()) {
            (Some(Bracket::Opens(kind)), _) => {
                inner.push((kind, parts.statement[0].span));
                OPEN_BLOCKS.check(inner.len() as u64, parts.statement[0].span)?;
                false
            }
            (Some(Bracket::StartsBranch), None) => block == Block::Condition,
            (Some(Bracket::Closes(kind)), Some(&(open, _))) if kind.is_none_or(|kind| kind == open) => {
                inner.pop();
                false
            }
            (Some(Bracket::Closes(kind)), _) => kind.is_none_or(|kind| kind == block),
            _ => false,
        };
        if body.is_none() {
            inputs.transcribe(&line, !ends_ours, host);
        }
        let labels = &line[..line.len() - parts.statement.len()];
        if let Some(body) = &mut body {
            KEPT_TOKENS.check((body.tokens.len() + line.len()) as u64, opener)?;
            body.push_line(if ends_ours { labels } else { &line });
        }
        if ends_ours {
            return match inner.last() {
                Some(&(_, inner_opener)) => Err(never_closed(inner_opener)),
                None => Ok(parts.statement.to_vec()),
            };
        }
    }
    Err(never_closed(opener))
}

pub fn read_body<'s>(
    block: Block,
    opener: Span,
    inputs: &mut Inputs<'s>,
    host: &mut impl MacroHost<'s>,
) -> Result<Body<'s>> {
    let mut body = Body::default();
    let closer = scan(block, opener, Some(&mut body), inputs, host)?;
    check_closer(&closer, host)?;
    Ok(body)
}

/// `.rep COUNT`.
pub fn repeat<'s>(count: Cursor<'_, 's>, inputs: &mut Inputs<'s>, host: &mut impl MacroHost<'s>) -> Result<()> {
    let opener = count.previous().span;
    let rounds = host.evaluate_now(count).and_then(|rounds| {
        let negative = |_| Diagnostic::error(span_of(count.rest()), format!("cannot repeat {rounds} times"));
        u64::try_from(rounds).map_err(negative)
    });
    let rounds = reported(rounds, host)?.unwrap_or(0);
    if rounds == 0 {
        let closer = scan(Block::Repeat, opener, None, inputs, host)?;
        return check_closer(&closer, host);
    }
    let body = read_body(Block::Repeat, opener, inputs, host)?;
    inputs.push_repeat(body, rounds, opener)
}

/// Refuses any operand of the statement that ends a body.
fn check_closer<'s>(closer: &[Token<'s>], host: &impl MacroHost<'s>) -> Result<()> {
    match Parts::of(closer, host).directive {
        Some((_, operands)) => operands.finish(),
        None => Ok(()),
    }
}
