//! Conditions and repeats, and the reading of a block's lines without assembling them.

use super::inputs::{Body, OpenCondition};
use super::quotes::warn_of_stray_quotes;
use super::{Directive, KEPT_TOKENS, MacroHost, MacroLayer, Parts, never_closed, nothing_to_close};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span};
use crate::syntax::{Cursor, Kind, Token, span_of};

const OPEN_BLOCKS: Limit = Limit { max: 1_000_000, unit: "open conditions and other blocks" };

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

impl<'s> MacroLayer<'s> {
    /// Reads up to the statement that ends a block or a branch, and gives that. The lines before it go to `body`,
    /// and without one they are skipped.
    fn scan<H: MacroHost<'s>>(
        &mut self,
        (block, opener): (Block, Span),
        mut body: Option<&mut Body<'s>>,
        host: &mut H,
    ) -> Result<Vec<Token<'s>>> {
        let (mut line, mut inner) = (Vec::new(), Vec::<(Block, Span)>::new());
        while self.inputs.next_line(&mut line, host)? {
            if let Some(space) = self.take_out_spaces(&mut line)
                && (body.is_some() || space.hides_directive(&line, host))
            {
                self.report(space.error, host)?;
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
            let labels = &line[..line.len() - parts.statement.len()];
            if let Some(body) = &mut body {
                KEPT_TOKENS.check((body.tokens.len() + line.len()) as u64, opener)?;
                body.push_line(if ends_ours { labels } else { &line });
            }
            if ends_ours {
                return inner.last().map_or(Ok(parts.statement.to_vec()), |&(_, opener)| Err(never_closed(opener)));
            }
        }
        Err(never_closed(opener))
    }

    /// Records an error that the block can be read past.
    fn reported<T, H: MacroHost<'s>>(&mut self, result: Result<T>, host: &mut H) -> Result<Option<T>> {
        result.map(Some).or_else(|error| self.report(error, host).map(|()| None))
    }

    pub(super) fn read_body<H: MacroHost<'s>>(&mut self, block: Block, opener: Span, host: &mut H) -> Result<Body<'s>> {
        let mut body = Body::default();
        let closer = self.scan((block, opener), Some(&mut body), host)?;
        check_closer(&closer, host).map(|()| body)
    }

    pub(super) fn repeat<H: MacroHost<'s>>(&mut self, count: Cursor<'_, 's>, host: &mut H) -> Result<()> {
        let opener = count.previous().span;
        let rounds = host.evaluate_now(count).and_then(|rounds| {
            let negative = |_| Diagnostic::error(span_of(count.rest()), format!("cannot repeat {rounds} times"));
            u64::try_from(rounds).map_err(negative)
        });
        let rounds = self.reported(rounds, host)?.unwrap_or(0);
        if rounds == 0 {
            let closer = self.scan((Block::Repeat, opener), None, host)?;
            return check_closer(&closer, host);
        }
        let body = self.read_body(Block::Repeat, opener, host)?;
        self.inputs.push_repeat(body, rounds, opener)
    }

    pub(super) fn open_condition<H: MacroHost<'s>>(
        &mut self,
        test: Directive,
        operands: Cursor<'_, 's>,
        host: &mut H,
    ) -> Result<()> {
        let condition = OpenCondition { opener: operands.previous().span, is_in_else: false };
        OPEN_BLOCKS.check(self.inputs.conditions().len() as u64 + 1, condition.opener)?;
        let holds = self.holds(test, operands, host);
        match self.reported(holds, host)? {
            Some(true) => {
                self.inputs.conditions().push(condition);
                Ok(())
            }
            // After an error no branch is taken, since any might be the wrong one.
            outcome => self.skip_branches(condition, outcome.is_some(), host),
        }
    }

    fn holds<H: MacroHost<'s>>(&self, test: Directive, mut operands: Cursor<'_, 's>, host: &mut H) -> Result<bool> {
        match test {
            Directive::Else => operands.finish().map(|()| true),
            Directive::IfDef | Directive::IfNotDef => {
                let name = operands.expect(Kind::Name, "a name")?;
                operands.finish().map(|()| self.is_defined(name, host) == (test == Directive::IfDef))
            }
            _ => Ok(host.evaluate_now(operands)? != 0),
        }
    }

    /// The next branch starts, after one that was assembled.
    pub(super) fn leave_branch<H: MacroHost<'s>>(
        &mut self,
        next: Directive,
        operands: Cursor<'_, 's>,
        host: &mut H,
    ) -> Result<()> {
        let mut condition = self.inputs.conditions().pop().ok_or_else(|| nothing_to_close(operands.previous()))?;
        self.reported(condition.start_branch(next, operands), host)?;
        self.skip_branches(condition, false, host)
    }

    pub(super) fn close_condition(&mut self, operands: Cursor) -> Result<()> {
        self.inputs.conditions().pop().ok_or_else(|| nothing_to_close(operands.previous()))?;
        operands.finish()
    }

    /// Skips to the end of the condition, or, if `may_take`, to the first branch that holds.
    fn skip_branches<H: MacroHost<'s>>(
        &mut self,
        mut condition: OpenCondition,
        mut may_take: bool,
        host: &mut H,
    ) -> Result<()> {
        loop {
            let mut line = self.scan((Block::Condition, condition.opener), None, host)?;
            self.aliases.replace(&mut line, 0..1, &mut Vec::new(), self.wants_debug_info)?;
            let Some((next, operands)) = Parts::of(&line, host).directive else { return Ok(()) };
            if !matches!(next, Directive::ElseIf | Directive::Else) {
                return operands.finish();
            }
            let holds =
                condition.start_branch(next, operands).and_then(|()| Ok(may_take && self.holds(next, operands, host)?));
            match self.reported(holds, host)? {
                Some(true) => break,
                Some(false) => {}
                None => may_take = false,
            }
        }
        self.inputs.conditions().push(condition);
        Ok(())
    }
}

/// Refuses any operand of the statement that ends a body.
fn check_closer<'s, H: MacroHost<'s>>(closer: &[Token<'s>], host: &H) -> Result<()> {
    Parts::of(closer, host).directive.map_or(Ok(()), |(_, operands)| operands.finish())
}

impl OpenCondition {
    fn start_branch(&mut self, directive: Directive, operands: Cursor) -> Result<()> {
        if self.is_in_else {
            let error = Diagnostic::error(operands.previous().span, "no branch can follow the `else` of a condition");
            return Err(error.note(self.opener, "the condition opens here"));
        }
        self.is_in_else = directive == Directive::Else;
        if self.is_in_else { operands.finish() } else { Ok(()) }
    }
}
