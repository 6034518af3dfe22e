//! `IF` and its kin. One stack serves the whole source, so a block may close in another macro or file.

use super::Assembler;
use super::offsets::Purpose;
use super::symbols::Scope;
use crate::machines::z80::checks;
use crate::machines::z80::expression::GRAMMAR;
use crate::object::{BinaryOp, Node, SymbolId, Value};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of};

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

    /// A name that is not known counts as 0.
    fn condition_value(&mut self, mut operands: Cursor<'_, 's>) -> Result<i64> {
        self.start_statement();
        let tokens = self.parse_now(&mut operands)?;
        operands.finish()?;
        let reading = self.read();
        if reading.unknown.is_some()
            && let Some(symbol) = self.awaited_name()
        {
            self.report(self.unknown_in_condition(symbol, span_of(tokens)));
        }
        self.value_now(&reading, tokens, Purpose::Condition)
    }

    /// A name that will have a value, and on which the last expression depends. `0 && name` does not.
    fn awaited_name(&self) -> Option<SymbolId> {
        let mut stack: Vec<Result<i64, SymbolId>> = Vec::new();
        for &node in self.values.nodes() {
            let mut pop = || stack.pop().expect("the parser gives every operator its operands");
            let value = match node {
                Node::Number(value) => Ok(value),
                Node::Here(at) => Ok(at.offset.into()),
                Node::Symbol(symbol) => match self.object.module.symbols[symbol].value {
                    Value::Constant(value) => Ok(value),
                    Value::At(at) => Ok(at.offset.into()),
                    Value::Computed(_) => Err(symbol),
                    Value::Undefined if self.symbols.states[symbol].scope == Scope::Extern => Err(symbol),
                    _ => Ok(0),
                },
                Node::Unary(op) => pop().map(|value| GRAMMAR.arithmetic.unary(op, value).unwrap_or(0)),
                Node::Binary(op) => {
                    let right = pop();
                    apply(op, pop(), right)
                }
                Node::Choose => {
                    let otherwise = pop();
                    let then = pop();
                    pop().and_then(|condition| if condition != 0 { then } else { otherwise })
                }
            };
            stack.push(value);
        }
        stack[0].err()
    }

    #[cold]
    fn unknown_in_condition(&self, symbol: SymbolId, span: Span) -> Diagnostic {
        let symbol = &self.object.module.symbols[symbol];
        let message = format!("{} has no value until the link, and would count as 0 here", quoted(symbol.name));
        let why = match symbol.value {
            Value::Undefined => "it is declared `EXTERN` here",
            _ => "it is defined by an address, or by a name that was not known there",
        };
        Diagnostic::named(&checks::UNKNOWN_IN_CONDITION, self.sources.narrow(span, symbol.name), message)
            .note(symbol.span, why)
            .help("to test its value, define it from constants above; to test that it exists, use `IFDEF`")
    }

    fn is_defined(&mut self, name: &Token<'s>) -> bool {
        self.is_symbol_defined(name) || self.macros.contains(name.text) || self.text_macros.contains(name.text)
    }
}

/// An `Err` is the name that a value waits for.
fn apply(op: BinaryOp, left: Result<i64, SymbolId>, right: Result<i64, SymbolId>) -> Result<i64, SymbolId> {
    let either = |test: fn(i64) -> bool| left.is_ok_and(test) || right.is_ok_and(test);
    match op {
        BinaryOp::And | BinaryOp::BitAnd | BinaryOp::Multiply if either(|value| value == 0) => Ok(0),
        BinaryOp::Or if either(|value| value != 0) => Ok(1),
        _ => Ok(GRAMMAR.arithmetic.binary(op, left?, right?).unwrap_or(0)),
    }
}
