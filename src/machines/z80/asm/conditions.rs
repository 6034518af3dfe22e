//! `IF` and its kin. One stack serves the whole source, so a block may close in another macro or file.

use super::Assembler;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, Token};

const OPEN_CONDITIONS: Limit = Limit { max: 1_000_000, unit: "open conditions" };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    If(Test),
    ElseIf(Test),
    Else,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Value,
    Defined,
    Undefined,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Live,
    /// No branch has held yet.
    Waiting,
    /// One has, or the whole block is skipped, or a test had an error.
    Done,
}

struct Condition {
    opener: Span,
    state: State,
    is_in_else: bool,
}

#[derive(Default)]
pub struct Conditions(Vec<Condition>);

impl Conditions {
    #[inline]
    pub fn is_live(&self) -> bool {
        self.0.last().is_none_or(|condition| condition.state == State::Live)
    }

    pub fn unclosed(&self) -> impl Iterator<Item = Diagnostic> {
        self.0.iter().map(|condition| Diagnostic::error(condition.opener, "this condition has no `ENDIF`"))
    }
}

impl<'s> Assembler<'_, 's> {
    pub fn branch(&mut self, branch: Branch, operands: Cursor<'_, 's>) -> Result<()> {
        let word = operands.previous();
        if let Branch::If(_) = branch {
            let state = if self.conditions.is_live() { State::Waiting } else { State::Done };
            self.conditions.0.push(Condition { opener: word.span, state, is_in_else: false });
            OPEN_CONDITIONS.check(self.conditions.0.len() as u64, word.span)?;
        }
        let no_condition = || Diagnostic::error(word.span, format!("{} has no `IF` before it", quoted(word.text)));
        let mut condition = self.conditions.0.pop().ok_or_else(no_condition)?;
        let is_read = self.conditions.is_live() && !self.reader.is_exiting();
        let finished = || if is_read { operands.finish() } else { Ok(()) };
        let may_hold = is_read && condition.state == State::Waiting;
        let holds = match branch {
            Branch::End => return finished(),
            _ if condition.is_in_else => {
                let error = Diagnostic::error(word.span, format!("{} cannot follow `ELSE`", quoted(word.text)));
                Err(error.note(condition.opener, "the condition opens here"))
            }
            Branch::Else => finished().map(|()| true),
            Branch::If(test) | Branch::ElseIf(test) if may_hold => self.test(test, operands),
            _ => Ok(false),
        };
        condition.is_in_else |= branch == Branch::Else;
        condition.state = match holds {
            Ok(true) if may_hold => State::Live,
            Ok(false) if may_hold => State::Waiting,
            _ => State::Done,
        };
        self.conditions.0.push(condition);
        holds.map(|_| ())
    }

    fn test(&mut self, test: Test, operands: Cursor<'_, 's>) -> Result<bool> {
        let is_defined = match operands.rest() {
            _ if test == Test::Value => {
                return self.with_expanded(operands, Self::condition_value).map(|value| value != 0);
            }
            [name] if self.text_macros.has_parameters(name.text) => true,
            [name] if self.text_macros.is_due(name) => {
                self.with_expanded(operands, |it, expansion| match expansion.rest() {
                    [name] if name.kind == Kind::Name => Ok(it.is_defined(name)),
                    _ => Ok(true),
                })?
            }
            _ => self.with_expanded(operands, |it, mut operands| {
                let name = operands.expect(Kind::Name, "a name")?;
                operands.finish().map(|()| it.is_defined(name))
            })?,
        };
        Ok(is_defined == (test == Test::Defined))
    }

    fn is_defined(&mut self, name: &Token<'s>) -> bool {
        self.is_symbol_defined(name) || self.macros.contains(name.text) || self.text_macros.contains(name.text)
    }
}
